// Runs the kernels against the real capacities, to see whether all of them end.
//
// Each buffer has one producer and one consumer, and every call blocks, so one schedule that ends shows that all do.
// That leaves this run free to pick its schedule, and to take any stretch that it has run again as often as the counts
// and the fill levels allow. So a loop costs the same however long it is.
#pragma once

#include <sluice/check/demand.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

class Flow {
public:
    enum class Outcome : std::uint8_t { ended, stuck, gave_up };

    /// With `counts` the run is exact. Without, it passes loops over a run-time count only by induction: the kernels
    /// at such a loop make one pass together, and must leave every buffer as full as they found it.
    constexpr Flow(const Trace& trace, const Counts* counts, std::uint32_t& rounds_left)
        : trace_(trace), counts_(counts), rounds_left_(rounds_left) {
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            now_.at[k].step = trace.starts[k];
            stops_[k] = trace.stops[k];
        }
    }

    constexpr Outcome run() {
        for (; rounds_left_ != 0; --rounds_left_) {
            begin_round();
            bool moved = false;
            for (std::uint32_t k = 0; k < kernel_count; ++k) {
                moved = advance(k) || moved;
            }
            bool ended = true;
            for (std::uint32_t k = 0; k < kernel_count; ++k) {
                ended = ended && has_ended(k);
            }
            if (!moved && !ended && counts_ == nullptr) {
                moved = pass_some_loop();
            }
            end_round(!ended && moved);
            if (ended || !moved) {
                return ended ? Outcome::ended : Outcome::stuck;
            }
        }
        return Outcome::gave_up;
    }

    /// Whether the kernels end, and leave pages only in constants.
    constexpr bool ends_clean() {
        bool clean = run() == Outcome::ended;
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            clean = clean && (now_.fill[b] == 0 || trace_.buffers.at[b].is_constant);
        }
        return clean;
    }

    constexpr bool has_ended(std::uint32_t kernel) const { return now_.at[kernel].step == stops_[kernel]; }
    constexpr std::uint32_t step_of(std::uint32_t kernel) const { return now_.at[kernel].step; }
    constexpr std::int64_t fill(std::uint32_t buffer) const { return now_.fill[buffer]; }

