// The reciprocal of the square root.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

enum class RsqrtMode { Default, Fast };

SLUICE_VECTOR_OP(rsqrt, true)

}  // namespace ckernel
