// Transposes from a CB into DEST.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool Fp32 = DST_ACCUM_MODE>
void transpose_init(uint32_t, SLUICE_SITE) {
    SLUICE_CALL(init, {sluice_emu::Op::transpose}, 0);
}

template <bool Fp32 = DST_ACCUM_MODE>
void transpose_tile(uint32_t cb, uint32_t tile, uint32_t dest, SLUICE_SITE) {
    SLUICE_CALL(math, {sluice_emu::Op::transpose}, {cb, cb, tile, tile, dest});
}

template <bool Fp32 = DST_ACCUM_MODE>
void transpose_block(uint32_t cb, uint32_t tile, uint32_t dest, uint32_t tiles, SLUICE_SITE) {
    for (uint32_t i = 0; i < tiles; ++i) {
        transpose_tile(cb, tile + i, dest + i, site);
    }
}

}  // namespace ckernel
