// Splits a recorded loop, at concrete arguments, into stretches: runs of consecutive passes in which every inner loop
// has the same count. One pass then stands for its whole stretch, which lets the callers accelerate the loop. Interval
// analysis over the loop's index tells whether passes are alike, and a binary search finds where a stretch ends.
#pragma once

#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

constexpr std::uint32_t passes_of(const Trace& trace, const Step& loop, const Valuation& at) {
    return loop.passes.expression == 0
               ? loop.count
               : static_cast<std::uint32_t>(trace.expressions.evaluate(loop.passes.expression, at).low);
}

/// Whether `passes` passes of the loop at `head` are alike, from pass `first` on.
constexpr bool are_alike(const Trace& trace, std::uint32_t head, std::uint32_t first, std::uint32_t passes,
                         Valuation& at) {
    const Step& loop = trace.steps[head];
    at.index[loop.passes.depth] = {first, first + passes - 1};
    for (std::uint32_t i = head + 1; i < loop.other; ++i) {
        if (const Step& inner = trace.steps[i]; inner.verb == Verb::loop) {
            if (!trace.expressions.is_steady(inner.passes.expression, loop.passes.depth, at)) {
                return false;
            }
            at.index[inner.passes.depth] = {};
            i = (inner.passes.indices >> loop.passes.depth & 1U) == 0 ? inner.other : i;
        }
    }
    return true;
}

/// The length of the stretch that starts at pass `first`, at most `left`. It sets the loop's index in `at` to `first`.
/// It returns zero once the work budget in `at` is spent.
constexpr std::uint32_t begin_stretch(const Trace& trace, std::uint32_t head, std::uint32_t first, std::uint32_t left,
                                      Valuation& at) {
    const Passes& passes = trace.steps[head].passes;
    if (passes.index == 0) {
        return left;
    }
    if (at.work_left == 0 || --at.work_left == 0) {
        return 0;
    }
    std::uint32_t alike = 1;
    std::uint32_t most_alike = left;
    for (std::uint32_t tries = 0; alike < most_alike; ++tries) {  // A first or a last pass is the usual odd one.
        const std::uint32_t guess = tries == 0 ? 2 : (tries < 3 ? most_alike : most_alike - (most_alike - alike) / 2);
        if (are_alike(trace, head, first, guess, at)) {
            alike = guess;
        } else {
            most_alike = guess - 1;
        }
    }
    at.index[passes.depth] = {first, first};
    return alike;
}

/// Calls `visit(passes)` for each stretch of the loop at `head`, while that gives true.
template <class Visit>
constexpr void for_each_stretch(const Trace& trace, std::uint32_t head, Valuation& at, const Visit& visit) {
    const std::uint32_t count = passes_of(trace, trace.steps[head], at);
    for (std::uint32_t first = 0; first < count;) {
        const std::uint32_t passes = begin_stretch(trace, head, first, count - first, at);
        first = passes != 0 && visit(passes) ? first + passes : count;
    }
}

}  // namespace sluice::detail
