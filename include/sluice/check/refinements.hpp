// Abstraction refinement by loop transformations: index-set splitting (which includes peeling), unrolling, and case
// splits. Each makes a condition inside a loop, such as `i == 0` or `i % 2 == 0`, constant in each of the pieces.
#pragma once

#include <sluice/check/counts/algebra.hpp>
#include <sluice/check/counts/settle.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// One transformation. It applies to every loop with this index, in all kernels, so that their loops still line up.
struct Refinement {
    enum class Kind : std::uint8_t {
        cut,     ///< One loop up to the pass `where`, and one from there on.
        unroll,  ///< `where` passes in each, and then those that are left.
        fork,    ///< One copy of the body if `where` is not negative, and one if it is.
    };

    Kind kind;
    std::uint32_t index;
    Symbol where;
};

struct Refinements {
    static constexpr std::uint32_t capacity = 32;
    static constexpr std::int64_t most_unrolled = 12;

    Refinement at[capacity] = {};
    std::uint32_t size = 0;
};

/// Chooses refinements for a derived trace that could not be proved. It reads them off the conditions and divisions in
/// the trip counts, and uses no counterexample.
class Refiner {
public:
    constexpr Refiner(const Trace& trace, Algebra& algebra, Refinements& refinements)
        : trace_(trace), algebra_(algebra), refinements_(refinements) {}

    /// Cuts where a condition changes, and unrolls where one recurs. Each function here says whether it added anything.
    constexpr bool follow_conditions() {
        for (std::uint32_t i = 0; i < trace_.size; ++i) {
            if (const Step& step = trace_.steps[i]; step.passes.symbol != 0) {
                look_into(algebra_[step.passes.symbol]);
            }
        }
        for (std::uint32_t id = 1; id <= last_divided_; ++id) {
            if (moduli_[id] > 1 && algebra_.atom(id).kind != Atom::Kind::index && algebra_.atom(id).modulus == 0) {
                algebra_.divide(id, moduli_[id]);
                changed_ = true;
            }
        }
        for (std::uint32_t id = 1; id <= last_divided_; ++id) {
            if (moduli_[id] > 1 && algebra_.atom(id).kind == Atom::Kind::index) {
                add(Refinement::Kind::unroll, id, Polynomial::of(moduli_[id]));
            }
        }
        return changed_;
    }

    /// Writes out each pass of the short loops whose passes differ.
    constexpr bool unroll_short_loops() {
        for (std::uint32_t i = 0; i < trace_.size; ++i) {
            if (const Step& step = trace_.steps[i]; step.passes.index != 0 && step.count < Refinements::most_unrolled) {
                add(Refinement::Kind::unroll, step.passes.index, Polynomial::of(step.count + 1));
            }
        }
        return changed_;
    }

    /// For loops whose passes differ, and that one kernel has cut or blocked: does the same in the other. The shorter
    /// loop is taken to be the longer's start, or with `as_tail` its end.
    constexpr bool align_loops(bool as_tail) {
        for (std::uint32_t a = 0; a < trace_.size && !changed_; ++a) {
            for (std::uint32_t b = 0; trace_.steps[a].passes.index != 0 && b < trace_.size && !changed_; ++b) {
                const Passes& longer = trace_.steps[a].passes;
                const Passes& shorter = trace_.steps[b].passes;
                if (shorter.index == 0 || kernel_of(a) == kernel_of(b) || has_index(kernel_of(b), longer.index) ||
                    has_index(kernel_of(a), shorter.index)) {
                    continue;
                }
                const Polynomial whole = algebra_[longer.symbol];
                const Polynomial part = algebra_[shorter.symbol];
                const std::int64_t times = whole.leading().atoms == part.leading().atoms && part.leading().atoms != 0
                                               ? whole.leading().factor / part.leading().factor
                                               : 0;
                if (times > 1 && times <= Refinements::most_unrolled) {
                    add(Refinement::Kind::unroll, longer.index, Polynomial::of(times));
                } else if (algebra_.holds(whole - part)) {
                    add(Refinement::Kind::cut, longer.index, as_tail ? whole - part : part);
                }
            }
        }
        return changed_;
    }

    /// Finds an open condition that a count turns on. If that depends on an index it becomes a fork. Otherwise it is
    /// returned, as a polynomial on whose sign to make two cases of the whole proof.
    constexpr Polynomial split_cases(bool may_fork) {
        for (std::uint32_t stage = 0; stage < 2; ++stage) {  // Whether a loop makes a pass at all comes last.
            for (std::uint32_t i = 0; i < trace_.size && !changed_; ++i) {
                const Step& step = trace_.steps[i];
                if (step.passes.symbol == 0) {
                    continue;
                }
                const Polynomial count = settled(algebra_, algebra_[step.passes.symbol]);
                const Polynomial sign = stage == 0 ? deciding_sign(algebra_, count) : count - 1;
                if (sign.size == 0 ||
                    (stage != 0 && (!may_fork || step.passes.fewest != 0 || !algebra_.is_open(sign)))) {
                    continue;
                }
                if (algebra_.indices_of(sign) == 0) {
                    return sign;
                }
                if (may_fork) {
                    add(Refinement::Kind::fork, innermost_index(sign), sign);
                }
            }
        }
        return {};
    }

    constexpr bool has_changed() const { return changed_; }

private:
    static constexpr std::uint32_t few = 8;
    static constexpr std::uint32_t max_ids = 256;

    constexpr std::uint32_t kernel_of(std::uint32_t step) const {
        std::uint32_t k = 0;
        while (step < trace_.starts[k] || step >= trace_.stops[k]) {
            ++k;
        }
        return k;
    }

