// Checks each buffer's balance equation at concrete arguments: the producer must push all that the consumer waits for,
// and the consumer must pop it all unless the buffer is constant.
#pragma once

#include <sluice/check/demand.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// Adds up each buffer's pushes and pops, in no particular schedule, and names the likely mistake where they differ.
class Totals {
public:
    constexpr Totals(const Trace& trace, Valuation& at) : trace_(trace), at_(at) {}

    /// A buffer that runs short is reported before one with pages left over, which may be only a consequence.
    constexpr Fault first_imbalance() const {
        std::uint32_t keeps = nobody;
        Fault fault = {};
        for (std::uint32_t b = 0; b < trace_.buffers.count && !fault; ++b) {
            const std::int64_t pushed = total(trace_, b, false, at_).change;
            const Demand taken = total(trace_, b, true, at_);
            if (taken.filled > pushed) {
                fault = imbalance(b, true);
            }
            keeps = keeps == nobody && pushed > -taken.change && !trace_.buffers.at[b].is_constant ? b : keeps;
        }
        fault = fault || keeps == nobody ? fault : imbalance(keeps, false);
        return at_.work_left == 0 ? Fault{} : fault;
    }

private:
    struct Use {
        Party last = {};              ///< The last call,
        std::uint32_t step = 0;       ///< the pages of the last push or pop,
        std::uint32_t variables = 0;  ///< and a bit for each variable that their number depends on.
        bool is_channel = false;      ///< A channel's call sends from the buffer, or receives into it.
    };

    constexpr Use use_of(std::uint32_t buffer, bool consumer) const {
        const std::uint32_t owner = trace_.owners[buffer][consumer ? 1 : 0];
        Use use = {};
        for (std::uint32_t i = owner == 0 ? 0 : trace_.starts[owner - 1]; owner != 0 && i < trace_.stops[owner - 1];
             ++i) {
            const Step& step = trace_.steps[i];
            if (step.verb == Verb::loop && (step.flows & only(buffer)) != 0) {
                use.variables |= trace_.expressions[step.passes.expression].variables;
            } else if (step.buffer == buffer && is_signal(step.verb)) {
                use.is_channel = true;
            } else if (step.buffer == buffer && step.consumer == consumer) {
                use.last = trace_.party(owner - 1, i);
                use.step = step.verb == Verb::push || step.verb == Verb::pop ? step.count : use.step;
            }
        }
        return use;
    }

    constexpr Fault imbalance(std::uint32_t buffer, bool shortage) const {
        const std::int64_t pushed = total(trace_, buffer, false, at_).change;
        const Demand taken = total(trace_, buffer, true, at_);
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
        if (fault.problem != Problem::page_per_stick && (in.variables & ~out.variables) != 0 &&
            (out.variables & ~in.variables) != 0) {
            fault.problem = Problem::counts_differ;
        } else if (fault.problem != Problem::page_per_stick && in.last.kernel != nobody && out.last.kernel != nobody &&
                   (in.is_channel || out.is_channel)) {
            fault.problem = shortage ? Problem::runs_short_at_channel : Problem::left_over_at_channel;
        }
        if (blames_producer) {
            fault.parties[0] = in.last;
            fault.parties[1] = out.last;
        }
        return fault;
    }

    const Trace& trace_;
    Valuation& at_;
};

}  // namespace sluice::detail
