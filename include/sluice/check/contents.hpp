// Checks that each read finds what it requires in its pages: row-major blocks of its width, the right scaler, or a
// valid row or column to broadcast. content.hpp has the abstract values, and pairing.hpp finds the pushes that reach a
// read.
#pragma once

#include <sluice/check/pairing.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// Checks reads of row-major blocks and of scalers. A push states these contents outright, so each read is simply
/// compared with the pushes that reach it.
class GroupCheck {
public:
    constexpr explicit GroupCheck(const Trace& trace) : trace_(trace) {}

    constexpr Fault run(Content::Kind kind) {
        kind_ = kind;
        for (std::uint32_t b = 0; b < trace_.buffers.count && !fault_; ++b) {
            if ((trace_.read_as[kind] >> b & 1U) == 0) {
                continue;
            }
            if (trace_.owners[b][0] == 0) {
                check_unfilled(b);
            } else if ((trace_.mixed >> b & 1U) != 0) {
                Pairing<GroupCheck>(trace_, b, *this).run();
            }
        }
        return fault_;
    }

    constexpr Content content_of(std::uint32_t push) const { return trace_.steps[push].content; }

    constexpr void meet(std::uint32_t read, std::uint32_t push, bool in_step) {
        const Content needed = trace_.steps[read].content;
        const Content held = content_of(push);
        if (fault_ || needed.kind() != kind_ || (in_step && needed.is_met_by(held))) {
            return;
        }
        const Problem of_scaler = held.kind() == Content::scaler ? Problem::scaler_differs : Problem::scaler_missing;
        const Problem of_block = needed == held ? Problem::inside_block : Problem::block_width;
        fault_ = {kind_ == Content::block ? of_block : of_scaler,
                  {trace_.party(read), trace_.party(push)},
                  {needed.group(), held.group()}};
    }

private:
    /// The prover will say that nothing fills this buffer. For a scaler, the missing call is the better thing to name.
    constexpr void check_unfilled(std::uint32_t buffer) {
        for (std::uint32_t i = 0; i < trace_.size && !fault_; ++i) {
            const Step& step = trace_.steps[i];
            if (step.buffer == buffer && step.content.kind() == Content::scaler) {
                fault_ = {Problem::scaler_missing, {trace_.party(i)}};
            }
        }
    }

    const Trace& trace_;
    Content::Kind kind_ = Content::unknown;
    Fault fault_ = {};
};

/// Checks that no broadcast reads a part of a tile that a reduce left without valid data. Such "hollow" parts spread
/// like a taint, through later steps and through buffers. This is a forward dataflow analysis of the compute kernel,
/// iterated to a fixed point.
class BroadcastCheck {
public:
    constexpr explicit BroadcastCheck(const Trace& trace) : trace_(trace) {}

    /// The first try is flow-insensitive: a read may see all that its buffer ever holds. That is cheap and clears most
    /// kernels. Only if it finds a conflict does a second try follow the order of the pages.
    constexpr Fault run() {
        if (!first_conflict(false)) {
            return {};
        }
        for (std::uint32_t i = from(); i < to(); ++i) {
            hollow_[i] = hollow_nowhere;
        }
        return first_conflict(true);
    }

    constexpr Content content_of(std::uint32_t push) const { return Content::of_tiles(hollow_[push]); }
    constexpr void meet(std::uint32_t read, std::uint32_t push, bool /*in_step*/) {
        widen(hollow_[read], hollow_[push]);
    }

private:
    static constexpr auto compute = static_cast<std::uint32_t>(Processor::compute);

    constexpr std::uint32_t from() const { return trace_.starts[compute]; }
    constexpr std::uint32_t to() const { return trace_.stops[compute]; }

    constexpr void widen(std::uint8_t& hollow, unsigned more) {
        grown_ = grown_ || (more & ~unsigned{hollow}) != 0;
        hollow = static_cast<std::uint8_t>(hollow | more);
    }

    constexpr Fault first_conflict(bool in_order) {
        std::uint8_t ever[max_buffers] = {};
        for (std::uint32_t i = 0; i < from(); ++i) {  // The reader and the writer, which may push vectors.
            if (trace_.steps[i].verb == Verb::push) {
                hollow_[i] = static_cast<std::uint8_t>(trace_.steps[i].content.hollow());
                widen(ever[trace_.steps[i].buffer], hollow_[i]);
            }
        }
        do {
            grown_ = false;
            for (std::uint32_t i = from(); i < to(); ++i) {
                const Step& step = trace_.steps[i];
                if (step.verb == Verb::push && step.content.kind() == Content::tile) {
                    for (std::uint32_t read = step.other; read < i; ++read) {
                        if (trace_.steps[read].verb == Verb::load) {
                            widen(hollow_[i], trace_.steps[read].content.passes_on(hollow_[read]));
                        }
                    }
                    widen(ever[step.buffer], hollow_[i]);
                } else if (step.verb == Verb::load && !in_order) {
                    hollow_[i] = ever[step.buffer];
                }
            }
            for (std::uint32_t b = 0; in_order && b < trace_.buffers.count; ++b) {
                if (ever[b] != 0) {
                    Pairing<BroadcastCheck>(trace_, b, *this).run();
                }
            }
        } while (grown_);
        for (std::uint32_t i = from(); i < to(); ++i) {
            if (trace_.steps[i].verb == Verb::load && (hollow_[i] & trace_.steps[i].content.needed()) != 0) {
                return {hollow_[i] == hollow_both ? Problem::one_element : Problem::broadcast_source,
                        {trace_.party(i)}};
            }
        }
        return {};
    }

    const Trace& trace_;
    std::uint8_t hollow_[max_steps] = {};  ///< For a push, in its tiles. For a load, in those that it may read.
    bool grown_ = false;
};

constexpr Fault first_wrong_content(const Trace& trace) {
    Fault fault = GroupCheck(trace).run(Content::scaler);
    if (!fault) {
        fault = GroupCheck(trace).run(Content::block);
    }
    return fault || trace.read_as[Content::tile] == 0 ? fault : BroadcastCheck(trace).run();
}

}  // namespace sluice::detail
