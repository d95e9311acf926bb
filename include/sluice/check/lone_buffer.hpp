// A termination proof for two kernels that share a single buffer, which does not need their loops to line up. It rests
// on a balance equation: the pages pushed and the pages popped are the same polynomial. If that holds, all that is
// waited for is popped, and the two ends can never block at once, then both kernels terminate.
#pragma once

#include <sluice/check/counts/settle.hpp>
#include <sluice/check/demand.hpp>
#include <sluice/check/ends.hpp>
#include <sluice/check/projection.hpp>

#include <cstdint>

namespace sluice::detail {

/// Checks those conditions for one buffer of a derived trace. They are sufficient but not necessary.
class LoneBuffer {
public:
    constexpr LoneBuffer(const Trace& trace, Algebra& algebra) : trace_(trace), algebra_(algebra) {}

    /// The totals are compared under at most `cases` assumptions at once.
    constexpr bool flows(std::uint32_t buffer, std::uint32_t cases) {
        const std::uint8_t* owners = trace_.owners[buffer];
        return owners[0] != owners[1] && balances(buffer, cases) && never_both_block(buffer) && !algebra_.has_failed();
    }

private:
    /// The pages that some steps push to `buffer`, less those that they pop.
    constexpr Polynomial change(std::uint32_t from, std::uint32_t to, std::uint32_t buffer) {
        Polynomial sum{};
        for (std::uint32_t i = from; i < to; i = trace_.after(i)) {
            const Step& step = trace_.steps[i];
            if ((step.flows & only(buffer)) != 0) {
                sum = step.verb == Verb::loop ? sum + over_passes(step, change(i + 1, step.other, buffer))
                                              : sum + demand_of(step).change;
            }
        }
        return sum;
    }

    /// The sum of `each` over the passes of a loop. What depends on its index has an atom for its sum.
    constexpr Polynomial over_passes(const Step& loop, const Polynomial& each) {
        const std::uint64_t own_bit = algebra_.atom(loop.passes.index).own_bit;
        if (own_bit == 0) {
            return repeated(algebra_, each, count_of(algebra_, loop));
        }
        Polynomial sum{};
        sum.is_lost = each.is_lost;
        for (std::uint32_t i = 0; i < each.size; ++i) {
            Polynomial varying = Polynomial::of(1);
            Monomial steady = each.terms[i].atoms;
            for (Monomial rest = steady; rest != 0; rest >>= 8U) {
                if ((algebra_.atom(rest).indices & own_bit) != 0) {
                    varying = varying * Polynomial::of(1, rest & 255U);
                    steady = without(steady, rest & 255U);
                }
            }
            const Definition total{Atom::Kind::total, {}, {algebra_.keep(varying), 0, 0},
                                   loop.passes.index, 0,  Algebra::vast};
            sum.add(varying.is_constant() ? count_of(algebra_, loop) : Polynomial::of(1, algebra_.find(total)),
                    each.terms[i].factor, steady);
        }
        return sum;
    }

    /// Whether all pages that some steps wait for are popped, by them or by `later` pops.
    constexpr bool pops_all_waited(std::uint32_t from, std::uint32_t to, std::uint32_t buffer,
                                   const Polynomial& later) {
        Polynomial after = later - change(from, to, buffer);
        bool pops = true;
        for (std::uint32_t i = from; i < to && pops; i = trace_.after(i)) {
            const Step& step = trace_.steps[i];
            if ((step.flows & only(buffer)) == 0) {
                continue;
            }
            after = after + change(i, i + 1, buffer);
            if (step.verb == Verb::loop) {  // The last pass has the fewest pops after it.
                const Algebra::Mark mark = algebra_.mark();
                algebra_.assume(count_of(algebra_, step) - 1);
                pops = pops_all_waited(i + 1, step.other, buffer, after);
                algebra_.forget(mark);
            } else if (step.verb == Verb::wait) {
                pops = is_popped_at_once(i, to) || algebra_.holds(settled(algebra_, after) - step.count);
            }
        }
        return pops;
    }

    /// The usual case needs no algebra.
    constexpr bool is_popped_at_once(std::uint32_t wait, std::uint32_t to) const {
        std::int64_t left = trace_.steps[wait].count;
        for (std::uint32_t i = wait; i < to && left > 0; i = trace_.after(i)) {
            const Step& step = trace_.steps[i];
            left -= step.verb == Verb::pop && step.flows == trace_.steps[wait].flows ? step.count : 0;
        }
        return left <= 0;
    }

    /// Whether just as much is pushed as is popped, and all that is waited for is popped.
    constexpr bool balances(std::uint32_t buffer, std::uint32_t cases) {
        const std::uint32_t consumer = trace_.owners[buffer][1];
        return is_always_zero(algebra_, change(0, trace_.size, buffer), cases) &&
               (consumer == 0 || pops_all_waited(trace_.starts[consumer - 1], trace_.stops[consumer - 1], buffer, {}));
    }

    /// For both to block, a reserve must reach round the ring into the pages that a wait is still short of. It cannot
    /// if both are small, or if neither ever runs past the ring's end.
    constexpr bool never_both_block(std::uint32_t buffer) const {
        std::uint64_t largest[2] = {};
        for (std::uint32_t i = 0; i < trace_.size; ++i) {
            const Step& step = trace_.steps[i];
            if (step.buffer == buffer && step.flows != 0) {
                std::uint64_t& pages = largest[step.consumer ? 1 : 0];
                pages = most<std::uint64_t>(pages, step.count);
            }
        }
        return largest[0] == 0 || largest[1] == 0 || largest[0] + largest[1] <= trace_.buffers.at[buffer].pages + 1U ||
               (EndCheck(trace_, buffer, false, nullptr).never_asks_past_end() &&
                EndCheck(trace_, buffer, true, nullptr).never_asks_past_end());
    }

    const Trace& trace_;
    Algebra& algebra_;
};

}  // namespace sluice::detail
