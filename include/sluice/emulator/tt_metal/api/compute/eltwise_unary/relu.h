// Rectifiers.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA(relu, false, x < 0 ? 0 : x)
SLUICE_VECTOR_FORMULA_OF(relu_min, false, x < p ? p : x)
SLUICE_VECTOR_FORMULA_OF(relu_max, false, x > p ? p : (x < 0 ? 0 : x))
SLUICE_VECTOR_FORMULA_OF(leaky_relu, false, x < 0 ? x * p : x)

}  // namespace ckernel
