// Faults between four cores in a row, each beside its repaired twin. test_races.cpp finds lines by their comments.
// Run-time arguments: the case, whether it has its fault, an output of 64-byte pages, this core's role, the row's NoC
// y, and each role's NoC x. Role 0 leads. Each core ends by writing what it saw, which should be 5.
#include "cases.hpp"

struct Row {
    bool bad = get_arg_val<uint32_t>(1) != 0;
    InterleavedAddrGen<true> output{get_arg_val<uint32_t>(2), 64};
    uint32_t role = get_arg_val<uint32_t>(3);
    uint32_t y = get_arg_val<uint32_t>(4);
    uint32_t from = get_write_ptr(0);
    uint32_t to = from + 64;
    uint32_t count = get_semaphore(0);
    uint32_t flag = get_semaphore(1);
    float seen = 5;

    static uint32_t x(uint32_t of) { return get_arg_val<uint32_t>(5 + of); }
    static volatile uint32_t* word(uint32_t at) { return reinterpret_cast<volatile uint32_t*>(at); }
    static volatile float* value(uint32_t at) { return reinterpret_cast<volatile float*>(at); }
    uint64_t on(uint32_t of, uint32_t at) const { return get_noc_addr(x(of), y, at); }
    uint64_t only(uint32_t of, uint32_t at) const { return get_noc_multicast_addr(x(of), y, x(of), y, at); }
    uint64_t all(uint32_t at) const {
        return get_noc_multicast_addr(x(0) < x(3) ? x(0) : x(3), y, x(0) < x(3) ? x(3) : x(0), y, at);
    }
    void add(uint32_t of, uint32_t at) const {
        noc_semaphore_inc(on(of, at), 1);  // cleared_at_start cleared_by_a_store cleared_each_batch counted_past
        noc_async_atomic_barrier();
    }

