// One step of the matrix unit on two tiles. Arguments: the addresses of both and of the result, and the step.
#ifdef COMPILE_FOR_TRISC

#include "api/compute/bcast.h"
#include "api/compute/reduce.h"

template <PoolType Pool, ReduceDim Dim>
void reduce_times(uint32_t times) {
    if (Pool == PoolType::SUM && Dim == ReduceDim::REDUCE_ROW) {
        reconfig_data_format(1, 0);
    }
    reduce_init<Pool, Dim>(0, 1, 2);
    for (uint32_t i = 0; i < times; ++i) {
        reduce_tile<Pool, Dim>(0, 1, 0, 0, 0);
    }
}

void kernel_main() {
    compute_kernel_hw_startup(0, 1, 2);
    cb_wait_front(0, 1);
    cb_wait_front(1, 1);
    cb_reserve_back(2, 1);
    tile_regs_acquire();
    switch (const auto step = get_arg_val<uint32_t>(3)) {
        case 0:
            add_init(0, 1);
            add_tiles(0, 1, 0, 0, 0);
            break;
        case 1:
            sub_bcast_cols_init(0, 1);
            sub_tiles_bcast_cols(0, 1, 0, 0, 0);
            break;
        case 4: reduce_times<PoolType::SUM, ReduceDim::REDUCE_ROW>(2); break;
        case 5: reduce_times<PoolType::SUM, ReduceDim::REDUCE_COL>(2); break;
        case 6: reduce_times<PoolType::MAX, ReduceDim::REDUCE_ROW>(2); break;
        case 7: reduce_times<PoolType::SUM, ReduceDim::REDUCE_ROW>(100); break;
        default:
            mul_init(0, 1);
            for (uint32_t i = 1; i < step; ++i) {
                mul_tiles(0, 1, 0, 0, 0);
            }
    }
    tile_regs_commit();
    tile_regs_wait();
    pack_tile(0, 2);
    tile_regs_release();
    cb_push_back(2, 1);
    cb_pop_front(0, 1);
    cb_pop_front(1, 1);
}

#else

void kernel_main() {
    for (int cb = 0; cb < 2; ++cb) {
        cb_reserve_back(cb, 1);
        noc_async_read(get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(cb)), get_write_ptr(cb),
                       get_tile_size(cb));
        noc_async_read_barrier();
        cb_push_back(cb, 1);
    }
    cb_wait_front(2, 1);
    noc_async_write(get_read_ptr(2), get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(2)), get_tile_size(2));
    noc_async_write_barrier();
    cb_pop_front(2, 1);
}

#endif
