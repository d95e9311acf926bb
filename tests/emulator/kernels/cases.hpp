// The cases of protocol.cpp and between_cores.cpp, which the tests share.
#pragma once

#include <cstdint>

namespace protocol {

enum Cb : std::uint32_t { in, other, kept, out = 16 };

// clang-format off
enum class Case : std::uint8_t {
    never_popped, operand_per_row, push_per_stick, last_pass_short, scaler_short, compiled_out, reserve_too_many,
    steps_of_three, ring_position, waits_do_not_add, two_consumers, cycle, push_before_barrier, pop_before_flush,
    read_at_exit, write_at_exit, dest_eight, dest_four, scalar_to_row, scalar_to_column, scaler_by_noc, scaler_by_stores,
    push_unreserved, pop_unwaited, pack_unreserved, no_start_up, no_init, other_init, still_tilizing, still_masking,
    vector_init_lost, stale_source, stale_packer, math_unacquired, pack_unwaited, acquire_twice, unwritten_scaler,
    read_by_32, read_by_16, write_by_8, past_tensor, past_l1, logical_core, no_such_cb, wild_pointer, unset_argument,
    failed_assert, lost_signal, multicast_count, bare_spin, polling_spin,
    five_and_seven, cumulative_waits, large_reserve, constant_stays, many_pages, no_work, write_flush_pop,
};
// clang-format on

}  // namespace protocol

// clang-format off
enum class Between : std::uint8_t {
    cleared_at_start, cleared_by_a_store, cleared_each_batch, two_set_one_flag, counted_past, own_copy_after_flush,
    source_overwritten, flag_overwritten, lone_multicast, empty_multicast, poll_of_a_semaphore, poll_of_a_plain_word,
    signal_to_another_core, signal_on_another_channel, either_signal_will_do, a_later_signal_will_do,
    receiver_not_ready, read_before_ready, load_before_barrier, through_dram, one_page_for_all, undone_read_state,
    undone_write_state, posted_write_ordinary_barrier, ordinary_write_posted_flush, id_left_set, poison_in_the_result,
    increment_in_flight, unanswered_increment, flag_in_flight,
};
// clang-format on