    void run(Between which) {
        switch (which) {
            case Between::cleared_at_start:
            case Between::cleared_by_a_store:
                if (role != 0) {
                    return add(0, count);
                }
                if (bad && which == Between::cleared_at_start) {
                    noc_semaphore_set(word(count), 0);  // cleared_at_start
                } else if (bad) {
                    *word(count) = 0;  // cleared_by_a_store
                }
                return noc_semaphore_wait(word(count), 3);
            case Between::cleared_each_batch:
                for (uint32_t batch = 1; batch <= 4 && role == 1; ++batch) {
                    add(0, count);
                }
                for (uint32_t batch = 1; batch <= 4 && role == 0; ++batch) {
                    noc_semaphore_wait_min(word(count), bad ? 1 : batch);
                    bad ? noc_semaphore_set(word(count), 0) : void();  // cleared_each_batch
                }
                return;
            case Between::two_set_one_flag:
                if (role == 1 || role == 2) {
                    noc_semaphore_set(word(flag), 1);
                    bad ? noc_semaphore_set_multicast(flag, only(0, count), 1) : add(0, count);  // two_set_one_flag
                }
                for (uint32_t sender = 1; sender <= 2 && role == 0; ++sender) {
                    noc_semaphore_wait_min(word(count), bad ? 1 : sender);
                    bad ? noc_semaphore_set(word(count), 0) : void();
                }
                return;
            case Between::counted_past:
                if (role != 0) {
                    return add(0, count);
                }
                return bad ? noc_semaphore_wait(word(count), 2) : noc_semaphore_wait_min(word(count), 2);
            case Between::own_copy_after_flush:
                if (role == 0) {
                    noc_async_write_multicast_loopback_src(from, all(to), 64, 4);  // own_copy_after_flush
                    bad ? noc_async_writes_flushed() : noc_async_write_barrier();
                    noc_semaphore_set(word(flag), 1);
                    noc_semaphore_set_multicast_loopback_src(flag, all(flag), 4);
                } else {
                    noc_semaphore_wait(word(flag), 1);
                }
                seen = *value(to);  // own_copy_after_flush
                return;
            case Between::source_overwritten:
                if (role == 0) {
                    noc_async_write_multicast(from, all(to), 16, 3);  // source_overwritten
                    bad ? void() : noc_async_writes_flushed();
                    *value(from) = 9;  // source_overwritten
                    noc_semaphore_set(word(flag), 1);
                    return noc_semaphore_set_multicast(flag, all(flag), 3);
                }
                noc_semaphore_wait(word(flag), 1);
                seen = *value(to);
                return;
            case Between::flag_overwritten:
                if (role == 0) {
                    noc_semaphore_set(word(flag), 1);
                    noc_semaphore_set_multicast(flag, all(flag), 3);  // flag_overwritten
                    bad ? void() : noc_async_writes_flushed();
                    return noc_semaphore_set(word(flag), 0);  // flag_overwritten
                }
                return noc_semaphore_wait(word(flag), 1);
            case Between::lone_multicast:
            case Between::empty_multicast:
                if (!bad) {
                    noc_async_write(from, on(role, to), 16);
                } else if (which == Between::lone_multicast) {
                    noc_async_write_multicast_loopback_src(from, only(role, to), 16, 1);  // lone_multicast
                } else {
                    noc_async_write_multicast(from, only(role, to), 16, 0);  // empty_multicast
                }
                noc_async_write_barrier();
                seen = *value(to);
                return;
            case Between::poll_of_a_semaphore:
                while (role == 0 && *word(count) == 0) {  // poll_of_a_semaphore
                    bad ? void() : invalidate_l1_cache();
                }
                return role == 1 ? add(0, count) : void();
            case Between::poll_of_a_plain_word:
                if (role == 0) {
                    *word(from + 512) = 0;
                    add(1, count);
                    while (*word(from + 512) == 0) {  // poll_of_a_plain_word
                        bad ? void() : invalidate_l1_cache();
                    }
                    seen = *value(to);
                } else if (role == 1) {
                    noc_semaphore_wait(word(count), 1);
                    noc_async_write(from, on(0, to), 64);
                    noc_async_write(from, on(0, from + 512), 16);  // poll_of_a_plain_word
                }
                return;
            case Between::signal_to_another_core:
                // 1 writes to 0 and tells 2, which tells 0, which answers.
                if (role == 1) {
                    noc_async_write(from, on(0, to), 64);  // signal_to_another_core
                    bad ? noc_async_writes_flushed() : noc_async_write_barrier();
                    add(2, count);
                    noc_semaphore_wait(word(count), 1);
                } else if (role != 3) {
                    noc_semaphore_wait(word(count), 1);
                    seen = role == 0 ? *value(to) : 5;  // signal_to_another_core
                    add(role == 0 ? 1 : 0, count);
                }
                return;
            case Between::signal_on_another_channel:
                if (role == 1) {
                    noc_async_write(from, on(0, to), 64, noc_index, bad ? 2 : 1);  // signal_on_another_channel
                    add(0, count);
                } else if (role == 0) {
                    noc_semaphore_wait(word(count), 1);
                    seen = *value(to);  // signal_on_another_channel
                }
                return;
            case Between::either_signal_will_do:
            case Between::a_later_signal_will_do:
                // In the second, 2 sends only after a round trip, and so after the wait has passed.
                if (role == 0) {
                    noc_semaphore_wait_min(word(count), bad ? 1 : 2);  // either_signal_will_do a_later_signal_will_do
                    seen = *value(to);                                 // either_signal_will_do a_later_signal_will_do
                } else if (role == 1) {
                    noc_async_write(from, on(0, to), 64);
                    add(0, count);
                } else if (which == Between::either_signal_will_do) {
                    role == 2 ? add(0, count) : void();
                } else {
                    role == 2 ? add(3, count) : void();
                    noc_semaphore_wait(word(count), 1);
                    add(role == 2 ? 0 : 2, count);
                }
                return;
            case Between::receiver_not_ready:
                if (role == 0) {
                    bad ? void() : noc_semaphore_wait(word(count), 3);
                    noc_async_write_multicast(from, all(to), 64, 3);  // receiver_not_ready
                    return noc_async_write_barrier();
                }
                __builtin_memset(reinterpret_cast<void*>(to), 0, 16 * role);  // receiver_not_ready
                return add(0, count);
            case Between::read_before_ready:
                if (role == 0) {
                    bad ? void() : noc_semaphore_wait(word(count), 1);
                    noc_async_read(on(1, from), to, 64);  // read_before_ready
                    noc_async_read_barrier();
                    seen = *value(to);
                }
                return role == 1 ? add(0, count) : void();
            case Between::load_before_barrier:
                noc_async_read(on(role, from), to, 64);  // load_before_barrier
                bad ? void() : noc_async_read_barrier();
                seen = *value(to);  // load_before_barrier
                return noc_async_read_barrier();
            case Between::through_dram:
                if (role == 1) {
                    noc_async_write(from, output.get_noc_addr(4), 64);  // through_dram
                    bad ? noc_async_writes_flushed() : noc_async_write_barrier();
                    add(0, count);
                } else if (role == 0) {
                    noc_semaphore_wait(word(count), 1);
                    noc_async_read(output.get_noc_addr(4), to, 64);  // through_dram
                    noc_async_read_barrier();
                    seen = *value(to);
                }
                return;
            case Between::one_page_for_all:
                return noc_async_write(from, output.get_noc_addr(bad ? 4 : 4 + role), 64);  // one_page_for_all
            case Between::undone_read_state:
                noc_async_read_one_packet_set_state(on(role, from), 64);  // undone_read_state
                noc_async_read(on(bad ? 3 - role : role, from + 1024), from + 2048, 64);
                noc_async_read_one_packet_with_state(from, to);  // undone_read_state
                noc_async_read_barrier();
                seen = *value(to);
                return;
            case Between::undone_write_state:
                noc_async_write_one_packet_set_state(on(role, to), 64);  // undone_write_state
                noc_async_write(from, on(role, from + 2048), bad ? 32 : 64);
                noc_async_write_one_packet_with_state(from, to);  // undone_write_state
                return;
            case Between::posted_write_ordinary_barrier:
                noc_async_write_one_packet<true, true>(from, on(role, to), 64);  // posted_write_ordinary_barrier
                return bad ? noc_async_write_barrier() : noc_async_posted_writes_flushed();
            case Between::ordinary_write_posted_flush:
                noc_async_write(from, on(role, to), 64);  // ordinary_write_posted_flush
                bad ? noc_async_posted_writes_flushed() : noc_async_writes_flushed();
                *value(from) = 9;  // ordinary_write_posted_flush
                return;
            case Between::id_left_set:
                noc_async_write_set_trid(3);  // id_left_set
                return bad ? void() : noc_async_write_set_trid(0);
            case Between::poison_in_the_result:
                seen = *value(bad ? to : from);  // poison_in_the_result
                return;
            default: return;
        }
    }

