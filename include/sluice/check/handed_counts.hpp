// Checks that each `give_count` matches one `take_count`, inside the same loops and branches.
//
// The proof models a count from the data as one unknown that the kernels share, with a fresh value in each pass of the
// loops around it. That is sound only if each `take_count` gets what was given in the same pass.
#pragma once

#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// The next loop from `from` on that lies around `step`, or else `step`.
constexpr std::uint32_t next_loop_around(const Trace& trace, std::uint32_t from, std::uint32_t step) {
    while (from < step && trace.after(from) <= step) {
        from = trace.after(from);
    }
    return from;
}

constexpr bool in_same_loops(const Trace& trace, std::uint32_t first, std::uint32_t second) {
    std::uint32_t a = next_loop_around(trace, 0, first);
    std::uint32_t b = next_loop_around(trace, 0, second);
    while (a != first && b != second && trace.steps[a].count == trace.steps[b].count &&
           trace.expressions.are_same(trace.steps[a].passes.expression, trace.steps[b].passes.expression)) {
        a = next_loop_around(trace, a + 1, first);
        b = next_loop_around(trace, b + 1, second);
    }
    return a == first && b == second;
}

constexpr void check_handed_counts(Trace& trace) {
    for (std::uint32_t b = 0; b < trace.buffers.count && !trace.fault; ++b) {
        std::uint32_t places[2] = {max_steps, max_steps};  // of the push and of the pop
        for (std::uint32_t i = 0; trace.buffers.at[b].kind == Buffer::Kind::counts && i < trace.size && !trace.fault;
             ++i) {
            const Step& step = trace.steps[i];
            if (step.buffer != b || (step.verb != Verb::push && step.verb != Verb::pop)) {
                continue;
            }
            std::uint32_t& own = places[step.consumer ? 1 : 0];
            const std::uint32_t other = places[step.consumer ? 0 : 1];
            if (own != max_steps || (other != max_steps && !in_same_loops(trace, other, i))) {
                trace.fault = {Problem::counts_apart, {trace.party(i), trace.party(own != max_steps ? own : other)}};
            }
            own = i;
        }
    }
}

}  // namespace sluice::detail
