// The twin of channel_rounds.hpp, with each handshake written by hand as TT-NN's kernels have it. The define CASE names
// the function to run. Core 0 of the row is the hub, and every core knows the buffer's address from its own.
#include "api/dataflow/dataflow_api.h"

namespace cases {

constexpr uint32_t own = 0, got = 1, pages = PAGES, slots = SLOTS, bytes = pages * 2048, others = 3;

struct Core {
    uint32_t rounds = get_arg_val<uint32_t>(0);
    uint32_t place = get_arg_val<uint32_t>(1);
    uint32_t y = get_arg_val<uint32_t>(2);
    uint32_t ready = get_semaphore(0);
    uint32_t arrived = get_semaphore(1);

    static uint32_t x(uint32_t place) { return get_arg_val<uint32_t>(3 + place % 4); }
    static volatile tt_l1_ptr uint32_t* word(uint32_t address) {
        return reinterpret_cast<volatile tt_l1_ptr uint32_t*>(address);
    }
    uint64_t spokes() const { return get_noc_multicast_addr(x(1), y, x(3), y, 0); }
};

inline void make() {
    cb_reserve_back(own, pages);
    cb_push_back(own, pages);
}

inline void push_and_drop() {
    cb_push_back(got, pages * slots);
    cb_wait_front(got, pages * slots);
    cb_pop_front(got, pages * slots);
}

inline void take(uint32_t semaphore, uint32_t count) {
    noc_semaphore_wait(Core::word(semaphore), count);
    noc_semaphore_set(Core::word(semaphore), 0);
}

inline void multicast(const Core& core) {
    const uint64_t spokes = core.spokes();
    const uint64_t hub = get_noc_addr(Core::x(0), core.y, core.ready);
    if (core.place == 0) {
        noc_semaphore_set(Core::word(core.arrived), 1);
        for (uint32_t i = 0; i < core.rounds; ++i) {
            make();
            cb_wait_front(own, pages);
            take(core.ready, others);
            noc_async_write_multicast(get_read_ptr(own), spokes | get_write_ptr(got), bytes, others, true);
            noc_async_writes_flushed();
            noc_semaphore_set_multicast(core.arrived, spokes | core.arrived, others);
            cb_pop_front(own, pages);
        }
        return;
    }
    for (uint32_t i = 0; i < core.rounds; ++i) {
        cb_reserve_back(got, pages);
        noc_semaphore_set(Core::word(core.arrived), 0);
        noc_semaphore_inc(hub, 1);
        noc_semaphore_wait(Core::word(core.arrived), 1);
        push_and_drop();
    }
}

inline void link(const Core& core) {
    const uint64_t next = get_noc_addr(Core::x(core.place + 1), core.y, 0);
    const uint64_t before = get_noc_addr(Core::x(core.place + 3), core.y, core.ready);
    for (uint32_t i = 0; i < core.rounds; ++i) {
        make();
        cb_reserve_back(got, pages);
        noc_semaphore_inc(before, 1);
        cb_wait_front(own, pages);
        take(core.ready, 1);
        noc_async_write(get_read_ptr(own), next | get_write_ptr(got), bytes);
        noc_async_write_barrier();
        noc_semaphore_inc(next | core.arrived, 1);
        cb_pop_front(own, pages);
        take(core.arrived, 1);
        push_and_drop();
    }
}

inline void gather(const Core& core) {
    const uint64_t spokes = core.spokes();
    const uint64_t hub = get_noc_addr(Core::x(0), core.y, 0);
    if (core.place == 0) {
        noc_semaphore_set(Core::word(core.ready), 1);
        for (uint32_t i = 0; i < core.rounds; ++i) {
            cb_reserve_back(got, pages * slots);
            noc_semaphore_set_multicast(core.ready, spokes | core.ready, others);
            take(core.arrived, others);
            push_and_drop();
        }
        return;
    }
    for (uint32_t i = 0; i < core.rounds; ++i) {
        make();
        cb_wait_front(own, pages);
        take(core.ready, 1);
        noc_async_write(get_read_ptr(own), hub | (get_write_ptr(got) + (core.place - 1) * bytes), bytes);
        noc_async_write_barrier();
        noc_semaphore_inc(hub | core.arrived, 1);
        cb_pop_front(own, pages);
    }
}

}  // namespace cases

void kernel_main() {
    cases::CASE(cases::Core{});
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}
