// From rows to tiles.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <bool Fp32 = DST_ACCUM_MODE>
void tilize_init(uint32_t, uint32_t width, uint32_t out, SLUICE_SITE) {
    SLUICE_CALL(init, {sluice_emu::Op::tilize}, width);
    pack_init(out, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void tilize_init_short_with_dt(uint32_t old_in, uint32_t in, uint32_t width, uint32_t out, SLUICE_SITE) {
    reconfig_data_format_srca(old_in, in, site);
    tilize_init(in, width, out, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void tilize_block(uint32_t in, uint32_t width, uint32_t out, uint32_t in_tile = 0, uint32_t out_tile = 0, SLUICE_SITE) {
    SLUICE_CALL(tilize, sluice_emu::Op::tilize, {in, out, in_tile, out_tile}, width);
}

inline void tilize_uninit(uint32_t, uint32_t, SLUICE_SITE) { SLUICE_CALL(end_tilize); }

template <bool Fp32 = DST_ACCUM_MODE>
void fast_tilize_init(uint32_t, uint32_t width, uint32_t out, SLUICE_SITE) {
    SLUICE_CALL(init, {sluice_emu::Op::fast_tilize}, width);
    pack_init(out, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void fast_tilize_init_skip_remap(uint32_t in, uint32_t width, uint32_t out, SLUICE_SITE) {
    fast_tilize_init(in, width, out, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void fast_tilize_init_with_dt(uint32_t in, uint32_t width, uint32_t out, SLUICE_SITE) {
    reconfig_data_format(in, in, site);
    fast_tilize_init(in, width, out, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void fast_tilize_block(uint32_t in, uint32_t width, uint32_t out, uint32_t in_tile = 0, uint32_t out_tile = 0,
                       SLUICE_SITE) {
    SLUICE_CALL(tilize, sluice_emu::Op::fast_tilize, {in, out, in_tile, out_tile}, width);
}

template <bool Fp32 = DST_ACCUM_MODE>
void fast_tilize_uninit(uint32_t, uint32_t, uint32_t, SLUICE_SITE) {
    SLUICE_CALL(end_tilize);
}

}  // namespace ckernel
