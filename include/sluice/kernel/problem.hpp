// What can be wrong with a kernel, and where. check/messages.inc has the rule, the message and the fix for each.
#pragma once

#include <sluice/kernel/rules.hpp>

#include <cstdint>

namespace sluice::detail {

/// The place of a call. Each helper takes one as its last, defaulted parameter.
struct Site {
    const char* file;
    std::uint32_t line;

    // NOLINTNEXTLINE(google-explicit-constructor): `= {}` must call it at the caller's line
    constexpr Site(const char* in = __builtin_FILE(), std::uint32_t at = __builtin_LINE()) : file(in), line(at) {}
};

enum class Problem : std::uint8_t {
    none,
    cycle,
    waits_for_itself,
    never_freed,
    left_over,
    runs_short,
    counts_differ,
    over_capacity,
    undeclared,
    unreserved,
    not_scratch,
    unwaited,
    ring_end,
    two_producers,
    two_consumers,
    stick_for_tile,
    page_per_stick,
    wrong_page,
    wrong_width,
    wrong_dtype,
    needs_tiles,
    needs_row_major,
    tiled_tensor,
    needs_source_register,
    needs_fp32_dest,
    scaler_format,
    scaler_differs,
    scaler_missing,
    one_element,
    broadcast_source,
    broadcast_per_tile,
    reused_tiles_popped,
    matmul_streams,
    matmul_row_major,
    transpose_streams,
    push_before_barrier,
    pop_before_flush,
    read_at_exit,
    dest_overflow,
    dest_taken,
    l1_budget,
    run_time_decision,
    captures_reference,
    mutable_body,
    captures_handle,
    derived_count,
    unbounded_index,
    too_long,
    no_proof,
    not_constant,
};

}  // namespace sluice::detail
