// What can be wrong with a kernel, and where. check/report.hpp has the message and the fix for each.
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

/// Sorted by rule.
enum class Problem : std::uint8_t {
    none,
    cycle,
    waits_for_itself,
    never_freed,
    left_over,
    runs_short,
    over_capacity,
    unreserved,
    unwaited,
    ring_end,
    two_producers,
    two_consumers,
    stick_for_tile,
    wrong_page,
    wrong_dtype,
    needs_tiles,
    needs_row_major,
    needs_source_register,
    needs_fp32_dest,
    scaler_format,
    scaler_differs,
    broadcast_source,
    broadcast_per_tile,
    reused_tiles_popped,
    push_before_barrier,
    pop_before_flush,
    read_at_exit,
    dest_overflow,
    dest_taken,
    l1_budget,
    derived_count,
    unbounded_index,
    too_long,
    no_proof,
    not_constant,
};

constexpr Rule rule_of(Problem problem) {
    constexpr struct {
        Problem last;
        Rule rule;
    } runs[] = {{Problem::none, Rule::none},
                {Problem::never_freed, Rule::deadlock},
                {Problem::runs_short, Rule::imbalance},
                {Problem::over_capacity, Rule::over_capacity},
                {Problem::unreserved, Rule::push_without_reserve},
                {Problem::unwaited, Rule::use_without_wait},
                {Problem::ring_end, Rule::ring_end},
                {Problem::two_consumers, Rule::two_owners},
                {Problem::wrong_dtype, Rule::page_unit},
                {Problem::needs_fp32_dest, Rule::layout},
                {Problem::scaler_differs, Rule::scaler},
                {Problem::broadcast_source, Rule::broadcast},
                {Problem::reused_tiles_popped, Rule::policy},
                {Problem::read_at_exit, Rule::missing_barrier},
                {Problem::dest_taken, Rule::dest_overflow},
                {Problem::l1_budget, Rule::l1_budget}};
    for (const auto& run : runs) {
        if (problem <= run.last) {
            return run.rule;
        }
    }
    return Rule::undecidable;
}

}  // namespace sluice::detail
