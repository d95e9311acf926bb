// Counterexample search. Where the proof fails, it looks for concrete arguments at which a rule is really broken, so
// that a false alarm of the abstraction is not reported as a fault in the kernels' counts.
#pragma once

#include <sluice/check/deadlock.hpp>
#include <sluice/check/ends.hpp>
#include <sluice/check/imbalance.hpp>
#include <sluice/check/one_core.hpp>

#include <cstdint>

namespace sluice::detail {

/// The proof obligations that are still open: ends of buffers, and with `flow` that the kernels terminate.
struct Doubts {
    BufferSet ends[2] = {};  ///< The producers' and the consumers'.
    bool flow = false;
    Party place = {};  ///< Of the first.

    constexpr explicit operator bool() const { return flow || (ends[0] | ends[1]) != 0; }
};

/// The first fault of the doubted ends of a recorded trace. It is `no_proof` if `at` allows too little work.
constexpr Fault broken_end(const Trace& trace, const Doubts& doubts, Valuation& at) {
    for (std::uint32_t end = 0; end < 2 * trace.buffers.count; ++end) {
        if ((doubts.ends[end % 2] & only(end / 2)) != 0 && trace.owners[end / 2][end % 2] != 0) {
            if (const Fault fault = EndCheck(trace, end / 2, end % 2 != 0, &at).run()) {
                return fault;
            }
        }
    }
    return {};
}

/// Runs the recorded trace exactly at a series of argument values, mostly small ones and powers of two, and checks the
/// open obligations at each. The search is bounded, so finding nothing proves nothing. The exception is
/// `holds_at_every_point`, which enumerates a small space of arguments in full.
class WitnessSearch {
    // Clang needs this one defined before its uses.
    /// Variable `i` lies `values(i)` past the start of its range, or at its end.
    template <class Values>
    constexpr Fault fault_at(const Values& values, bool runs) {
        Valuation at{{}, {}, given_up_ < max_given_up ? max_work : max_work / 10};
        for (std::uint32_t i = 0; i < size_; ++i) {
            const ValueRange range = range_of(i);
            at.of[variables_[i]] = range.low + least(values(i), range.high - range.low);
        }
        Fault fault = broken_end(trace_, doubts_, at);
        if (!fault && doubts_.flow && runs) {
            fault = standstill(at);
        }
        given_up_ += at.work_left == 0 ? 1 : 0;
        return fault && fault.problem != Problem::no_proof ? fault.when(trace_.expressions, at) : Fault{};
    }

public:
    constexpr WitnessSearch(const Trace& trace, const Doubts& doubts) : trace_(trace), doubts_(doubts) {
        for (std::uint32_t v = 0; v < trace.expressions.variable_count(); ++v) {
            if (trace.expressions.is_used(v)) {
                variables_[size_++] = v;
            }
        }
    }

    /// A quick look, with all counts small and alike.
    constexpr bool is_plainly_faulty() {
        return static_cast<bool>(fault_at([](std::uint32_t /*variable*/) { return 2U; }, true));
    }

    /// Tries each value for each count, against one and zero for the others, and then for all counts together. A value
    /// counts from the start of a range.
    constexpr Fault run() {
        constexpr std::uint32_t values[] = {1,  2,  0,  3,   4,   5,    6,    7,     8,          12,
                                            16, 32, 64, 128, 256, 1024, 4096, 65536, 0xffffffffU};
        for (const std::uint32_t value : values) {
            // A run of all kernels costs the most, and so is made for the fewest.
            const Fault fault = fault_with(value, value <= 4 || value == 16 || value == 256 || value >= 65536);
            if (fault || size_ == 0) {
                return fault;
            }
        }
        for (std::uint32_t seed = 1; size_ > 1 && seed <= 6 * size_; ++seed) {  // Small values in other mixtures.
            const std::uint32_t bits = seed * 2654435761U;
            const auto values = [bits](std::uint32_t i) { return (bits >> (30 - 2 * i) & 3U) * (i % 2 + 1) % 5; };
            if (const Fault fault = fault_at(values, true)) {
                return fault;
            }
        }
        for (std::uint32_t id = 1; id <= trace_.expressions.size(); ++id) {  // A condition may single out one value.
            const Expression& it = trace_.expressions[id];
            const Expression& last = trace_.expressions[it.operands[1]];
            if (it.op == Operator::equal && last.op == Operator::constant && last.number > 4) {
                if (const Fault fault = fault_with(last.number, true)) {
                    return fault;
                }
            }
        }
        return {};
    }

    /// Where the arguments have so few values that all can be tried, that is a proof.
    constexpr bool holds_at_every_point() {
        std::uint64_t points = 1;
        for (std::uint32_t i = 0; i < size_ && points <= max_points; ++i) {
            points *= std::uint64_t{range_of(i).high} - range_of(i).low + 1;  // A count of the data has too many.
        }
        bool holds = points <= max_points;
        for (std::uint32_t point = 0; point < points && holds; ++point) {
            Valuation at{{}, {}, max_work * max_points / points};
            for (std::uint32_t i = 0, rest = point; i < size_; ++i) {
                const std::uint32_t values = range_of(i).high - range_of(i).low + 1;
                at.of[variables_[i]] = range_of(i).low + rest % values;
                rest /= values;
            }
            rounds_left_ = max_rounds;
            holds = !broken_end(trace_, doubts_, at) && !(doubts_.flow && standstill(at));
        }
        return holds;
    }

private:
    static constexpr std::uint32_t max_points = 200;
    static constexpr std::uint32_t max_rounds = 3000;
    static constexpr std::uint64_t max_work = 300;  // for one set of counts
    static constexpr std::uint32_t max_given_up = 3;

    constexpr ValueRange range_of(std::uint32_t i) const { return trace_.expressions.variable(variables_[i]).range; }

    constexpr Fault fault_with(std::uint32_t value, bool runs) {
        for (std::uint32_t trial = 0; trial <= (size_ > 1 ? 2 * size_ : 0); ++trial) {
            const auto values = [=, all = trial / 2 == size_](std::uint32_t i) {
                return all || i == trial / 2 ? value : 1 - trial % 2;
            };
            if (const Fault fault = fault_at(values, runs)) {
                return fault;
            }
        }
        return {};
    }

    /// Totals come first: a buffer that runs short or keeps pages blocks others, and they are only its victims. It
    /// gives `no_proof` if the run takes too long.
    constexpr Fault standstill(Valuation& at) {
        if (const Fault fault = Totals(trace_, at).first_imbalance(); fault || at.work_left == 0) {
            return fault ? fault : Fault{Problem::no_proof};
        }
        GivenCounts world(trace_, at, rounds_left_);
        Flow<GivenCounts> run(world);
        if (const Outcome outcome = run.run(); outcome != Outcome::stuck) {
            return {outcome == Outcome::ended ? Problem::none : Problem::no_proof};
        }
        return deadlock(
            world, run, [&](std::uint32_t kernel) { return other_end(trace_, run, kernel); },
            [&](std::uint32_t kernel) { return Trace::party(kernel, run.step_of(kernel)); });
    }

    const Trace& trace_;
    Doubts doubts_;
    std::uint32_t variables_[max_variables] = {};
    std::uint32_t size_ = 0;
    std::uint32_t rounds_left_ = max_rounds;
    std::uint32_t given_up_ = 0;
};

}  // namespace sluice::detail
