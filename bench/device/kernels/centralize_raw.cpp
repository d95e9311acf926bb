// The compute kernel of centralize_w in raw calls, for both generations. The defines come from centralize.py.
//
// Its arithmetic is that of Sluice's: a scaler of one over the width, a float32 DEST and mean, and a difference that is
// packed straight into rows. A pass takes ROWS_PER_PASS rows of tiles, so that they share each step's set-up.
#include <cstdint>

constexpr std::uint32_t chunk = TILES_WIDE < 4 ? TILES_WIDE : 4;
constexpr std::uint32_t pass_tiles = ROWS_PER_PASS * TILES_WIDE;

#if __has_include("api/compute/common.h")

#include "api/compute/bcast.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/pack_untilize.h"
#include "api/compute/reduce.h"
#include "api/compute/tilize.h"

ALWI void start() {
    compute_kernel_hw_startup(CB_IN, CB_SCALER, CB_TILED);
    MATH((llk_math_reconfig_remap(true)));
}
ALWI void begin_tilize() { fast_tilize_init_skip_remap(CB_IN, TILES_WIDE, CB_TILED); }
ALWI void tilize_row() { fast_tilize_block(CB_IN, TILES_WIDE, CB_TILED); }
ALWI void begin_sum() {
    fast_tilize_uninit(CB_IN, CB_TILED, TILES_WIDE);
    reconfig_data_format_srcb(CB_TILED);
    pack_reconfig_data_format(CB_MEAN);
    reduce_init<PoolType::SUM, ReduceDim::REDUCE_ROW>(CB_TILED, CB_SCALER, CB_MEAN);
}
ALWI void sum(std::uint32_t tile) {
    reduce_tile<PoolType::SUM, ReduceDim::REDUCE_ROW>(CB_TILED, CB_SCALER, tile, 0, 0);
}
ALWI void begin_difference() {
    reduce_uninit(CB_TILED);
    reconfig_data_format_srcb(CB_MEAN);
    sub_bcast_cols_init(CB_TILED, CB_MEAN);
    pack_untilize_dest_init<chunk, TILES_WIDE, false, 32, false, /*configure_remap=*/false>(CB_OUT);
}
ALWI void pack_chunk(std::uint32_t index) { pack_untilize_dest<chunk, TILES_WIDE>(CB_OUT, 1, index); }
#define ENTRY void kernel_main()

#else

#define REDUCE_OP PoolType::SUM
#define REDUCE_DIM ReduceDim::REDUCE_ROW
#include "compute_kernel_api/bcast.h"
#include "compute_kernel_api/eltwise_binary.h"
#include "compute_kernel_api/matmul.h"
#include "compute_kernel_api/pack_untilize.h"
#include "compute_kernel_api/reduce.h"
#include "compute_kernel_api/tilize.h"

ALWI void start() { binary_op_init_common(CB_IN, CB_SCALER, CB_TILED); }
ALWI void begin_tilize() { tilize_init_short(CB_IN, TILES_WIDE, CB_TILED); }
ALWI void tilize_row() { tilize_block(CB_IN, TILES_WIDE, CB_TILED); }
// This generation's row reduce rounds its running sum after each tile, so the sum is a product with the scaler.
ALWI void begin_sum() {
    tilize_uninit(CB_IN, CB_TILED);
    reconfig_data_format_srcb<true>(CB_TILED);
    pack_reconfig_data_format(CB_MEAN);
    mm_init_short(CB_TILED, CB_SCALER, 1);
    PACK((llk_pack_reduce_config_v2<ReduceDim::REDUCE_ROW, DST_ACCUM_MODE, false, false>(CB_MEAN)));
}
ALWI void sum(std::uint32_t tile) { matmul_tiles(CB_TILED, CB_SCALER, tile, 0, 0, 1); }
ALWI void begin_difference() {
    reduce_revert_delta<ReduceDim::REDUCE_ROW>(CB_MEAN);
    reconfig_data_format_srcb<true>(CB_MEAN);
    sub_bcast_cols_init_short(CB_TILED, CB_MEAN);
    pack_reconfig_data_format(CB_OUT);
    PACK((llk_pack_untilize_init<chunk, TILES_WIDE>(CB_OUT)));
    PACK((llk_init_packer_dest_offset_registers<true>()));
}
ALWI void pack_chunk(std::uint32_t index) { pack_untilize_dst<chunk, TILES_WIDE>(CB_OUT, 1, index); }
namespace NAMESPACE {
void MAIN;
}
#define ENTRY void NAMESPACE::MAIN

#endif

// Source A's format decides for both sources, so it must be TF32 while source B holds the mean.
ALWI void keep_mean_whole([[maybe_unused]] bool on) {
#ifdef TRISC_MATH
    TTI_STALLWAIT(p_stall::STALL_CFG, p_stall::MATH);
#ifdef ARCH_BLACKHOLE
    TTI_SETC16(DISABLE_IMPLIED_SRCA_FMT_Base_ADDR32, on);
#endif
    cfg_reg_rmw_tensix<ALU_FORMAT_SPEC_REG0_SrcA_RMW>(
        static_cast<std::uint32_t>(on ? DataFormat::Tf32 : DataFormat::Float16_b));
#endif
}

ENTRY {
    const std::uint32_t passes = get_arg_val<std::uint32_t>(0);
    start();
    cb_wait_front(CB_SCALER, 1);
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
        begin_tilize();
        for (std::uint32_t row = 0; row < ROWS_PER_PASS; ++row) {
            cb_wait_front(CB_IN, TILES_WIDE);
            cb_reserve_back(CB_TILED, TILES_WIDE);
            tilize_row();
            cb_push_back(CB_TILED, TILES_WIDE);
            cb_pop_front(CB_IN, TILES_WIDE);
        }

        begin_sum();
        cb_wait_front(CB_TILED, pass_tiles);
        for (std::uint32_t row = 0; row < ROWS_PER_PASS; ++row) {
            tile_regs_acquire();
            for (std::uint32_t i = 0; i < TILES_WIDE; ++i) {
                sum(row * TILES_WIDE + i);
            }
            tile_regs_commit();
            cb_reserve_back(CB_MEAN, 1);
            tile_regs_wait();
            pack_tile(0, CB_MEAN);
            tile_regs_release();
            cb_push_back(CB_MEAN, 1);
        }

        begin_difference();
        keep_mean_whole(true);
        cb_wait_front(CB_MEAN, ROWS_PER_PASS);
        for (std::uint32_t row = 0; row < ROWS_PER_PASS; ++row) {
            cb_reserve_back(CB_OUT, TILES_WIDE);
            for (std::uint32_t index = 0; index < TILES_WIDE / chunk; ++index) {
                tile_regs_acquire();
                for (std::uint32_t i = 0; i < chunk; ++i) {
                    sub_tiles_bcast_cols(CB_TILED, CB_MEAN, row * TILES_WIDE + index * chunk + i, row, i);
                }
                tile_regs_commit();
                tile_regs_wait();
                pack_chunk(index);
                tile_regs_release();
            }
            cb_push_back(CB_OUT, TILES_WIDE);
        }
        cb_pop_front(CB_TILED, pass_tiles);
        cb_pop_front(CB_MEAN, ROWS_PER_PASS);
        pack_untilize_uninit(CB_OUT);
        keep_mean_whole(false);
    }
}
