// The compute kernel's part in protocol.cpp.
#pragma once

#include "api/compute/bcast.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/recip.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"
#include "cases.hpp"

using namespace protocol;

inline void drain(uint32_t cb, uint32_t times, uint32_t pages = 1) {
    for (uint32_t i = 0; i < times; ++i) {
        cb_wait_front(cb, pages);  // operand_per_row last_pass_short scaler_short cycle
        cb_pop_front(cb, pages);
    }
}

inline void pack_to(uint32_t cb) {
    tile_regs_commit();
    tile_regs_wait();
    cb_reserve_back(cb, 1);
    pack_tile(0, cb);  // still_masking stale_packer
    cb_push_back(cb, 1);
    tile_regs_release();
}

inline void tilize_two(uint32_t to) {
    tilize_init(in, 2, to);
    cb_wait_front(in, 2);
    cb_reserve_back(to, 2);  // never_popped
    tilize_block(in, 2, to);
    cb_push_back(to, 2);
    cb_pop_front(in, 2);
    tilize_uninit(in, to);
    cb_wait_front(to, 2);
}

inline void broadcast_a_scalar(Case which) {
    reduce_init<PoolType::SUM, ReduceDim::REDUCE_SCALAR>(in, in, other);
    reinterpret_cast<uint32_t*>(get_tile_address(in, 0))[384] = 0;  // the reader fills only three faces
    reduce_tile<PoolType::SUM, ReduceDim::REDUCE_SCALAR>(in, in, 0, 0, 0);
    pack_to(other);
    reduce_uninit();
    cb_wait_front(other, 1);
    tile_regs_acquire();
    if (which == Case::scalar_to_row) {
        sub_bcast_rows_init(in, other);
        sub_tiles_bcast_rows(in, other, 0, 0, 0);  // scalar_to_row
    } else {
        sub_bcast_cols_init(in, other);
        sub_tiles_bcast_cols(in, other, 0, 0, 0);  // scalar_to_column
    }
}

/// The cases that start with one tile waited for and DEST acquired.
inline void misuse_engine(Case which) {
    cb_wait_front(in, 1);
    tile_regs_acquire();
    if (which != Case::no_init) {
        copy_init(in);
    }
    switch (which) {
        case Case::dest_eight: return copy_tile(in, 0, 8);  // dest_eight
        case Case::dest_four: return copy_tile(in, 0, 4);   // dest_four
        case Case::scalar_to_row:
        case Case::scalar_to_column: return broadcast_a_scalar(which);
        case Case::pop_unwaited: return cb_pop_front(other, 1);  // pop_unwaited
        case Case::pack_unreserved:
            tile_regs_commit();
            tile_regs_wait();
            return pack_tile(0, out);                                                // pack_unreserved
        case Case::other_init: add_init(in, in); return sub_tiles(in, in, 0, 0, 0);  // other_init
        case Case::still_tilizing:
            tilize_init(in, 1, out);
            copy_init(in);
            break;
        case Case::still_masking:
            reduce_init<PoolType::SUM, ReduceDim::REDUCE_ROW>(in, in, out);
            copy_init(in);
            break;
        case Case::vector_init_lost:
            exp_tile_init();
            recip_tile_init();
            return exp_tile(0);                                                           // vector_init_lost
        case Case::stale_source: cb_wait_front(other, 1); return copy_tile(other, 0, 0);  // stale_source
        case Case::stale_packer: return pack_to(kept);
        case Case::math_unacquired: tile_regs_commit(); break;
        case Case::pack_unwaited: cb_reserve_back(out, 1); return pack_tile(0, out);  // pack_unwaited
        case Case::acquire_twice: return tile_regs_acquire();                         // acquire_twice
        case Case::unwritten_scaler:
            cb_wait_front(other, 1);
            reduce_init<PoolType::SUM, ReduceDim::REDUCE_COL>(in, other, out);
            return reduce_tile<PoolType::SUM, ReduceDim::REDUCE_COL>(in, other, 0, 0, 0);  // unwritten_scaler
        default: break;
    }
    copy_tile(in, 0, 0);  // no_start_up no_init still_tilizing math_unacquired
    pack_to(out);
}

inline void read_last_of_32(uint32_t step) {
    for (uint32_t i = 0; i < 4; ++i) {
        cb_wait_front(in, 8 + i * step);
    }
    copy_init(in);
    tile_regs_acquire();
    copy_tile(in, 31, 0);  // waits_do_not_add
    pack_to(kept);
    cb_pop_front(in, 32);
}

inline void run(Case which) {
    if (which != Case::no_start_up) {
        compute_kernel_hw_startup(in, out);
    }
    switch (which) {
        case Case::never_popped: tilize_two(other); return tilize_two(other);
        case Case::operand_per_row: drain(other, 2); return drain(in, 2);
        case Case::push_per_stick: tilize_two(other); return drain(other, 1, 2);
        case Case::last_pass_short: return drain(in, 3, 78);
        case Case::scaler_short: drain(other, 1, 2); return drain(in, 8);
        case Case::compiled_out: return cb_wait_front(in, 1);
        case Case::steps_of_three: return drain(in, 2, 3);
        case Case::ring_position: drain(in, 1); return drain(in, 1, 4);
        case Case::waits_do_not_add: return read_last_of_32(0);
        case Case::cumulative_waits: return read_last_of_32(8);
        case Case::two_consumers:
        case Case::large_reserve: return drain(in, 1);
        case Case::cycle: drain(other, 4); return drain(in, 4);
        case Case::five_and_seven:
            for (uint32_t i = 0; i < 6; ++i) {
                drain(in, 1, 5 + i % 2 * 2);
            }
            return;
        case Case::constant_stays: return cb_wait_front(kept, 1);
        case Case::many_pages: return drain(in, 70'000);
        default:
            if ((which >= Case::dest_eight && which <= Case::scalar_to_column) ||
                (which >= Case::pop_unwaited && which <= Case::unwritten_scaler)) {
                misuse_engine(which);
            }
    }
}
