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
    no_reader,
    no_compute,
    no_writer,
    over_capacity,
    undeclared,
    too_many_pages,
    unreserved,
    not_scratch,
    scratch_flows,
    unwaited,
    ring_end,
    wraps_on_shard,
    two_producers,
    two_consumers,
    swapped,
    stick_for_tile,
    page_per_stick,
    wrong_page,
    wrong_width,
    block_width,
    inside_block,
    wrong_dtype,
    needs_tiles,
    needs_row_major,
    tiled_tensor,
    needs_source_register,
    needs_fp32_dest,
    integer_arithmetic,
    integer_function,
    integer_conversion,
    narrow_integers,
    blocks_in_rows,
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
    shared_operand,
    push_before_barrier,
    pop_before_flush,
    read_at_exit,
    dest_overflow,
    dest_taken,
    unloaded,
    empty_reduce,
    wrong_init,
    stale_format,
    wrapped_count,
    wrong_edge,
    empty_map,
    l1_budget,
    computes_elsewhere,
    moves_in_compute,
    not_static,
    wrong_signature,
    wrong_config,
    input_policy,
    output_policy,
    no_parameter,
    run_time_decision,
    address_decides,
    typed_index,
    captures_reference,
    mutable_body,
    captures_handle,
    derived_count,
    unbounded_index,
    too_long,
    no_proof,
    not_constant,
    kernel_not_constant,
    buffers_not_constant,
    accessor_outside,
};

}  // namespace sluice::detail
