// Blackhole's packer under current tt-metal, set up directly for the two jobs in which the compute API wastes time.
#pragma once

#include <sluice/kernel/port/target.hpp>

#if SLUICE_DETAIL_DIRECT_PACKER && defined(TRISC_PACK)

#include <sluice/kernel/port/compute.hpp>

#include <cstdint>

namespace sluice::detail::port::blackhole {

// The fast tilize reads DEST as 16 bits wide. With a float32 DEST, its own init and uninit rewrite the whole format to
// get there and back, though for a bfloat16 source only this bit differs.
SLUICE_INLINE inline void read_wide_dest([[maybe_unused]] bool wide) {
    if constexpr (DST_ACCUM_MODE) {
        TTI_STALLWAIT(ckernel::p_stall::STALL_CFG, ckernel::p_stall::PACK);
        ckernel::cfg_reg_rmw_tensix<PCK_DEST_RD_CTRL_Read_32b_data_RMW>(wide ? 1 : 0);
    }
}

SLUICE_INLINE constexpr bool packs_tiles(std::uint32_t out, std::uint32_t width) {
    return width > 1 && has_format(out, DataFormat::Float16_b) && formats_in_registers[out] == formats_in_l1[out];
}

SLUICE_INLINE inline void tiles_init(std::uint32_t out) {
    constexpr std::uint32_t any_chunk = 4;  // each row of tiles sets its own
    read_wide_dest(false);
    _llk_pack_fast_tilize_init_<DST_SYNC_MODE, false>(0, formats_in_l1[out], any_chunk);
}

SLUICE_INLINE inline void tiles_uninit(std::uint32_t out) {
    read_wide_dest(true);
    llk_pack_init(out);
}

// pack_untilize steps to the next tile of DEST and to the next row of L1 with instructions of their own, and so spends
// 11 cycles on a row of four tiles. Here each PACR takes the step itself: Z counts tiles, and Y counts rows, both in
// DEST and in L1. The experimental fast_untilize steps alike, but needs a layout of DEST that only a copy can make.

SLUICE_INLINE constexpr std::uint32_t row_bytes(std::uint32_t out, std::uint32_t width) {
    return width * tile_side * element_bytes(dtype_of(out));
}

/// By fast_untilize's account, silicon carries the row's offset in L1 only up to 256 KiB.
SLUICE_INLINE constexpr bool packs_rows(std::uint32_t out, std::uint32_t width) {
    return (has_format(out, DataFormat::Float16_b) || has_format(out, DataFormat::Float32)) &&
           tile_side * row_bytes(out, width) <= 256 * 1024;
}

/// Packs one row of a tile, which lies in two faces.
constexpr std::uint32_t pack_row(std::uint32_t step, bool last) {
    using ckernel::p_pacr;
    return TT_OP_PACR(p_pacr::CFG_CTXT_0, p_pacr::NO_ROW_PAD_ZERO, p_pacr::DST_ACCESS_STRIDED_MODE, step,
                      p_pacr::ADDR_CNT_CTXT_0, 0, p_pacr::TWO_INTFS_ACTIVE, 0, 0, p_pacr::NO_CTXT_CTRL, 0,
                      last ? 1 : 0);
}

template <std::uint32_t Block, std::uint32_t Width>
SLUICE_INLINE inline void rows_init(std::uint32_t out) {
    constexpr std::uint32_t next_tile = ckernel::ADDR_MOD_0;
    constexpr std::uint32_t next_row = ckernel::ADDR_MOD_1;
    TTI_STALLWAIT(ckernel::p_stall::STALL_CFG, ckernel::p_stall::PACK);
    ckernel::addr_mod_pack_t{.z_src = {.incr = 1}}.set(next_tile);
    ckernel::addr_mod_pack_t{.y_src = {.incr = 1}, .y_dst = {.incr = 1}, .z_src = {.clr = 1}}.set(next_row);
    ckernel::cfg_reg_rmw_tensix<PCK0_ADDR_CTRL_ZW_REG_0_Zstride_RMW>(
        SCALE_DATUM_SIZE(formats_in_registers[out], tile_side * tile_side));
    ckernel::cfg_reg_rmw_tensix<PCK0_ADDR_CTRL_XY_REG_1_Ystride_RMW>(row_bytes(out, Width));
    ckernel::ckernel_template half(ckernel::FACE_R_DIM, Block, pack_row(next_tile, false));
    half.set_last_inner_loop_instr(pack_row(next_row, true));
    half.set_last_outer_loop_instr(pack_row(next_row, true));
    half.program();
}

template <std::uint32_t Block>
SLUICE_INLINE inline void rows(std::uint32_t out, std::uint32_t block) {
    using ckernel::p_setadc;
    constexpr std::uint32_t x_and_both_y = 0b1011;
    constexpr std::uint32_t only_z = 0b0001;
    const std::uint32_t start = get_local_cb_interface(out).fifo_wr_ptr - 1;  // in units of 16 bytes
    ckernel::packer::program_packer_destination(start + block * (row_bytes(out, Block) / 16));
    TTI_SETADCZW(p_setadc::PAC, 0, 0, 0, 0, only_z);
    TTI_SETADC(p_setadc::PAC, p_setadc::CH_0, p_setadc::SET_W, 0);  // Wolfpine's SETADCZW leaves W as it is
    TTI_SETADCXY(p_setadc::PAC, 0, 0, 0, 0, x_and_both_y);
    ckernel::ckernel_template::run();
    TTI_SETADC(p_setadc::PAC, p_setadc::CH_0, p_setadc::SET_Y, 2 * ckernel::FACE_R_DIM);  // to the lower faces
    ckernel::ckernel_template::run();
    TTI_SETADCXY(p_setadc::PAC, 0, 0, 0, 0, x_and_both_y);
}

SLUICE_INLINE inline void rows_uninit(std::uint32_t out) {
    TTI_STALLWAIT(ckernel::p_stall::STALL_CFG, ckernel::p_stall::PACK);
    llk_pack_init(out);
}

}  // namespace sluice::detail::port::blackhole

#endif
