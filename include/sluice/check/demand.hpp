// What a stretch of one kernel asks of one buffer, if no other kernel moves meanwhile.
#pragma once

#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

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

constexpr Demand demand(const Trace& trace, std::uint32_t from, std::uint32_t to, BufferSet buffer, Side side,
                        const Counts& counts) {
    Demand all{0, 0, 0};
    for (std::uint32_t i = from; i < to; ++i) {
        const Step& step = trace.steps[i];
        if ((step.flows & buffer) != 0 &&
            (side == Side::both || step.verb == Verb::loop || step.consumer == (side == Side::consumer))) {
            const std::int64_t count = step.verb == Verb::loop ? trace.passes(step, counts) : step.count;
            Demand next{0, 0, 0};
            switch (step.verb) {
                case Verb::reserve: next.free = count; break;
                case Verb::push: next = {count, 0, count}; break;
                case Verb::wait: next.filled = count; break;
                case Verb::pop: next = {-count, count, 0}; break;
                default:
                    next = count == 0 ? next : times(demand(trace, i + 1, step.other, buffer, side, counts), count);
            }
            all = {all.change + next.change, most(all.filled, next.filled - all.change),
                   most(all.free, next.free + all.change)};
        }
        if (step.verb == Verb::loop) {
            i = step.other;
        }
    }
    return all;
}

/// All that one end of a buffer does.
constexpr Demand total(const Trace& trace, std::uint32_t buffer, bool consumer, const Counts& counts) {
    const std::uint32_t owner = trace.owners[buffer][consumer ? 1 : 0];
    return owner == 0 ? Demand{0, 0, 0}
                      : demand(trace, trace.starts[owner - 1], trace.stops[owner - 1], only(buffer),
                               consumer ? Side::consumer : Side::producer, counts);
}

}  // namespace sluice::detail