private:
    static constexpr std::uint32_t remembered = 64;
    static constexpr std::int64_t ample = 0x7fffffff;

    struct Place {
        std::uint32_t step;
        std::uint32_t depth;
        std::uint32_t left[max_depth];  ///< Passes to go in each open loop, with the present one.
        std::uint32_t shallowest;       ///< The least depth in this round.
    };

    /// How much emptier, and how much fuller, each buffer could have been without blocking a step.
    struct Slack {
        std::int64_t filled[max_buffers];
        std::int64_t free[max_buffers];
    };

    /// The state after a round, in which each kernel ran until it blocked.
    struct Round {
        Place at[kernel_count];
        std::int64_t fill[max_buffers];
        Slack slack;
    };

    constexpr void begin_round() {
        for (Place& place : now_.at) {
            place.shallowest = place.depth;
        }
        clear(now_.slack);
    }

    constexpr void end_round(bool goes_on) {
        for (std::uint32_t back = 1; goes_on && back <= least(rounds_, remembered); ++back) {
            const Round& then = past_[(rounds_ - back) % remembered];
            std::uint32_t alike = 0;
            while (alike < kernel_count && then.at[alike].step == now_.at[alike].step) {
                ++alike;
            }
            if (alike == kernel_count && run_again(back)) {
                break;
            }
        }
        if (rounds_ == 0) {
            clear(overall_);
        }
        merge(overall_, now_.slack);
        if (goes_on) {
            past_[rounds_++ % remembered] = now_;
        }
    }

    constexpr void clear(Slack& slack) const {
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            slack.filled[b] = slack.free[b] = ample;
        }
    }

    constexpr void merge(Slack& into, const Slack& other) const {
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            into.filled[b] = other.filled[b] < into.filled[b] ? other.filled[b] : into.filled[b];
            into.free[b] = other.free[b] < into.free[b] ? other.free[b] : into.free[b];
        }
    }

    /// How many times in a row `buffer` can meet `asked`, up to `limit`.
    constexpr std::int64_t can_meet(std::uint32_t buffer, const Demand& asked, std::int64_t limit) const {
        const std::int64_t filled = now_.fill[buffer] - asked.filled;
        const std::int64_t free = trace_.buffers.at[buffer].pages - now_.fill[buffer] - asked.free;
        if (filled < 0 || free < 0) {
            return 0;
        }
        return asked.change == 0 ? limit
                                 : least(limit, 1 + (asked.change < 0 ? filled / -asked.change : free / asked.change));
    }

    constexpr void meet(std::uint32_t buffer, const Demand& asked) {
        std::int64_t& fill = now_.fill[buffer];
        now_.slack.filled[buffer] = least(now_.slack.filled[buffer], fill - asked.filled);
        now_.slack.free[buffer] = least(now_.slack.free[buffer], trace_.buffers.at[buffer].pages - fill - asked.free);
        fill += asked.change;
    }

    /// Runs a kernel until it blocks, and says whether it moved.
    constexpr bool advance(std::uint32_t kernel) {
        Place& at = now_.at[kernel];
        bool moved = false;
        while (at.step != stops_[kernel]) {
            const Step& step = trace_.steps[at.step];
            if (step.verb == Verb::end) {
                --at.left[at.depth - 1];
                next_pass(at, step.other);
            } else if (step.flows == 0) {
                at.step = (step.verb == Verb::loop ? step.other : at.step) + 1;
            } else if (step.verb == Verb::loop) {
                if (step.symbol != 0 && counts_ == nullptr) {
                    break;
                }
                at.left[at.depth++] = step.symbol == 0 ? step.count : counts_->of[step.symbol - 1];
                next_pass(at, at.step);
            } else {
                const Demand asked = demand(trace_, at.step, at.step + 1, step.flows, Side::both, no_counts_);
                if (can_meet(step.buffer, asked, 1) == 0) {
                    break;
                }
                meet(step.buffer, asked);
                ++at.step;
            }
            moved = true;
        }
        return moved;
    }

    /// Makes at once all the passes of a loop that would not block, and steps into the next, or out of the loop.
    constexpr void next_pass(Place& at, std::uint32_t head) {
        const Step& loop = trace_.steps[head];
        std::uint32_t& left = at.left[at.depth - 1];
        std::int64_t count = loop.has_symbol && counts_ == nullptr ? 0 : left;
        Demand asked[max_buffers] = {};
        for (BufferSet rest = loop.flows; rest != 0 && count != 0;) {
            const std::uint32_t b = take_buffer(rest);
            asked[b] =
                demand(trace_, head + 1, loop.other, only(b), Side::both, counts_ == nullptr ? no_counts_ : *counts_);
            count = can_meet(b, asked[b], count);
        }
        for (BufferSet rest = loop.flows; rest != 0 && count != 0;) {
            const std::uint32_t b = take_buffer(rest);
            meet(b, times(asked[b], count));
        }
        left -= static_cast<std::uint32_t>(count);
        at.step = (left == 0 ? loop.other : head) + 1;
        if (left == 0) {
            at.shallowest = least(at.shallowest, --at.depth);
        }
    }

    static constexpr std::uint32_t take_buffer(BufferSet& buffers) {
        const std::uint32_t buffer = first_in(buffers);
        buffers &= buffers - 1;
        return buffer;
    }

    /// The kernels stand where they stood `back` rounds ago. If each has only made passes of one loop since, this
    /// runs those rounds again as often as it can.
    constexpr bool run_again(std::uint32_t back) {
        const Round& then = past_[(rounds_ - back) % remembered];
        std::uint32_t depths[kernel_count] = {};
        std::uint32_t strides[kernel_count] = {};
        std::int64_t count = -1;
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            const Place& at = now_.at[k];
            depths[k] = at.shallowest;
            for (std::uint32_t i = 1; i < back; ++i) {
                depths[k] = least(depths[k], past_[(rounds_ - i) % remembered].at[k].shallowest);
            }
            for (std::uint32_t inner = depths[k]; inner < at.depth; ++inner) {
                if (at.left[inner] != then.at[k].left[inner]) {
                    return false;
                }
            }
            strides[k] = depths[k] == 0 ? 0 : then.at[k].left[depths[k] - 1] - at.left[depths[k] - 1];
            if (strides[k] != 0) {
                const std::int64_t possible = (at.left[depths[k] - 1] - 1) / strides[k];
                count = count < 0 ? possible : least(count, possible);
            }
        }
        if (count <= 0) {
            return false;
        }
        Slack slack = now_.slack;
        for (std::uint32_t i = 1; i < back; ++i) {
            merge(slack, past_[(rounds_ - i) % remembered].slack);
        }
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            const std::int64_t change = now_.fill[b] - then.fill[b];
            count = change == 0 ? count : least(count, change < 0 ? slack.filled[b] / -change : slack.free[b] / change);
        }
        if (count == 0) {
            return false;
        }
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            const std::int64_t drift = count * (now_.fill[b] - then.fill[b]);
            now_.fill[b] += drift;
            now_.slack.filled[b] = slack.filled[b] + least<std::int64_t>(drift, 0);
            now_.slack.free[b] = slack.free[b] - most<std::int64_t>(drift, 0);
        }
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            now_.at[k].shallowest = depths[k];
            if (strides[k] != 0) {
                now_.at[k].left[depths[k] - 1] -= static_cast<std::uint32_t>(count) * strides[k];
            }
        }
        return true;
    }

    /// Tries each group of kernels that stand at loops over one run-time count, before any part of it.
    constexpr bool pass_some_loop() {
        for (unsigned group = (1U << kernel_count) - 1; group != 0; --group) {
            std::uint32_t symbol = 0;
            bool alike = true;
            for (std::uint32_t k = 0; k < kernel_count; ++k) {
                if ((group >> k & 1U) != 0) {
                    const std::uint32_t own = has_ended(k) ? 0 : trace_.steps[step_of(k)].symbol;
                    alike = alike && own != 0 && (symbol == 0 || symbol == own);
                    symbol = own;
                }
            }
            if (alike && pass_loop(group)) {
                return true;
            }
        }
        return false;
    }

    constexpr bool pass_loop(unsigned group) {
        Flow pass(trace_, nullptr, rounds_left_);
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            const bool joins = (group >> k & 1U) != 0;
            pass.now_.at[k].step = joins ? step_of(k) + 1 : 0;
            pass.stops_[k] = joins ? trace_.steps[step_of(k)].other : 0;
        }
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            pass.now_.fill[b] = now_.fill[b];
        }
        bool recurs = pass.run() == Outcome::ended;
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            recurs = recurs && pass.now_.fill[b] == now_.fill[b];
        }
        if (recurs) {
            merge(now_.slack, pass.overall_);
            for (std::uint32_t k = 0; k < kernel_count; ++k) {
                now_.at[k].step = (group >> k & 1U) != 0 ? pass.stops_[k] + 1 : step_of(k);
            }
        }
        return recurs;
    }

    const Trace& trace_;
    const Counts* counts_;
    std::uint32_t& rounds_left_;
    Counts no_counts_ = {};
    std::uint32_t stops_[kernel_count] = {};
    Round now_ = {};
    Slack overall_ = {};
    std::uint32_t rounds_ = 0;
    Round past_[remembered] = {};
};

}  // namespace sluice::detail
