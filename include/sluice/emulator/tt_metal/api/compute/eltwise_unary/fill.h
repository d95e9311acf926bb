// Fills a tile of DEST with one number.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(fill, false)

inline void fill_tile(uint32_t dest, float value, SLUICE_SITE) {
    SLUICE_CALL(vector, fill_needs, {sluice_emu::VectorOp::fill, dest, sluice_emu::no_buffer, dest, value, 0xf, true});
}

inline void fill_tile_bitcast(uint32_t dest, uint32_t bits, SLUICE_SITE) {
    fill_tile(dest, sluice_emu::cast_bits<float>(bits), site);
}

}  // namespace ckernel
