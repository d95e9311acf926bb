// The prover's driver, which has three outcomes. It first tries to prove a recorded trace safe for all arguments. Where
// that fails, it refines the abstraction, by splitting loops and cases, and tries again. Without a proof it searches
// for a counterexample. With neither, it reports that it cannot decide.
#pragma once

#include <sluice/check/contents.hpp>
#include <sluice/check/ends.hpp>
#include <sluice/check/induction.hpp>
#include <sluice/check/lone_buffer.hpp>
#include <sluice/check/parts.hpp>
#include <sluice/check/projection.hpp>
#include <sluice/check/refinements.hpp>
#include <sluice/check/specialise.hpp>
#include <sluice/check/witness.hpp>

#include <cstdint>

namespace sluice::detail {

/// Discharges three kinds of obligation: each end of each buffer keeps its rules (ends.hpp), the kernels terminate
/// (induction.hpp and lone_buffer.hpp), and each read finds the right contents (contents.hpp). Its budgets are fixed,
/// since compilers limit constant evaluation.
class Prover {
public:
    constexpr explicit Prover(const Trace& trace) : trace_(trace) {}

    /// Without `counts` it proves only what the pages hold, and leaves the rest to the proof of each launch.
    constexpr Fault verdict(bool counts = true) {
        if (trace_.fault) {
            return trace_.fault;
        }
        if (!derive({})) {
            return {Problem::too_long};
        }
        Doubts doubts = counts ? doubt_counts() : Doubts{};
        contents_ = first_wrong_content(derived_);
        if (!doubts && !contents_) {
            return {};
        }
        const Party wrapping = wrapping_loop();
        WitnessSearch search(trace_, doubts);
        const bool counts_hold =
            !doubts || (!search.is_plainly_faulty() && (dispel(doubts) || search.holds_at_every_point()));
        // A wrong scaler also upsets the counts, and is then the cause. Blocks and broadcasts come last, since pages
        // are out of order wherever the counts are wrong.
        const bool of_scaler =
            contents_.problem == Problem::scaler_differs || contents_.problem == Problem::scaler_missing;
        if (contents_ && (counts_hold || of_scaler) && !prove({})) {
            return contents_;
        }
        if (const Fault fault = counts_hold ? Fault{} : search.run(); fault || counts_hold) {
            return fault;
        }
        return wrapping.kernel != nobody ? Fault{Problem::may_wrap, {wrapping}}
                                         : Fault{Problem::no_proof, {doubts.place}};
    }

private:
    static constexpr std::uint32_t max_rounds = 1500;  // for one run
    static constexpr std::uint32_t max_cases = 12;     // conditions that are assumed at once

    constexpr bool derive(const Claim& claim) {
        return Specialiser(trace_, algebra_, refinements_, derived_).run(claim);
    }

    /// The first attempt, on the trace as it is.
    constexpr Doubts doubt_counts() {
        Doubts doubts;
        for (std::uint32_t end = 0; end < 2 * trace_.buffers.count; ++end) {
            if (trace_.owners[end / 2][end % 2] != 0) {
                if (const Fault fault = EndCheck(derived_, end / 2, end % 2 != 0, nullptr).run()) {
                    doubts.place = doubts ? doubts.place : fault.parties[0];
                    doubts.ends[end % 2] |= only(end / 2);
                }
            }
        }
        std::uint32_t rounds = max_rounds;
        if (Induction whole(derived_, algebra_, 0, rounds); !whole.ends_clean()) {
            doubts.place = doubts ? doubts.place : whole.obstacle();
            const Parts parts = parts_of(derived_);
            for (std::uint32_t i = 0; i < parts.size; ++i) {
                doubted_parts_.add(flows(parts.at[i], 0) ? 0 : parts.at[i]);
            }
            doubts.flow = doubted_parts_.size != 0;
        }
        return doubts;
    }

