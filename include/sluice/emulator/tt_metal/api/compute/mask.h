// Replaces the elements of a tile of DEST where another holds zero.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(mask, false)

inline void mask_with(float filler, uint32_t data, uint32_t mask, sluice_emu::Site site) {
    sluice_emu::check(mask == data + 1, "the mask is in the tile of DEST after the data", site);
    const float* kept = SLUICE_CALL(dest_tile, mask_needs, mask);
    float* values = SLUICE_CALL(dest_tile, mask_needs, data);
    for (uint32_t i = 0; i < 1024; ++i) {
        values[i] = kept[i] != 0 ? values[i] : filler;
    }
}

inline void mask_tile(uint32_t data, uint32_t mask, DataFormat = DataFormat::Float16_b, SLUICE_SITE) {
    mask_with(0, data, mask, site);
}
inline void mask_posinf_tile(uint32_t data, uint32_t mask, SLUICE_SITE) {
    mask_with(__builtin_inff(), data, mask, site);
}

}  // namespace ckernel
