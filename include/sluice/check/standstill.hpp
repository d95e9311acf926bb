// The heuristics that guide the induction. When no kernel of a symbolic run can move, they pick the kernel to advance,
// the condition to split cases on, and how many passes of one kernel's loop go with one pass of another's.
//
// In such a run, a frame's `more` is the symbol of the polynomial for its loop's remaining passes. A level's `tag` is
// the symbol of the non-constant part of the buffer's fill level.
#pragma once

#include <sluice/check/counts/algebra.hpp>
#include <sluice/check/counts/settle.hpp>
#include <sluice/check/one_core.hpp>

#include <cstdint>

namespace sluice::detail {

/// The base of `Induction`, with its queries on a stuck run.
class Standstill : public OneCore {
protected:
    constexpr Standstill(const Trace& trace, Algebra& algebra, std::uint32_t& rounds_left)
        : OneCore(trace, rounds_left), algebra_(algebra) {}

    constexpr const Polynomial& rest_of(const Frame& frame) const { return algebra_[static_cast<Symbol>(frame.more)]; }
    constexpr Polynomial fill_of(const Level& level) const {
        return algebra_[static_cast<Symbol>(level.tag)] + level.fill;
    }
    template <class Run>
    static constexpr bool stands(const Run& run, std::uint32_t kernel) {
        return !run.has_ended(kernel) && run.step_of(kernel).verb == Verb::end;
    }
    template <class Run>
    static constexpr Frame& frame_of(Run& run, std::uint32_t kernel) {
        return run.now.at[kernel].frames[run.now.at[kernel].depth - 1];
    }
    template <class Run>
    constexpr const Step& loop_of(const Run& run, std::uint32_t kernel) const {
        return trace_.steps[run.step_of(kernel).other];
    }

    /// The kernel on which the others wait. It stands at a loop, or else is blocked for all that is known.
    template <class Run>
    constexpr std::uint32_t next_to_move(Run& run) const {
        std::uint32_t needed = no_kernel;
        std::uint32_t shortest = no_kernel;
        std::int64_t fewest = Algebra::vast + 1;
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            if (stands(run, k)) {
                const std::int64_t passes = algebra_.highest(rest_of(frame_of(run, k)));
                shortest = passes < fewest ? k : shortest;
                fewest = least(fewest, passes);
            } else if (!run.has_ended(k)) {
                needed = k;
                for (std::uint32_t hop = 0; hop < kernel_count && !stands(run, needed); ++hop) {
                    const std::uint32_t other = other_end(trace_, run, needed);
                    needed = other == no_kernel ? needed : other;
                }
                if (!stands(run, needed)) {
                    return needed;
                }
            }
        }
        return needed == no_kernel || fewest == 1 ? shortest : needed;
    }

    /// A polynomial whose sign would let the run go on, or zero.
    template <class Run>
    constexpr Polynomial open_condition(Run& run) const {
        const std::uint32_t kernel = next_to_move(run);
        if (!stands(run, kernel)) {
            const Step& step = run.step_of(kernel);
            const Polynomial fill = settled(algebra_, fill_of(run.now.levels[step.buffer]));
            const Polynomial sign = deciding_sign(algebra_, fill);
            return sign.size != 0
                       ? sign
                       : if_open(step.consumer ? fill - step.count : -fill + (capacity(step.buffer) - step.count));
        }
        for (std::uint32_t i = 0; i < kernel_count; ++i) {
            const std::uint32_t k = (kernel + i) % kernel_count;
            const Polynomial sign = stands(run, k) ? deciding_sign(algebra_, rest_of(frame_of(run, k))) : Polynomial{};
            if (sign.size != 0) {
                return sign;
            }
        }
        return if_open(rest_of(frame_of(run, kernel)) - 1);
    }

    constexpr Polynomial if_open(const Polynomial& p) const { return algebra_.is_open(p) ? p : Polynomial{}; }

    /// Lets a loop over `n` go with loops over `n / 8` and `n % 8`.
    template <class Run>
    constexpr void match_quotients(Run& run) {
        for (std::uint32_t pair = 0; algebra_.has_quotient() && pair < kernel_count * kernel_count; ++pair) {
            const std::uint32_t a = pair / kernel_count;
            const std::uint32_t b = pair % kernel_count;
            if (a != b && stands(run, a) && stands(run, b) && loop_of(run, a).passes.index == 0) {
                Frame& frame = frame_of(run, a);
                frame.more = algebra_.keep(in_quotients_of(algebra_, rest_of(frame), rest_of(frame_of(run, b))));
            }
        }
    }

    /// How many passes a kernel can make for each of `times`, or zero. It is at most `limit` if that is not zero.
    constexpr Polynomial share_of(const Polynomial& rest, const Polynomial& times, std::int64_t limit) const {
        if (rest == times) {
            return Polynomial::of(1);
        }
        Polynomial share = times_in(rest, times);
        if (share.size == 0 && algebra_.highest(times) > 1) {  // It may still be known to have enough.
            const Atom& unit = algebra_.atom(times.leading().atoms);
            share = unit.op == Operator::quotient ? algebra_[unit.operands[1]] : Polynomial::of(1);
        }
        share = limit != 0 && share.size != 0 ? Polynomial::of(limit) : share;
        const bool fits =
            share.size != 0 && algebra_.holds(share) && algebra_.holds(simplest(algebra_, rest - share * times));
        return fits ? share : Polynomial{};
    }

    /// If `times` can be large, a buffer that one of the group pushes or pops needs its other end in the group too.
    template <class Run>
    constexpr bool may_balance(const Run& run, const Polynomial& times, unsigned group) const {
        const std::int64_t most_times = algebra_.highest(times);
        for (std::uint32_t k = 0; k < kernel_count && group + 1 != 1U << kernel_count; ++k) {
            const std::uint32_t end = (group >> k & 1U) != 0 ? run.now.at[k].step : 0;
            for (std::uint32_t i = end == 0 ? 0 : trace_.steps[end].other; i < end; ++i) {
                const Step& step = trace_.steps[i];
                if ((step.verb == Verb::push || step.verb == Verb::pop) && most_times > capacity(step.buffer) &&
                    (group << 1U >> trace_.owners[step.buffer][step.consumer ? 0 : 1] & 1U) == 0) {
                    return false;
                }
            }
        }
        return true;
    }

    Algebra& algebra_;
};

}  // namespace sluice::detail
