// Integer multiplication, which is not covered.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_NOT_COVERED(mul_int_tile_init)
SLUICE_NOT_COVERED(mul_int_tile)

}  // namespace ckernel
