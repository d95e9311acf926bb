// The error function and its complement.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA(erf, true, __builtin_erff(x))
SLUICE_VECTOR_FORMULA(erfc, true, __builtin_erfcf(x))

}  // namespace ckernel
