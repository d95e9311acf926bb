// Negation.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_OP(negative, false)

}  // namespace ckernel
