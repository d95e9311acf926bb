// From tiles to rows.
#pragma once

#include "api/compute/tile_move_copy.h"

namespace ckernel {

template <uint32_t Width = 8, uint32_t FullWidth = Width, bool Narrow = false, uint32_t RowLength = TILE_C_DIM,
          bool Dense = false, bool Remap = true, bool Fp32 = DST_ACCUM_MODE>
void pack_untilize_dest_init(uint32_t out, SLUICE_SITE) {
    static_assert(!Narrow && RowLength == TILE_C_DIM && !Dense, "the emulator's pack_untilize takes whole tiles only");
    static_assert(FullWidth % Width == 0, "pack_untilize needs blocks that divide the full width");
    pack_reconfig_data_format(out, site);
    SLUICE_CALL(set_packer, sluice_emu::PackSetting::untilize, Width | FullWidth << 16U);
}

template <uint32_t Width = 8, uint32_t FullWidth = Width, bool Fp32 = DST_ACCUM_MODE>
void pack_untilize_init(uint32_t in, uint32_t out, SLUICE_SITE) {
    copy_init(in, 0, 0, site);
    pack_untilize_dest_init<Width, FullWidth>(out, site);
}

template <uint32_t Width = 8, uint32_t FullWidth = Width, bool Fp32 = DST_ACCUM_MODE>
void pack_untilize_init_skip_remap(uint32_t in, uint32_t out, SLUICE_SITE) {
    pack_untilize_init<Width, FullWidth>(in, out, site);
}

template <uint32_t Width = 8, uint32_t FullWidth = Width, bool Fp32 = DST_ACCUM_MODE>
void pack_untilize_block(uint32_t in, uint32_t rows, uint32_t out, uint32_t block = 0, SLUICE_SITE) {
    SLUICE_CALL(untilize, in, out, {Width, FullWidth, rows, block});
}

template <uint32_t Width = 8, uint32_t FullWidth = Width, bool Diagonal = false, bool Narrow = false,
          uint32_t RowLength = TILE_C_DIM, uint32_t First = 0, bool Dense = false>
void pack_untilize_dest(uint32_t out, uint32_t rows = 1, uint32_t block = 0, uint32_t first = 0, SLUICE_SITE) {
    static_assert(!Diagonal && !Narrow && RowLength == TILE_C_DIM && !Dense,
                  "the emulator's pack_untilize takes whole tiles only");
    SLUICE_CALL(untilize, sluice_emu::no_buffer, out, {Width, FullWidth, rows, block, First + first});
}

template <bool Fp32 = DST_ACCUM_MODE>
void pack_untilize_uninit(uint32_t out, SLUICE_SITE) {
    pack_reconfig_data_format(out, site);
    pack_init(out, site);
}

}  // namespace ckernel
