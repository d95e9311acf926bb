// The verdict on a trace. It first tries to prove it for all counts. Failing that it looks for counts at which a rule
// is really broken, so that every fault that it names can be run. With neither, it says that it cannot decide.
#pragma once

#include <sluice/check/demand.hpp>
#include <sluice/check/ends.hpp>
#include <sluice/check/flow.hpp>
#include <sluice/check/parts.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

class Prover {
public:
    constexpr explicit Prover(const Trace& trace) : trace_(trace) {}

    constexpr Fault verdict() {
        if (trace_.fault) {
            return trace_.fault;
        }
        Fault doubt = {};
        for (std::uint32_t end = 0; end < 2 * trace_.buffers.count; ++end) {
            if (trace_.owners[end / 2][end % 2] != 0) {
                const Fault fault = EndCheck(trace_, end / 2, end % 2 != 0, nullptr).run();
                doubted_ends_[end % 2] |= fault ? only(end / 2) : 0;
                doubt = fault && !doubt ? fault : doubt;
            }
        }
        flows_ = flows_for_all_counts(doubt);
        if (!doubt) {
            return {};
        }
        const Fault fault = search();
        doubt.problem = Problem::no_proof;
        return fault ? fault : doubt;
    }

private:
    static constexpr std::uint32_t max_rounds = 1500;

    constexpr bool flows_for_all_counts(Fault& doubt) const {
        std::uint32_t rounds = max_rounds;
        Flow flow(trace_, nullptr, rounds);
        std::uint32_t more_rounds = max_rounds;
        const bool flows = flow.ends_clean() || Parts(trace_, more_rounds).all_flow();
        for (std::uint32_t k = 0; k < kernel_count && !flows && doubt.parties[0].kernel == nobody; ++k) {
            doubt.parties[0] = flow.has_ended(k) ? Party{} : trace_.party(k, flow.step_of(k));
        }
        doubt.problem = flows ? doubt.problem : Problem::no_proof;
        return flows;
    }

    /// Tries each value for each count, against one and zero for the others, and then for all counts together.
    constexpr Fault search() {
        constexpr std::uint32_t values[] = {1, 2, 0, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64, 128, 256, 1024, 4096, 65536};
        const std::uint32_t symbols = trace_.symbol_count;
        for (const std::uint32_t value : values) {
            for (std::uint32_t trial = 0; trial <= (symbols > 1 ? 2 * symbols : 0); ++trial) {
                for (std::uint32_t s = 0; s < symbols; ++s) {
                    counts_.of[s] = trial / 2 == s || trial / 2 == symbols ? value : 1 - trial % 2;
                }
                // A run of all kernels costs the most, and so is made for the fewest.
                Fault fault = broken_end();
                const bool runs = value <= 3 || value == 16 || value == 256 || value == 65536;
                fault = fault || flows_ || !runs ? fault : standstill();
                if (fault || symbols == 0) {
                    fault.witnesses = symbols;
                    fault.counts = counts_;
                    for (std::uint32_t s = 0; s < symbols; ++s) {
                        fault.symbols[s] = trace_.symbols[s];
                    }
                    return fault;
                }
            }
        }
        return {};
    }

    constexpr Fault broken_end() const {
        for (std::uint32_t end = 0; end < 2 * trace_.buffers.count; ++end) {
            if ((doubted_ends_[end % 2] & only(end / 2)) != 0) {
                const Fault fault = EndCheck(trace_, end / 2, end % 2 != 0, &counts_).run();
                if (fault && fault.problem != Problem::no_proof) {
                    return fault;
                }
            }
        }
        return {};
    }

    /// Totals come first: a buffer that runs short or keeps pages blocks others, and they are only its victims.
    constexpr Fault standstill() {
        std::uint32_t keeps = nobody;
        for (std::uint32_t b = 0; b < trace_.buffers.count; ++b) {
            const std::int64_t pushed = total(trace_, b, false, counts_).change;
            const Demand taken = total(trace_, b, true, counts_);
            if (taken.filled > pushed) {
                return imbalance(b, true);
            }
            keeps = keeps == nobody && pushed > -taken.change && !trace_.buffers.at[b].is_constant ? b : keeps;
        }
        if (keeps != nobody) {
            return imbalance(keeps, false);
        }
        Flow flow(trace_, &counts_, rounds_left_);
        return flow.run() == Flow::Outcome::stuck ? deadlock(flow) : Fault{};
    }

