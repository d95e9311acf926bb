// The verdict on a recorded trace. It first tries to prove it for all counts, and refines it where that fails. Without
// a proof it looks for counts at which a rule is broken. With neither, it says that it cannot decide.
#pragma once

#include <sluice/check/contents.hpp>
#include <sluice/check/ends.hpp>
#include <sluice/check/induction.hpp>
#include <sluice/check/parts.hpp>
#include <sluice/check/refinements.hpp>
#include <sluice/check/specialise.hpp>
#include <sluice/check/witness.hpp>

#include <cstdint>

namespace sluice::detail {

class Prover {
public:
    constexpr explicit Prover(const Trace& trace) : trace_(trace) {}

    /// Without `counts` it proves only what the pages hold, and leaves the rest to the proof of each launch.
    constexpr Fault verdict(bool counts = true) {
        if (trace_.fault) {
            return trace_.fault;
        }
        const BufferSet ends = counts ? ~BufferSet{0} : 0;
        Doubts first{{ends, ends}, counts, true};
        if (!examine(first, 0)) {
            return {Problem::too_long};
        }
        if (!first) {
            return {};
        }
        const Party wrapping = wrapping_loop();
        WitnessSearch search(trace_, first);
        Doubts last = first;
        if (!(first.of_counts() && search.is_plainly_faulty()) && dispel(last, false, max_cases)) {
            return {};
        }
        // A wrong scaler also upsets the counts, and is then the cause. Blocks and broadcasts come last, since pages
        // are out of order wherever the counts are wrong.
        if (last.contents && (!last.of_counts() || is_of_scaler(last.of_contents))) {
            return last.of_contents;
        }
        if (const Fault fault = first.of_counts() ? search.run() : Fault{}) {
            return fault;
        }
        return wrapping.kernel != nobody ? Fault{Problem::may_wrap, {wrapping}}
                                         : Fault{Problem::no_proof, {first.place}};
    }

private:
    static constexpr std::uint32_t max_rounds = 1500;
    static constexpr std::uint32_t max_attempts = 24;
    static constexpr std::uint32_t max_cases = 10;  // conditions that are assumed at once

    static constexpr bool is_of_scaler(const Fault& fault) {
        return fault.problem == Problem::scaler_differs || fault.problem == Problem::scaler_missing;
    }

    /// Derives the trace anew, and drops the doubts that it can prove groundless. It says whether the trace fits.
    constexpr bool examine(Doubts& doubts, std::uint32_t cases) {
        if (!Specialiser(trace_, algebra_, refinements_, derived_).run()) {
            return false;
        }
        for (std::uint32_t end = 0; end < 2 * trace_.buffers.count; ++end) {
            if ((doubts.ends[end % 2] & only(end / 2)) != 0 && trace_.owners[end / 2][end % 2] != 0) {
                if (const Fault fault = EndCheck(derived_, end / 2, end % 2 != 0, nullptr).run()) {
                    doubts.place = doubts.place.kernel == nobody ? fault.parties[0] : doubts.place;
                    doubted_[end % 2] |= only(end / 2);
                }
            }
        }
        for (std::uint32_t side = 0; side < 2; ++side) {
            doubts.ends[side] = doubted_[side];
            doubted_[side] = 0;
        }
        doubts.flow = doubts.flow && !flows(doubts.place, cases);
        if (doubts.contents) {
            doubts.of_contents = first_wrong_content(derived_);
            doubts.contents = static_cast<bool>(doubts.of_contents);
        }
        return true;
    }

    /// Taking the buffers apart costs less than making cases, and so comes first where those are allowed.
    constexpr bool flows(Party& place, std::uint32_t cases) {
        std::uint32_t rounds = least(rounds_left_, max_rounds);
        std::uint32_t more_rounds = rounds;
        rounds_left_ -= rounds;
        Induction whole(derived_, algebra_, cases, rounds);
        const bool ends = (cases == 0 && whole.ends_clean()) ||
                          Parts(derived_, algebra_, cases, more_rounds).all_flow() ||
                          (cases != 0 && whole.ends_clean());
        rounds_left_ += least(rounds, more_rounds);
        place = place.kernel == nobody ? whole.obstacle() : place;
        return ends;
    }

    /// Refines `derived_` until the doubts are gone, or nothing helps. `is_thorough` says that the last attempt made
    /// cases of its own.
    constexpr bool dispel(Doubts& doubts, bool is_thorough, std::uint32_t cases) {
        while (doubts) {
            const BufferSet all = ~BufferSet{0};
            const BufferSet local = doubts.ends[0] | doubts.ends[1] | (doubts.contents ? all : 0);
            Refiner refiner(derived_, algebra_, refinements_);
            if (!refiner.split_loops(doubts.flow ? all : local)) {
                if (doubts.flow && !is_thorough) {
                    doubts.flow = !flows(doubts.place, max_cases);
                    is_thorough = true;
                    continue;
                }
                const Polynomial condition = doubts.flow || cases == 0 ? Polynomial{} : refiner.split_cases(local);
                if (condition.size != 0) {
                    const Doubts before = doubts;
                    return dispel_if(condition, doubts, cases - 1) &&
                           dispel_if(-condition - 1, doubts = before, cases - 1);
                }
            }
            if (!refiner.has_changed() || ++attempts_ > max_attempts || !examine(doubts, 0)) {
                return false;
            }
            is_thorough = false;
        }
        return true;
    }

    constexpr bool dispel_if(const Polynomial& not_negative, Doubts& doubts, std::uint32_t cases) {
        const Algebra::Mark mark = algebra_.mark();
        const std::uint32_t refinements = refinements_.size;
        algebra_.assume(not_negative);
        const bool holds = ++attempts_ <= max_attempts && examine(doubts, 0) && dispel(doubts, false, cases);
        refinements_.size = refinements;
        algebra_.forget(mark);
        return holds;
    }

    constexpr bool wraps(const Polynomial& p) const {
        bool found = false;
        for (std::uint32_t i = 0; i < p.size; ++i) {
            for (Monomial rest = p.terms[i].atoms; rest != 0 && !found; rest >>= 8U) {
                const Atom& atom = algebra_.atom(rest);
                found = atom.kind == Atom::Kind::wrapped || wraps(algebra_[atom.operands[0]]);
            }
        }
        return found;
    }

    /// The first loop whose count may wrap at 32 bits.
    constexpr Party wrapping_loop() const {
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            for (std::uint32_t i = derived_.starts[k]; i < derived_.stops[k]; ++i) {
                if (const Symbol count = derived_.steps[i].passes.symbol; count != 0 && wraps(algebra_[count])) {
                    return derived_.party(k, i);
                }
            }
        }
        return {};
    }

    const Trace& trace_;
    Algebra algebra_ = {};
    Refinements refinements_ = {};
    Trace derived_ = {};
    BufferSet doubted_[2] = {};
    std::uint32_t attempts_ = 0;
    std::uint32_t rounds_left_ = 3 * max_rounds;
};

}  // namespace sluice::detail
