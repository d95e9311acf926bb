// Doubles tiles, and goes wrong in the way that its first argument names. test_faults.py finds lines by their comments.
#include "api/compute/eltwise_binary.h"

void kernel_main() {
    enum : uint32_t {
        none,
        no_pop,
        no_wait,
        no_commit,
        no_release,
        stale_format,
        no_reserve,
        unknown_instruction,
        dropped,
        growing_wait
    };
    const uint32_t fault = get_arg_val<uint32_t>(0);
    if (fault == dropped) {
        binary_op_init_common(0, 0, 16);  // dropped
    } else {
        compute_kernel_hw_startup(0, 0, fault == stale_format ? 1 : 16);
    }
    add_init(0, 0);
    if (fault == unknown_instruction) {
        MATH(TTI_DOTPV(0, 0, 0, 0, 0));  // unknown_instruction
    }
    for (uint32_t tile = 0; tile < get_common_arg_val<uint32_t>(0); ++tile) {
        if (fault == growing_wait) {
            cb_wait_front(0, tile + 1);  // growing_wait
        } else if (fault != no_wait) {
            cb_wait_front(0, 1);  // no_pop one_short
        }
        if (fault != no_reserve) {
            cb_reserve_back(16, 1);
        }
        tile_regs_acquire();
        add_tiles(0, 0, 0, 0, 0);  // no_wait
        if (fault != no_commit) {
            tile_regs_commit();
        }
        tile_regs_wait();  // no_commit
        pack_tile(0, 16);  // stale_format
        if (fault != no_release) {
            tile_regs_release();
        }
        cb_push_back(16, 1);
        if (fault != no_pop && fault != growing_wait) {
            cb_pop_front(0, 1);
        }
    }
}
