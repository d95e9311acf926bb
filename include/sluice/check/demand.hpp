// Summaries of steps and loops, for loop acceleration. A summary says what a stretch of one kernel needs of one buffer
// in order to run without blocking, and how it changes the fill level, if no other kernel moves meanwhile.
#pragma once

#include <sluice/check/stretch.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// One summary: a net effect, and a precondition. Summaries compose in sequence, and in closed form over a loop.
struct Demand {
    std::int64_t change;  ///< Pushes less pops.
    std::int64_t filled;  ///< It blocks unless it finds this many pages in the buffer,
    std::int64_t free;    ///< and this many free.
};

/// `count` times `pass`, where `count` is at least 1.
constexpr Demand times(const Demand& pass, std::int64_t count) {
    const std::int64_t drift = (count - 1) * pass.change;
    return {pass.change + drift, pass.filled - least<std::int64_t>(drift, 0), pass.free + most<std::int64_t>(drift, 0)};
}

/// Which ends of a buffer to look at. It matters where one kernel has both.
enum class Side : std::uint8_t { producer, consumer, both };

/// The demand of a step that is no loop.
constexpr Demand demand_of(const Step& step) {
    const std::int64_t count = step.count;
    switch (step.verb) {
        case Verb::reserve: return {0, 0, count};
        case Verb::push: return {count, 0, count};
        case Verb::wait: return {0, count, 0};
        case Verb::pop: return {-count, count, 0};
        default: return {0, 0, 0};
    }
}

/// The summary of the steps from `from` up to `to`, at concrete arguments. If it is too large to count, this empties
/// the work budget in `at`, which marks the result as invalid.
constexpr Demand demand(const Trace& trace, std::uint32_t from, std::uint32_t to, BufferSet buffer, Side side,
                        Valuation& at) {
    constexpr std::int64_t too_large = std::int64_t{1} << 60U;
    Demand all{0, 0, 0};
    const auto add = [&all, &at](const Demand& next, std::uint32_t count) {
        if (next.filled + next.free >= too_large / count || all.filled + all.free >= too_large) {
            at.work_left = 0;
            return false;
        }
        const Demand more = count == 1 ? next : times(next, count);
        all = {all.change + more.change, most(all.filled, more.filled - all.change),
               most(all.free, more.free + all.change)};
        return true;
    };
    for (std::uint32_t i = from; i < to; ++i) {
        const Step& step = trace.steps[i];
        if (step.verb == Verb::loop) {
            if ((step.flows & buffer) != 0) {
                for_each_stretch(trace, i, at, [&](std::uint32_t passes) {
                    return add(demand(trace, i + 1, step.other, buffer, side, at), passes);
                });
            }
            i = step.other;
        } else if ((step.flows & buffer) != 0 && (side == Side::both || step.consumer == (side == Side::consumer))) {
            add(demand_of(step), 1);
        }
    }
    return all;
}

/// All that one end of a buffer does.
constexpr Demand total(const Trace& trace, std::uint32_t buffer, bool consumer, Valuation& at) {
    const std::uint32_t owner = trace.owners[buffer][consumer ? 1 : 0];
    return owner == 0 ? Demand{0, 0, 0}
                      : demand(trace, trace.starts[owner - 1], trace.stops[owner - 1], only(buffer),
                               consumer ? Side::consumer : Side::producer, at);
}

}  // namespace sluice::detail