    constexpr bool has_index(std::uint32_t kernel, std::uint32_t index) const {
        std::uint32_t i = trace_.starts[kernel];
        while (i < trace_.stops[kernel] && trace_.steps[i].passes.index != index) {
            ++i;
        }
        return i < trace_.stops[kernel];
    }

    constexpr void add(Refinement::Kind kind, std::uint32_t index, const Polynomial& where) {
        const Symbol symbol = algebra_.keep(where);
        for (std::uint32_t i = 0; i < refinements_.size; ++i) {
            const Refinement& old = refinements_.at[i];
            if (old.kind == kind && old.index == index && old.where == symbol) {
                return;
            }
        }
        if (refinements_.size < Refinements::capacity) {
            refinements_.at[refinements_.size++] = {kind, index, symbol};
            changed_ = true;
        }
    }

    /// Of the indices that `p` depends on, the one whose loop lies deepest in the trace, or zero.
    constexpr std::uint32_t innermost_index(const Polynomial& p) const {
        const std::uint64_t indices = algebra_.indices_of(p);
        std::uint32_t found = 0;
        std::uint32_t until = trace_.size;
        for (std::uint32_t i = 0; indices != 0 && i < until; ++i) {
            const Step& step = trace_.steps[i];
            if (step.passes.index != 0 && (algebra_.atom(step.passes.index).own_bit & indices) != 0) {
                found = step.passes.index;
                if ((indices & ~(step.passes.indices | algebra_.atom(found).own_bit)) == 0) {
                    until = step.other;
                }
            }
        }
        return found;
    }

    constexpr void look_into(const Polynomial& p) {
        for (std::uint32_t i = 0; i < p.size; ++i) {
            for (Monomial rest = p.terms[i].atoms; rest != 0; rest >>= 8U) {
                look_into(rest & 255U);
            }
        }
    }

    constexpr void look_into(std::uint32_t id) {
        const Atom atom = algebra_.atom(id);
        if (seen_[id] || atom.kind == Atom::Kind::index) {
            return;
        }
        seen_[id] = true;
        if (atom.kind == Atom::Kind::operation && (atom.op == Operator::quotient || atom.op == Operator::remainder)) {
            if (const Polynomial& by = algebra_[atom.operands[1]]; by.is_constant()) {
                make_divisible(algebra_[atom.operands[0]], by.constant());
            }
        } else if (atom.indices != 0) {
            cut_at_sign(turns_on(algebra_, atom), atom.kind == Atom::Kind::zero);
        }
        for (std::uint32_t i = 0; i < 3 && atom.op != Operator::data; ++i) {
            look_into(algebra_[atom.operands[i]]);
        }
    }

    /// Cuts where `p` changes its sign, if it is a multiple of an index plus something that is the same in all passes.
    constexpr void cut_at_sign(const Polynomial& p, bool at_zero) {
        const std::uint32_t index = innermost_index(p);
        if (const Atom& it = algebra_.atom(index); index != 0 && it.high < 4) {
            return add(Refinement::Kind::unroll, index, Polynomial::of(it.high + 2));
        }
        for (std::uint32_t i = 0; index != 0 && i < p.size; ++i) {
            const std::int64_t factor = p.terms[i].factor;
            const Polynomial rest = p - Polynomial::of(factor, index);
            if (p.terms[i].atoms != index || (algebra_.indices_of(rest) & algebra_.atom(index).own_bit) != 0) {
                continue;
            }
            // With `rest` as `size * whole + left`, the sign is open only in the few passes that `left` has a say in.
            const std::int64_t size = magnitude(factor);
            Polynomial whole{};
            for (std::uint32_t t = 0; t < rest.size; ++t) {
                whole.add(rest.terms[t].factor % size == 0 ? rest.terms[t].factor / size : 0, rest.terms[t].atoms);
            }
            const Polynomial left = rest - whole * size;
            make_divisible(left, size);
            for (std::uint32_t side = 0; side < 2 && has_few_values(algebra_, left); ++side) {
                const Polynomial passes =
                    whole + floor_div(side == 0 ? algebra_.lowest(left) : algebra_.highest(left), size);
                add(Refinement::Kind::cut, index, factor > 0 ? -passes : passes + (at_zero && size == 1 ? 0 : 1));
            }
        }
    }

    /// Notes the moduli that make each term of `p` either a multiple of `divisor` or small.
    constexpr void make_divisible(const Polynomial& p, std::int64_t divisor) {
        for (std::uint32_t i = 0; i < p.size; ++i) {
            const std::int64_t modulus = divisor / gcd(divisor, magnitude(p.terms[i].factor));
            for (Monomial rest = p.terms[i].atoms; rest != 0 && modulus > 1; rest >>= 8U) {
                const Atom& atom = algebra_.atom(rest);
                const bool is_index = atom.kind == Atom::Kind::index;
                const std::int64_t old = most(moduli_[rest & 255U], 1U);
                const std::int64_t both = old / gcd(old, modulus) * modulus;
                if (atom.kind == Atom::Kind::extra) {
                    continue;
                }
                if (is_index ? both > Refinements::most_unrolled
                             : atom.high_now < most<std::int64_t>(modulus, few) || both > Buffer::max_pages) {
                    continue;
                }
                moduli_[rest & 255U] = static_cast<std::uint32_t>(both);
                last_divided_ = most(last_divided_, rest & 255U);
                if (is_index) {
                    make_divisible(algebra_[atom.operands[0]], both);
                }
            }
        }
    }

    const Trace& trace_;
    Algebra& algebra_;
    Refinements& refinements_;
    bool seen_[max_ids] = {};
    std::uint32_t moduli_[max_ids] = {};
    std::uint32_t last_divided_ = 0;
    bool changed_ = false;
};

}  // namespace sluice::detail
