// The proof for kernels whose loops do not line up: it takes the buffers apart into groups that cannot block each
// other.
//
// Kernels that stand still wait in a circle, or for one that has ended. So unless buffers join some of them in a
// circle, they all end if they do so on the buffers of each pair alone, and on each kernel's own.
#pragma once

#include <sluice/check/ends.hpp>
#include <sluice/check/induction.hpp>
#include <sluice/check/projection.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

class Parts {
public:
    /// `cases` is as for an `Induction`.
    constexpr Parts(const Trace& trace, Algebra& algebra, std::uint32_t cases, std::uint32_t& rounds_left)
        : trace_(trace), algebra_(algebra), cases_(cases), rounds_left_(rounds_left) {}

    /// Whether the kernels end for every count, with nothing left over.
    constexpr bool all_flow() {
        const BufferSet settled = settled_constants();
        BufferSet own = 0;
        BufferSet shared[kernel_count][kernel_count] = {};  // by the pair's lower kernel, and then its higher
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            const std::uint32_t lower = least(trace_.owners[b][0], trace_.owners[b][1]);
            const std::uint32_t higher = most(trace_.owners[b][0], trace_.owners[b][1]);
            (lower == higher || lower == 0 ? own : shared[lower - 1][higher - 1]) |= only(b) & ~settled;
        }
        BufferSet all_shared = 0;
        unsigned joined[kernel_count] = {};  // a bit for each kernel that the pairs so far connect it to
        bool circular = false;
        for (std::uint32_t pair = 0; pair < kernel_count * kernel_count; ++pair) {
            const std::uint32_t a = pair / kernel_count;
            const std::uint32_t b = pair % kernel_count;
            if (shared[a][b] != 0) {
                all_shared |= shared[a][b];
                circular = circular || (joined[a] >> b & 1U) != 0;
                const unsigned group = joined[a] | joined[b] | 1U << a | 1U << b;
                for (std::uint32_t k = 0; k < kernel_count; ++k) {
                    joined[k] = (group >> k & 1U) != 0 ? group : joined[k];
                }
            }
        }
        bool all = flows(own) && (!circular || flows(all_shared));
        for (std::uint32_t pair = 0; !circular && pair < kernel_count * kernel_count; ++pair) {
            all = all && flows(shared[pair / kernel_count][pair % kernel_count]);
        }
        return all && !algebra_.has_failed();
    }

private:
    static constexpr std::int64_t plenty = 1 << 24;  // more pages than a buffer has

    /// Constants that a kernel pushes before anything can block it, and that hold all that is ever waited for.
    constexpr BufferSet settled_constants() const {
        BufferSet settled = 0;
        std::uint32_t pushed[max_buffers] = {};
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            std::uint32_t i = trace_.starts[k];
            for (; i < trace_.stops[k] && trace_.steps[i].verb != Verb::loop; ++i) {
                const Step& step = trace_.steps[i];
                if (step.flows == 0) {
                    continue;
                }
                const Buffer& buffer = trace_.buffers.at[step.buffer];
                if (step.consumer || !buffer.is_constant || pushed[step.buffer] + step.count > buffer.pages) {
                    break;
                }
                pushed[step.buffer] += step.verb == Verb::push ? step.count : 0;
                settled |= step.flows;
            }
            for (; i < trace_.stops[k]; ++i) {
                const Step& step = trace_.steps[i];
                settled &= step.verb == Verb::reserve || step.verb == Verb::push ? ~step.flows : settled;
            }
        }
        for (std::uint32_t i = 0; settled != 0 && i < trace_.size; ++i) {
            const Step& step = trace_.steps[i];
            if (step.verb == Verb::pop || (step.verb == Verb::wait && step.count > pushed[step.buffer])) {
                settled &= ~step.flows;
            }
        }
        return settled;
    }

    constexpr bool flows(BufferSet buffers) {
        if (buffers == 0) {
            return true;
        }
        const std::uint32_t first = first_in(buffers);
        if (buffers == only(first) && trace_.owners[first][0] != trace_.owners[first][1] && balances(first) &&
            never_both_block(first)) {
            return true;
        }
        Trace part;
        Projection(trace_, algebra_, buffers, part).run();
        return Induction(part, algebra_, cases_, rounds_left_).ends_clean();
    }

    /// The pages that some steps push to `buffer`, less those that they pop.
    constexpr Polynomial change(std::uint32_t from, std::uint32_t to, std::uint32_t buffer) {
        Polynomial sum;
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
        Polynomial sum;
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
            const Atom total{Atom::Kind::total, {}, {algebra_.keep(varying), 0, 0},
                             loop.passes.index, 0,  Algebra::vast};
            sum.add(varying.is_constant() ? count_of(algebra_, loop) : Polynomial::of(1, algebra_.find(total)),
                    each.terms[i].factor, steady);
        }
        return sum;
    }

    /// The most pages of `buffer` that can have been waited for and not popped after some steps, if `held` were before.
    constexpr std::int64_t held_after(std::uint32_t from, std::uint32_t to, std::uint32_t buffer,
                                      std::int64_t held) const {
        for (std::uint32_t i = from; i < to; i = trace_.after(i)) {
            const Step& step = trace_.steps[i];
            if ((step.flows & only(buffer)) == 0) {
                continue;
            }
            if (step.verb == Verb::loop) {
                // A pass that pops some pages maps `held` to the larger of `held - popped` and what it leaves of its
                // own.
                const std::int64_t own = held_after(i + 1, step.other, buffer, 0);
                const std::int64_t popped = held == 0 ? 0 : plenty - held_after(i + 1, step.other, buffer, plenty);
                held = most(own, held - popped * (step.passes.symbol == 0 ? step.count : step.passes.fewest));
            } else if (step.consumer) {
                held = most<std::int64_t>(step.verb == Verb::wait ? step.count : 0, held + demand_of(step).change);
            }
        }
        return held;
    }

    /// Whether just as much is pushed as is popped, and all that is waited for is popped.
    constexpr bool balances(std::uint32_t buffer) {
        return held_after(0, trace_.size, buffer, 0) == 0 &&
               algebra_.is_zero(settled(algebra_, change(0, trace_.size, buffer)));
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
    std::uint32_t cases_;
    std::uint32_t& rounds_left_;
};

}  // namespace sluice::detail
