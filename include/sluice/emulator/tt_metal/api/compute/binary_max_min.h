// The greater or the lesser of two tiles of DEST.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(binary_max, false)
SLUICE_VECTOR_INIT(binary_min, false)

inline void binary_max_tile(uint32_t a, uint32_t b, uint32_t out, VectorMode mode = VectorMode::RC, SLUICE_SITE) {
    SLUICE_CALL(vector, binary_max_needs, {sluice_emu::VectorOp::max, a, b, out, 0, sluice_emu::faces_of(mode)});
}

inline void binary_min_tile(uint32_t a, uint32_t b, uint32_t out, VectorMode mode = VectorMode::RC, SLUICE_SITE) {
    SLUICE_CALL(vector, binary_min_needs, {sluice_emu::VectorOp::min, a, b, out, 0, sluice_emu::faces_of(mode)});
}

SLUICE_NOT_COVERED(binary_max_int32_tile_init)
SLUICE_NOT_COVERED(binary_max_int32_tile)
SLUICE_NOT_COVERED(binary_min_int32_tile_init)
SLUICE_NOT_COVERED(binary_min_int32_tile)

}  // namespace ckernel
