// Ways to split loops so that the conditions inside them are decided, and the search for those that a trace needs.
#pragma once

#include <sluice/check/counts/algebra.hpp>
#include <sluice/check/counts/settle.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// It applies to every loop with this index, so that the kernels' loops still line up.
struct Refinement {
    enum class Kind : std::uint8_t {
        cut,     ///< One loop up to the pass `where`, and one from there on.
        unroll,  ///< `where` passes in each, and then those that are left.
        fork,    ///< One copy of the body if `where` is not negative, and one if it is.
    };

    Kind kind = Kind::cut;
    std::uint32_t index = 0;
    Symbol where = 0;
};

struct Refinements {
    static constexpr std::uint32_t capacity = 32;
    static constexpr std::int64_t most_unrolled = 8;

    Refinement at[capacity] = {};
    std::uint32_t size = 0;
};

/// Reads the counts of a derived trace that could not be proved, and adds what might decide them.
class Refiner {
public:
    constexpr Refiner(const Trace& trace, Algebra& algebra, Refinements& refinements)
        : trace_(trace), algebra_(algebra), refinements_(refinements) {}

    /// Cuts and unrolls for the loops that use `buffers`, and says whether anything is new.
    constexpr bool split_loops(BufferSet buffers) {
        for (std::uint32_t i = 0; i < trace_.size; ++i) {
            if (const Step& step = trace_.steps[i]; step.passes.symbol != 0 && (step.flows & buffers) != 0) {
                look_into(algebra_[step.passes.symbol]);
            }
        }
        return changed_;
    }

    /// Finds an open condition on which the use of `buffers` turns. If that depends on an index it becomes a fork.
    /// Otherwise it is returned, as a polynomial on whose sign to make two cases of the whole proof.
    constexpr Polynomial split_cases(BufferSet buffers) {
        for (std::uint32_t longer = 0; longer < 2;
             ++longer) {  // Arms come first, and then loops that may make no pass.
            for (std::uint32_t i = 0; i < trace_.size; ++i) {
                const Step& step = trace_.steps[i];
                if (step.passes.symbol == 0 || !touches(i, buffers) || (longer == 0) != (step.count == 1)) {
                    continue;
                }
                const Polynomial count = settled(algebra_, algebra_[step.passes.symbol]);
                const Polynomial more = count - (step.passes.fewest + 1);
                const std::uint32_t index = innermost_index(count);
                if ((step.passes.fewest != 0 && step.count > most_cases) || !algebra_.is_open(more)) {
                    continue;
                }
                if (index == 0) {
                    return more;
                }
                if (add(Refinement::Kind::fork, index, more); changed_) {
                    return {};
                }
            }
        }
        return {};
    }

    constexpr bool has_changed() const { return changed_; }

private:
    static constexpr std::uint32_t most_cases = 8;

    /// A barrier matters only to a buffer that the same kernel uses.
    constexpr bool touches(std::uint32_t head, BufferSet buffers) const {
        const Step& loop = trace_.steps[head];
        BufferSet own = 0;
        for (BufferSet rest = loop.uses & buffers; rest != 0; rest &= rest - 1) {
            for (const std::uint8_t owner : trace_.owners[first_in(rest)]) {
                own |= owner != 0 && head >= trace_.starts[owner - 1] && head < trace_.stops[owner - 1] ? rest : 0;
            }
        }
        return own != 0;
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
        for (std::uint32_t i = 0; index != 0 && i < p.size; ++i) {
            const std::int64_t factor = p.terms[i].factor;
            const Polynomial rest = p - Polynomial::of(factor, index);
            if (p.terms[i].atoms != index || (algebra_.indices_of(rest) & algebra_.atom(index).own_bit) != 0) {
                continue;
            }
            if (factor == 1 || factor == -1) {
                add(Refinement::Kind::cut, index, factor == 1 ? -rest : rest + (at_zero ? 0 : 1));
            } else if (rest.is_constant()) {
                const std::int64_t whole = floor_div(rest.constant(), magnitude(factor));
                add(Refinement::Kind::cut, index, Polynomial::of(factor > 0 ? -whole : whole + 1));
            }
        }
    }

    /// Sees to it that each term of `p` is either a multiple of `divisor` or small.
    constexpr void make_divisible(const Polynomial& p, std::int64_t divisor) {
        for (std::uint32_t i = 0; i < p.size; ++i) {
            const std::int64_t modulus = divisor / gcd(divisor, magnitude(p.terms[i].factor));
            for (Monomial rest = p.terms[i].atoms; rest != 0 && modulus > 1; rest >>= 8U) {
                const std::uint32_t id = rest & 255U;
                const Atom atom = algebra_.atom(id);
                if (atom.high_now < modulus && atom.kind != Atom::Kind::index) {
                    continue;
                }
                if (atom.kind != Atom::Kind::index) {
                    changed_ = changed_ || atom.modulus == 0;
                    algebra_.divide(id, static_cast<std::uint32_t>(modulus));
                } else if (modulus <= Refinements::most_unrolled) {
                    make_divisible(algebra_[atom.operands[0]], modulus);
                    add(Refinement::Kind::unroll, id, Polynomial::of(modulus));
                }
            }
        }
    }

    const Trace& trace_;
    Algebra& algebra_;
    Refinements& refinements_;
    bool seen_[256] = {};
    bool changed_ = false;
};

}  // namespace sluice::detail
