// A number over each element. The forms that round the quotient are not covered.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA_OF(rdiv, true, p / x)

}  // namespace ckernel
