// The reader's part in protocol.cpp.
#pragma once

#include "cases.hpp"

using namespace protocol;

inline uint64_t page(uint32_t index, uint32_t offset = 0) {
    return InterleavedAddrGen<true>{get_arg_val<uint32_t>(1), 2048}.get_noc_addr(index, offset);
}

inline void feed(uint32_t cb, uint32_t times, uint32_t pages = 1) {
    for (uint32_t i = 0; i < times; ++i) {
        cb_reserve_back(cb, pages);  // reserve_too_many
        for (uint32_t j = 0; j < pages; ++j) {
            noc_async_read(page(j), get_write_ptr(cb) + j * get_tile_size(cb), 1088);  // steps_of_three
        }
        noc_async_read_barrier();
        cb_push_back(cb, pages);  // compiled_out
    }
}

inline void step(uint32_t cb, uint32_t reserved, uint32_t pushed) {
    cb_reserve_back(cb, reserved);
    cb_push_back(cb, pushed);  // ring_position push_unreserved
}

inline void transfer(Case which) {
    cb_reserve_back(in, 1);
    const uint32_t to = get_write_ptr(in);
    auto* const word = reinterpret_cast<volatile uint32_t*>(get_semaphore(0));  // wild_pointer bare_spin
    switch (which) {
        case Case::push_before_barrier:
            noc_async_read(page(0), to, 2048);
            return cb_push_back(in, 1);                                     // push_before_barrier
        case Case::read_at_exit: return noc_async_read(page(0), to, 2048);  // read_at_exit
        case Case::write_at_exit:
            noc_async_write(to, page(0), 2048);  // write_at_exit
            return noc_async_writes_flushed();
        case Case::scaler_by_noc: return noc_async_read(page(0), to, 2048);  // scaler_by_noc
        case Case::scaler_by_stores:
            for (uint32_t i = 0; i < 512; ++i) {
                reinterpret_cast<volatile uint32_t*>(to)[i] = 0;
            }
            return cb_push_back(in, 1);                                                   // scaler_by_stores
        case Case::read_by_32: noc_async_read(page(0, 32), to, 64); break;                // read_by_32
        case Case::read_by_16: noc_async_read(page(0, 16), to, 64); break;                // read_by_16
        case Case::write_by_8: return noc_async_write(to + 8, page(0), 64);               // write_by_8
        case Case::past_tensor: return noc_async_read(page(640), to, 2048);               // past_tensor
        case Case::past_l1: return noc_async_write(to, get_noc_addr(0x190000), 64);       // past_l1
        case Case::logical_core: return noc_async_write(to, get_noc_addr(0, 0, to), 64);  // logical_core
        case Case::no_such_cb: return cb_reserve_back(9, 1);                              // no_such_cb
        case Case::wild_pointer: *word = *reinterpret_cast<volatile uint32_t*>(MEM_ZEROS_BASE); return;
        case Case::unset_argument: *word = get_arg_val<uint32_t>(2); return;  // unset_argument
        case Case::failed_assert: ASSERT(to % 4096 == 1); return;             // failed_assert
        case Case::lost_signal: return noc_semaphore_wait(word, 1);           // lost_signal
        case Case::multicast_count: {
            const uint64_t self = get_noc_multicast_addr(my_x[0], my_y[0], my_x[0], my_y[0], to);
            return noc_async_write_multicast(to, self, 64, 1);  // multicast_count
        }
        case Case::bare_spin:
            while (*word == 0) {
            }
            return;
        case Case::polling_spin:
            while (*word == 0) {
                invalidate_l1_cache();  // polling_spin
            }
            return;
        default: return;
    }
    noc_async_read_barrier();
}

inline void run(Case which) {
    switch (which) {
        case Case::never_popped: return feed(in, 2, 2);
        case Case::operand_per_row: feed(other, 1); return feed(in, 2);
        case Case::push_per_stick:
            for (uint32_t stick = 0; stick < 32; ++stick) {
                cb_reserve_back(in, 1);
                noc_async_read(page(0, stick * 64), get_write_ptr(in), 128);
                noc_async_read_barrier();
                cb_push_back(in, 1);  // push_per_stick
            }
            return;
        case Case::last_pass_short: return feed(in, 213);
        case Case::scaler_short: feed(other, 1); return feed(in, 8);
        case Case::compiled_out:
        case Case::two_consumers:
        case Case::pop_before_flush: return feed(in, 1);
        case Case::reserve_too_many: return feed(in, 1, 3);
        case Case::steps_of_three: return feed(in, 2, 3);
        case Case::ring_position: step(in, 1, 1); return step(in, 4, 4);
        case Case::waits_do_not_add:
        case Case::cumulative_waits: return feed(in, 4, 8);
        case Case::cycle: feed(in, 4); return feed(other, 4);
        case Case::push_unreserved: return step(in, 1, 2);
        case Case::unwritten_scaler: feed(in, 1); return step(other, 1, 1);
        case Case::five_and_seven:
            for (uint32_t i = 0; i < 6; ++i) {
                feed(in, 1, 5 + i % 2 * 2);
            }
            return;
        case Case::large_reserve: return step(in, 2, 1);
        case Case::constant_stays: return feed(kept, 1);
        case Case::many_pages: return feed(in, 70'000);
        case Case::write_flush_pop: return feed(in, 20);
        case Case::no_work: return;
        default:
            if (which >= Case::pop_unwaited && which <= Case::acquire_twice) {
                feed(other, 1);
                return feed(in, 1);
            }
            return which >= Case::dest_eight && which <= Case::scalar_to_column ? feed(in, 1) : transfer(which);
    }
}
