// Comparisons, which give one or zero.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA(eqz, false, x == 0)
SLUICE_VECTOR_FORMULA(nez, false, x != 0)
SLUICE_VECTOR_FORMULA(ltz, false, x < 0)
SLUICE_VECTOR_FORMULA(lez, false, x <= 0)
SLUICE_VECTOR_FORMULA(gtz, false, x > 0)
SLUICE_VECTOR_FORMULA(gez, false, x >= 0)
SLUICE_VECTOR_FORMULA_OF(unary_eq, false, x == p)
SLUICE_VECTOR_FORMULA_OF(unary_ne, false, x != p)
SLUICE_VECTOR_FORMULA_OF(unary_lt, false, x < p)
SLUICE_VECTOR_FORMULA_OF(unary_le, false, x <= p)
SLUICE_VECTOR_FORMULA_OF(unary_gt, false, x > p)
SLUICE_VECTOR_FORMULA_OF(unary_ge, false, x >= p)

}  // namespace ckernel
