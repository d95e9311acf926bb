// Subtracts each row's mean, in raw calls. Its arguments are those of read_sticks.cpp.
#include "api/compute/bcast.h"
#include "api/compute/pack_untilize.h"
#include "api/compute/reduce.h"
#include "api/compute/tilize.h"

void kernel_main() {
    constexpr uint32_t width = get_compile_time_arg_val(0);
    constexpr uint32_t block = width < 4 ? width : 4;
    enum : uint32_t { in, scaler, tiled, mean, centered, out = 16 };

    compute_kernel_hw_startup(in, scaler, tiled);
    cb_wait_front(scaler, 1);
    for (uint32_t row = 0; row < get_arg_val<uint32_t>(2); ++row) {
        tilize_init(in, width, tiled);
        cb_wait_front(in, width);
        cb_reserve_back(tiled, width);
        tilize_block(in, width, tiled);
        cb_push_back(tiled, width);
        cb_pop_front(in, width);
        tilize_uninit(in, tiled);

        reduce_init<PoolType::SUM, ReduceDim::REDUCE_ROW>(tiled, scaler, mean);
        cb_wait_front(tiled, width);
        cb_reserve_back(mean, 1);
        tile_regs_acquire();
        for (uint32_t i = 0; i < width; ++i) {
            reduce_tile<PoolType::SUM, ReduceDim::REDUCE_ROW>(tiled, scaler, i, 0, 0);
        }
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, mean);
        tile_regs_release();
        cb_push_back(mean, 1);
        reduce_uninit();

        sub_bcast_cols_init(tiled, mean);
        cb_wait_front(mean, 1);
        cb_reserve_back(centered, width);
        for (uint32_t i = 0; i < width; ++i) {
            tile_regs_acquire();
            sub_tiles_bcast_cols(tiled, mean, i, 0, 0);
            tile_regs_commit();
            tile_regs_wait();
            pack_tile(0, centered);
            tile_regs_release();
        }
        cb_push_back(centered, width);
        cb_pop_front(mean, 1);
        cb_pop_front(tiled, width);

        pack_untilize_init<block, width>(centered, out);
        cb_reserve_back(out, width);
        for (uint32_t i = 0; i < width / block; ++i) {
            cb_wait_front(centered, block);
            pack_untilize_block<block, width>(centered, 1, out, i);
            cb_pop_front(centered, block);
        }
        cb_push_back(out, width);
        pack_untilize_uninit(out);
    }
}