    struct Use {
        Party last = {};            ///< The last call,
        std::uint32_t step = 0;     ///< the pages of the last push or pop,
        std::uint32_t symbols = 0;  ///< and a bit for each run-time count that a push or a pop repeats over.
    };

    constexpr Use use_of(std::uint32_t buffer, bool consumer) const {
        const std::uint32_t owner = trace_.owners[buffer][consumer ? 1 : 0];
        Use use = {};
        for (std::uint32_t i = owner == 0 ? 0 : trace_.starts[owner - 1]; owner != 0 && i < trace_.stops[owner - 1];
             ++i) {
            const Step& step = trace_.steps[i];
            if (step.verb == Verb::loop && (step.flows & only(buffer)) != 0) {
                use.symbols |= 1U << step.symbol >> 1U;
            } else if (step.buffer == buffer && step.consumer == consumer) {
                use.last = trace_.party(owner - 1, i);
                use.step = step.verb == Verb::push || step.verb == Verb::pop ? step.count : use.step;
            }
        }
        return use;
    }

    constexpr Fault imbalance(std::uint32_t buffer, bool shortage) const {
        const std::int64_t pushed = total(trace_, buffer, false, counts_).change;
        const Demand taken = total(trace_, buffer, true, counts_);
        const Buffer& declared = trace_.buffers.at[buffer];
        const Use in = use_of(buffer, false);
        const Use out = use_of(buffer, true);
        const std::int64_t needed = shortage ? taken.filled : -taken.change;
        Fault fault{shortage ? Problem::runs_short : Problem::left_over,
                    {out.last, in.last},
                    {pushed, needed, needed - pushed}};
        bool blames_producer = out.last.kernel == nobody;
        if (declared.kind == Buffer::Kind::row_major && in.step != 0 && out.step != 0) {
            // Compute moves whole blocks. The other kernel counts sticks if it makes 32 steps for each.
            const bool fills = out.last.kernel == static_cast<std::uint8_t>(Processor::compute);
            const std::int64_t blocks = fills ? needed / out.step : pushed / in.step;
            const bool by_stick = (fills ? pushed / in.step : needed / out.step) == blocks * tile_side;
            if (blocks != 0 && (by_stick || (fills ? pushed : needed) == blocks * tile_side)) {
                fault.problem = Problem::page_per_stick;
                fault.numbers[2] = declared.page_bytes;
                blames_producer = fills;
            }
        }
        if (fault.problem != Problem::page_per_stick && (in.symbols & ~out.symbols) != 0 &&
            (out.symbols & ~in.symbols) != 0) {
            fault.problem = Problem::counts_differ;
        }
        if (blames_producer) {
            fault.parties[0] = in.last;
            fault.parties[1] = out.last;
        }
        return fault;
    }

    /// The kernel that a blocked one waits for, or `nobody` if that has ended.
    constexpr std::uint32_t blocker(const Flow& flow, std::uint32_t kernel) const {
        const Step& step = trace_.steps[flow.step_of(kernel)];
        const std::uint32_t owner = trace_.owners[step.buffer][step.consumer ? 0 : 1];
        return owner == 0 || flow.has_ended(owner - 1) ? nobody : owner - 1;
    }

    /// Follows the waits past the victims, to the cycle or to the kernel that waits for one that has ended.
    constexpr Fault deadlock(const Flow& flow) const {
        std::uint32_t root = 0;
        while (flow.has_ended(root)) {
            ++root;
        }
        for (std::uint32_t hop = 0; hop < 2 * kernel_count && blocker(flow, root) != nobody; ++hop) {
            root = blocker(flow, root);
        }
        Fault fault = {};
        const Step& step = trace_.steps[flow.step_of(root)];
        const std::uint32_t next = blocker(flow, root);
        fault.problem =
            next == nobody ? Problem::never_freed : (next == root ? Problem::waits_for_itself : Problem::cycle);
        fault.numbers[0] = flow.fill(step.buffer);
        fault.numbers[1] = trace_.buffers.at[step.buffer].pages;
        std::uint32_t kernel = root;
        for (std::uint32_t i = 0; i == 0 || (kernel != root && kernel != nobody); ++i) {
            fault.parties[i] = trace_.party(kernel, flow.step_of(kernel));
            kernel = blocker(flow, kernel);
        }
        return fault;
    }

    const Trace& trace_;
    Counts counts_ = {};
    BufferSet doubted_ends_[2] = {};
    bool flows_ = false;
    std::uint32_t rounds_left_ = 2 * max_rounds;
};

}  // namespace sluice::detail
