// Circular and hyperbolic functions.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA(sin, true, __builtin_sinf(x))
SLUICE_VECTOR_FORMULA(cos, true, __builtin_cosf(x))
SLUICE_VECTOR_FORMULA(tan, true, __builtin_tanf(x))
SLUICE_VECTOR_FORMULA(asin, true, __builtin_asinf(x))
SLUICE_VECTOR_FORMULA(acos, true, __builtin_acosf(x))
SLUICE_VECTOR_FORMULA(atan, true, __builtin_atanf(x))
SLUICE_VECTOR_FORMULA(sinh, true, __builtin_sinhf(x))
SLUICE_VECTOR_FORMULA(cosh, true, __builtin_coshf(x))

}  // namespace ckernel
