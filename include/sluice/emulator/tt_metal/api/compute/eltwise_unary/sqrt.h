// The square root.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_OP(sqrt, true)

}  // namespace ckernel