    void end(Between which) const {
        if (which == Between::increment_in_flight && role != 0) {
            noc_semaphore_inc(on(0, count), 1);  // increment_in_flight
            bad ? noc_async_write_barrier() : noc_async_atomic_barrier();
        } else if (which == Between::unanswered_increment && role != 0) {
            noc_semaphore_inc(on(0, count), 1);  // unanswered_increment
            bad ? void() : noc_semaphore_wait(word(flag), 1);
        } else if (which == Between::increment_in_flight || which == Between::unanswered_increment) {
            noc_semaphore_wait(word(count), 3);
            noc_semaphore_set(word(flag), 1);
            noc_semaphore_set_multicast(flag, all(flag), 3);
            noc_async_write_barrier();
        } else if (which == Between::flag_in_flight && role == 1) {
            noc_semaphore_set_remote(flag, on(0, count));  // flag_in_flight
            bad ? noc_async_atomic_barrier() : noc_async_write_barrier();
        }
    }
};

void kernel_main() {
    const auto which = static_cast<Between>(get_arg_val<uint32_t>(0));
    Row row;
    for (uint32_t at = 0; at < 64; at += 4) {
        *Row::value(row.from + at) = 5;  // read_before_ready
    }
    row.run(which);
    for (uint32_t at = 256; at < 320; at += 4) {
        *Row::value(row.from + at) = row.seen;
    }
    // The write takes a channel of its own, so that it carries no earlier one along.
    noc_async_write(row.from + 256, row.output.get_noc_addr(row.role), 64, noc_index, 3);
    noc_async_write_barrier();
    row.end(which);
}
