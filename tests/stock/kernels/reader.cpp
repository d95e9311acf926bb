// Reads tiles, and goes wrong in the way that its first argument names. test_faults.py finds lines by their comments.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    enum : uint32_t {
        none,
        one_short,
        no_barrier,
        too_many,
        misaligned,
        miscounted,
        no_signal,
        wild,
        asserts,
        oddities,
        register_read,
        undone_state,
        id_left_set,
        lost_signal,
        early_load,
        stale_poll
    };
    const uint32_t fault = get_arg_val<uint32_t>(0);
    const uint32_t tiles = get_common_arg_val<uint32_t>(0);
    const auto input = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(1), 2048);
    const uint32_t semaphore = get_semaphore(0);
    if (fault == too_many) {
        cb_reserve_back(0, 3);  // too_many
    } else if (fault == miscounted) {
        noc_semaphore_set_multicast(semaphore,
                                    get_noc_multicast_addr(my_x[0] + 1, my_y[0], my_x[0] + 2, my_y[0], semaphore), 3);
        noc_async_write_barrier();  // miscounted
    } else if (fault == no_signal) {
        noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(semaphore), 1);  // no_signal
    } else if (fault == wild || fault == register_read) {
        cb_reserve_back(0, 1);  // wild register_read
        *reinterpret_cast<volatile uint32_t*>(fault == wild ? 0x300000 : 0xffb12000);
    } else if (fault == undone_state) {
        noc_async_read_one_packet_set_state(input.get_noc_addr(0), 64);
        noc_async_read(input.get_noc_addr(1), get_write_ptr(0), 64);
        noc_async_read_one_packet_with_state(input.get_noc_addr(0), get_write_ptr(0) + 64);  // undone_state
    } else if (fault == id_left_set) {
        noc_async_write_set_trid(3);  // id_left_set
    } else if (fault == lost_signal) {
        noc_semaphore_inc(get_noc_addr(semaphore), 1);
        noc_async_atomic_barrier();
        noc_semaphore_set(reinterpret_cast<volatile uint32_t*>(semaphore), 0);  // lost_signal
        noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(semaphore), 1);
    } else if (fault == early_load) {
        noc_async_read(input.get_noc_addr(0), get_write_ptr(0), 64);
        *reinterpret_cast<volatile uint32_t*>(get_write_ptr(0) % 0x200000);  // early_load
        noc_async_read_barrier();
    } else if (fault == stale_poll) {
        noc_semaphore_inc(get_noc_addr(semaphore), 1);
        while (*reinterpret_cast<volatile uint32_t*>(semaphore) == 0) {  // stale_poll
        }
    } else if (fault == oddities) {
        // The chip divides by zero, and takes any address in L1 for a pointer.
        const uint32_t zero = get_arg_val<uint32_t>(2);
        auto* bare = reinterpret_cast<volatile uint32_t*>(0x100000 + zero);
        bare[0] = tiles / zero;
        bare[1] = tiles % zero;
        bare[1] += 1;
        memcpy(reinterpret_cast<void*>(get_write_ptr(0)), const_cast<uint32_t*>(bare), 8 + zero);
        const auto* copy = reinterpret_cast<volatile uint32_t*>(get_write_ptr(0));
        ASSERT(copy[0] == ~0U && copy[1] == tiles + 1);
    }
    ASSERT(fault != asserts);  // asserts
    for (uint32_t tile = fault == one_short ? 1 : 0; tile < tiles; ++tile) {
        cb_reserve_back(0, 1);
        const uint32_t shift = fault == misaligned ? 4 : 0;
        noc_async_read(input.get_noc_addr(tile), get_write_ptr(0) + shift, 2048 - shift);  // misaligned
        if (fault != no_barrier) {
            noc_async_read_barrier();
        }
        cb_push_back(0, 1);  // no_barrier
    }
    noc_async_read_barrier();
}
