// The proof for kernels whose loops do not line up: it takes the buffers apart into groups that cannot block each
// other.
//
// Kernels that stand still wait in a circle, or for one that has ended. So unless buffers join some of them in a
// circle, they all end if they do so on the buffers of each pair alone, and on each kernel's own.
#pragma once

#include <sluice/check/demand.hpp>
#include <sluice/check/ends.hpp>
#include <sluice/check/flow.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

class Parts {
public:
    constexpr Parts(const Trace& trace, std::uint32_t& rounds_left) : trace_(trace), rounds_left_(rounds_left) {}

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
        return all;
    }

private:
    static constexpr std::uint32_t max_counts = 4;

    /// Constants that a kernel pushes before anything can block it, and that hold all that is ever waited for.
    constexpr BufferSet settled_constants() const {
        Counts ones = {};
        for (std::uint32_t& count : ones.of) {
            count = 1;
        }
        BufferSet settled = 0;
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            for (std::uint32_t i = trace_.starts[k]; i < trace_.stops[k] && trace_.steps[i].verb != Verb::loop; ++i) {
                const Step& step = trace_.steps[i];
                if (step.flows == 0) {
                    continue;
                }
                const Buffer& buffer = trace_.buffers.at[step.buffer];
                const Demand in = total(trace_, step.buffer, false, ones);
                const Demand out = total(trace_, step.buffer, true, ones);
                if (step.consumer || !buffer.is_constant || in.free > buffer.pages || counts_at(step.flows, k) != 0) {
                    break;
                }
                const bool is_last = demand(trace_, i + 1, trace_.stops[k], step.flows, Side::producer, ones).free == 0;
                settled |= is_last && out.change == 0 && out.filled <= in.change ? step.flows : 0;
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
        constexpr Nesting nestings[] = {Nesting::as_written, Nesting::later_outside, Nesting::earlier_outside};
        for (const Nesting nesting : nestings) {
            Trace part;
            part.buffers = trace_.buffers;
            part.nesting = nesting;
            part.symbol_count = max_symbols;
            for (std::uint8_t s = 0; s < max_symbols; ++s) {
                part.symbols[s] = s;
            }
            for (std::uint32_t k = 0; k < kernel_count; ++k) {
                part.begin_kernel(k);
                copy(trace_.starts[k], trace_.stops[k], buffers, part);
            }
            if (Flow(part, nullptr, rounds_left_).ends_clean()) {
                return true;
            }
        }
        return false;
    }

    constexpr void copy(std::uint32_t from, std::uint32_t to, BufferSet buffers, Trace& part) const {
        for (std::uint32_t i = from; i < to; ++i) {
            const Step& step = trace_.steps[i];
            if ((step.flows & buffers) != 0 && step.verb != Verb::loop) {
                part.add(step.verb, step.buffer, step.count, {});
            } else if ((step.flows & buffers) != 0) {
                const std::uint32_t head = part.open_loop({});
                copy(i + 1, step.other, buffers, part);
                part.close_loop(head, step.count, step.symbol);
            }
            i = step.verb == Verb::loop ? step.other : i;
        }
    }

    /// A bit for each run-time count that the traffic in `buffers` goes by. One inside itself sets them all.
    constexpr std::uint32_t counts_at(BufferSet buffers, std::uint32_t kernel = nobody) const {
        std::uint32_t counts = 0;
        std::uint32_t open_until[max_symbols + 1] = {};
        const bool all = kernel == nobody;
        for (std::uint32_t i = all ? 0 : trace_.starts[kernel]; i < (all ? trace_.size : trace_.stops[kernel]); ++i) {
            const Step& step = trace_.steps[i];
            if (step.symbol != 0 && (step.flows & buffers) != 0) {
                counts |= open_until[step.symbol] > i ? (1U << max_symbols) - 1 : 1U << (step.symbol - 1U);
                open_until[step.symbol] = step.other;
            }
        }
        return counts;
    }

    /// Whether just as much is pushed as is popped or waited for. The totals are linear in each count, so the counts
    /// zero and one decide. They also leave the fewest pops after each wait.
    constexpr bool balances(std::uint32_t buffer) const {
        const std::uint32_t used = counts_at(only(buffer));
        if (static_cast<std::uint32_t>(__builtin_popcount(used)) > max_counts) {
            return false;
        }
        for (std::uint32_t ones = used;; ones = (ones - 1) & used) {
            Counts counts = {};
            for (std::uint32_t s = 0; s < max_symbols; ++s) {
                counts.of[s] = ones >> s & 1U;
            }
            const Demand in = total(trace_, buffer, false, counts);
            const Demand out = total(trace_, buffer, true, counts);
            if (in.change != -out.change || out.filled > in.change) {
                return false;
            }
            if (ones == 0) {
                return true;
            }
        }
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
    std::uint32_t& rounds_left_;
};

}  // namespace sluice::detail
