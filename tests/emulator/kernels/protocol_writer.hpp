// The writer's part in protocol.cpp.
#pragma once

#include "cases.hpp"

using namespace protocol;

inline void run(Case which) {
    const InterleavedAddrGen<true> tensor{get_arg_val<uint32_t>(1), 2048};
    switch (which) {
        case Case::two_consumers: return cb_wait_front(in, 1);  // two_consumers
        case Case::pop_before_flush:
            cb_wait_front(in, 1);
            noc_async_write_page(0, tensor, get_read_ptr(in));
            return cb_pop_front(in, 1);  // pop_before_flush
        case Case::write_flush_pop:
            for (uint32_t i = 0; i < 20; ++i) {
                cb_wait_front(in, 1);
                noc_async_write_page(32 + i, tensor, get_read_ptr(in));
                noc_async_writes_flushed();
                cb_pop_front(in, 1);
            }
            return noc_async_write_barrier();
        default: return;
    }
}