    /// Whether the kernels end on these buffers alone, and leave pages only in constants.
    constexpr bool flows(BufferSet buffers, std::uint32_t cases) {
        if (buffers == only(first_in(buffers)) && LoneBuffer(derived_, algebra_).flows(first_in(buffers), cases)) {
            return true;
        }
        bool ends = false;
        std::uint32_t size_before = 0;
        for (std::uint32_t i = 0; i < (cases == 0 ? 1 : 3) && !ends; ++i) {
            Projection(derived_, algebra_, buffers, static_cast<Projection::Merge>(i), part_).run();
            std::uint32_t rounds = least(rounds_left_, max_rounds);
            rounds_left_ -= rounds;
            ends = (i == 0 || part_.size != size_before) && Induction(part_, algebra_, cases, rounds).ends_clean();
            rounds_left_ += rounds;
            size_before = part_.size;
        }
        return ends;
    }

    /// Whether every open obligation can be proved with refinement, one at a time.
    constexpr bool dispel(const Doubts& doubts) {
        bool holds = true;
        for (std::uint32_t i = 0; i < doubted_parts_.size && holds; ++i) {
            holds = prove({Claim::Kind::flow, doubted_parts_.at[i]});
        }
        for (std::uint32_t end = 0; end < 2 * trace_.buffers.count && holds; ++end) {
            const Claim claim{end % 2 == 0 ? Claim::Kind::producer_end : Claim::Kind::consumer_end, only(end / 2)};
            holds = (doubts.ends[end % 2] & claim.buffers) == 0 || prove(claim);
        }
        return holds;
    }

    constexpr bool holds(const Claim& claim, std::uint32_t cases) {
        if (claim.kind == Claim::Kind::contents) {
            contents_ = first_wrong_content(derived_);
            return !contents_;
        }
        return claim.kind == Claim::Kind::flow
                   ? flows(claim.buffers, cases)
                   : !EndCheck(derived_, first_in(claim.buffers), claim.kind == Claim::Kind::consumer_end, nullptr)
                          .run();
    }

    /// Each claim starts afresh, so that it pays only for the refinements that it needs.
    constexpr bool prove(const Claim& claim) {
        has_guessed_ = false;
        algebra_ = Algebra();
        return prove_if({}, claim, max_cases, false) ||
               (has_guessed_ && (algebra_ = Algebra(), prove_if({}, claim, max_cases, true)));
    }

    constexpr bool prove_if(const Polynomial& not_negative, const Claim& claim, std::uint32_t cases, bool as_tail) {
        const Algebra::Mark mark = algebra_.mark();
        const std::uint32_t refinements = refinements_.size;
        algebra_.assume(not_negative);
        const bool proved = algebra_.is_absurd() || refine(claim, cases, as_tail);
        refinements_.size = refinements;
        algebra_.forget(mark);
        return proved;
    }

    /// Derives the trace and refines it, by the cheapest means first, until the claim holds or nothing helps.
    constexpr bool refine(const Claim& claim, std::uint32_t cases, bool as_tail) {
        const bool of_flow = claim.kind == Claim::Kind::flow;
        for (bool is_new = cases != max_cases; attempts_left_ != 0 && (--attempts_left_, derive(claim));
             is_new = true) {
            Refiner refiner(derived_, algebra_, refinements_);
            if (refiner.follow_conditions()) {
                continue;
            }
            if (is_new && holds(claim, 0)) {
                return true;
            }
            if (of_flow && holds(claim, max_cases)) {
                return true;
            }
            if (refiner.unroll_short_loops() || (of_flow && refiner.align_loops(as_tail) && (has_guessed_ = true))) {
                continue;
            }
            const Polynomial sign = cases == 0 ? Polynomial{} : refiner.split_cases(!of_flow);
            if (!refiner.has_changed()) {
                return sign.size != 0 && prove_if(-sign - 1, claim, cases - 1, as_tail) &&
                       prove_if(sign, claim, cases - 1, as_tail);
            }
        }
        return false;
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
    Trace part_ = {};
    Parts doubted_parts_ = {};
    Fault contents_ = {};  ///< What last spoke against the pages' contents.
    std::uint32_t attempts_left_ = 60;
    std::uint32_t rounds_left_ = 4 * max_rounds;
    bool has_guessed_ = false;
};

}  // namespace sluice::detail
