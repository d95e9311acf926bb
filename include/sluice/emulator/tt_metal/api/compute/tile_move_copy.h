// Copies from a CB into DEST.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool Fp32 = DST_ACCUM_MODE>
void copy_init(uint32_t, uint32_t transpose = 0, uint32_t within_faces = 0, SLUICE_SITE) {
    sluice_emu::check((transpose != 0) == (within_faces != 0), "the emulator transposes whole tiles only", site);
    SLUICE_CALL(init, {sluice_emu::Op::copy, {}, {}, transpose != 0}, 0);
}

template <bool Fp32 = DST_ACCUM_MODE>
void copy_tile_init(uint32_t cb, SLUICE_SITE) {
    copy_init(cb, 0, 0, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void copy_tile_to_dst_init_short(uint32_t cb, uint32_t transpose = 0, uint32_t within_faces = 0, SLUICE_SITE) {
    copy_init(cb, transpose, within_faces, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void copy_tile_to_dst_init_short_with_dt(uint32_t old_cb, uint32_t cb, uint32_t transpose = 0, SLUICE_SITE) {
    reconfig_data_format_srca(old_cb, cb, site);
    copy_init(cb, transpose, 0, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void copy_tile(uint32_t cb, uint32_t tile, uint32_t dest, SLUICE_SITE) {
    SLUICE_CALL(math, {sluice_emu::Op::copy}, {cb, cb, tile, tile, dest});
}

template <bool Fp32 = DST_ACCUM_MODE>
void copy_block(uint32_t cb, uint32_t tile, uint32_t dest, uint32_t tiles, SLUICE_SITE) {
    for (uint32_t i = 0; i < tiles; ++i) {
        copy_tile(cb, tile + i, dest + i, site);
    }
}

}  // namespace ckernel
