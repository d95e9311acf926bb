// The Gaussian error linear unit.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA(gelu, true, 0.5F * x * __builtin_erfcf(x * -0.70710678F))

}  // namespace ckernel
