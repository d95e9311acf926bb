// A number to the power of each element.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA_OF(rpow, true, __builtin_powf(p, x))

}  // namespace ckernel
