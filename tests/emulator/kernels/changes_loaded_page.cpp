// Loads a tile of ones to DEST, changes the page that it came from, and only then adds the tile to itself.
// Arguments: the address of the result, and whether a store through a pointer comes before the pack that refills it.
#ifdef COMPILE_FOR_TRISC

#include "api/compute/cb_api.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/tile_move_copy.h"

void kernel_main() {
    const auto hand_over = [](uint32_t cb) {
        cb_reserve_back(cb, 1);
        pack_tile(0, cb);
        tile_regs_release();
        cb_push_back(cb, 1);
    };
    const auto fill = [](float value) {
        tile_regs_acquire();
        fill_tile(0, value);
        tile_regs_commit();
        tile_regs_wait();
    };
    compute_kernel_hw_startup(0, 0, 0);
    copy_tile_init(0);
    fill_tile_init();
    add_binary_tile_init();
    fill(1);
    hand_over(0);
    fill(5);  // it stays in one half of DEST, while math goes on in the other
    cb_wait_front(0, 1);
    tile_regs_acquire();
    copy_tile(0, 0, 0);
    if (get_arg_val<uint32_t>(1) != 0) {
        *reinterpret_cast<volatile float*>(get_tile_address(0, 0)) = 7;  // NOLINT(performance-no-int-to-ptr)
    }
    cb_pop_front(0, 1);
    hand_over(0);
    add_binary_tile(0, 0, 0);
    tile_regs_commit();
    tile_regs_wait();
    hand_over(1);
    cb_wait_front(0, 1);
    cb_pop_front(0, 1);
}

#else

void kernel_main() {
    cb_wait_front(1, 1);
    noc_async_write(get_read_ptr(1), get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(0)), get_tile_size(1));
    noc_async_write_barrier();
    cb_pop_front(1, 1);
}

#endif
