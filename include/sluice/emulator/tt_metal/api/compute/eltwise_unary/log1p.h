// The logarithm of one plus each element.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA(log1p, true, __builtin_log1pf(x))

}  // namespace ckernel
