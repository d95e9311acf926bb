// The op that changes nothing.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_FORMULA(identity, false, x)

}  // namespace ckernel
