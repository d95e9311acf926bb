// Simplification under assumptions. A polynomial is "settled" by replacing each atom whose value the present
// assumptions decide, such as a comparison or a minimum; they may decide more than when it was made. This file also
// picks the conditions for case splits, and rewrites between quotients and remainders.
#pragma once

#include <sluice/check/counts/algebra.hpp>

#include <cstdint>

namespace sluice::detail {

constexpr Polynomial settled(const Algebra& algebra, const Polynomial& p);

/// A polynomial on whose sign the atom's value turns, or zero if there is none.
constexpr Polynomial turns_on(const Algebra& algebra, const Atom& atom) {
    const Polynomial& first = algebra[atom.operands[0]];
    if (atom.kind == Atom::Kind::operation) {
        const bool is_extreme = atom.op == Operator::smaller || atom.op == Operator::larger;
        return is_extreme ? first - algebra[atom.operands[1]]
                          : (atom.op == Operator::choice ? first - 1 : Polynomial{});
    }
    const bool compares =
        atom.kind == Atom::Kind::not_negative || atom.kind == Atom::Kind::zero || atom.kind == Atom::Kind::wrapped;
    return compares ? first : Polynomial{};
}

/// The atom itself, unless its value is decided.
constexpr Polynomial settled_atom(const Algebra& algebra, std::uint32_t id) {
    const Atom& it = algebra.atom(id);
    const Polynomial itself = Polynomial::of(1, id);
    if (it.low_now == it.high_now) {
        return Polynomial::of(it.low_now);
    }
    if (!it.is_computed()) {
        return itself;
    }
    const Polynomial sign = turns_on(algebra, it);
    if (sign.size == 0) {
        const bool computes = it.kind == Atom::Kind::operation && it.op >= Operator::sum;
        const Polynomial a = computes ? settled(algebra, algebra[it.operands[0]]) : itself;
        const Polynomial b = a.is_constant() ? settled(algebra, algebra[it.operands[1]]) : itself;
        const Bounds x{a.constant(), a.constant()};
        const Bounds y{b.constant(), b.constant()};
        return b.is_constant() && x.fits_word() && y.fits_word() && is_defined(it.op, y)
                   ? Polynomial::of(apply(it.op, x, y).low)
                   : itself;
    }
    const Polynomial p = settled(algebra, sign);
    const bool holds = algebra.holds(p);
    if (it.kind == Atom::Kind::zero) {
        const bool differs = algebra.holds(holds ? p - 1 : -p - 1);
        return differs ? Polynomial{} : (holds && algebra.holds(-p) ? Polynomial::of(1) : itself);
    }
    if (it.kind == Atom::Kind::wrapped) {
        return holds && algebra.holds(-p + Bounds::unbounded) ? p : itself;
    }
    const bool is_extreme = it.op == Operator::smaller || it.op == Operator::larger;
    if (!holds && !algebra.holds(is_extreme ? -p : -p - 1)) {
        return itself;
    }
    if (it.kind == Atom::Kind::not_negative) {
        return Polynomial::of(holds ? 1 : 0);
    }
    const std::uint32_t chosen = is_extreme ? (holds == (it.op == Operator::larger) ? 0 : 1) : (holds ? 1 : 2);
    return settled(algebra, algebra[it.operands[chosen]]);
}

constexpr Polynomial settled(const Algebra& algebra, const Polynomial& p) {
    Polynomial sum{};
    for (std::uint32_t i = 0; i < p.size; ++i) {
        const Term& term = p.terms[i];
        const Atom& first = algebra.atom(term.atoms);
        if (term.atoms == 0 || (term.atoms <= 255 && first.low_now != first.high_now && !first.is_computed())) {
            sum.add(term.factor, term.atoms);
            continue;
        }
        Polynomial product = settled_atom(algebra, term.atoms & 255U);
        for (Monomial rest = term.atoms >> 8U; rest != 0; rest >>= 8U) {
            product = product * settled_atom(algebra, rest & 255U);
        }
        sum.add(product, term.factor);
    }
    return sum.is_lost || p.is_lost ? p : sum;
}

/// Whether each unknown of `p` has only a few values.
constexpr bool has_few_values(const Algebra& algebra, const Polynomial& p) {
    bool few = true;
    for (std::uint32_t i = 0; i < p.size; ++i) {
        for (Monomial rest = p.terms[i].atoms; rest != 0; rest >>= 8U) {
            few = few && algebra.atom(rest).high_now - algebra.atom(rest).low_now < 12;
        }
    }
    return few;
}

constexpr Polynomial deciding_sign(const Algebra& algebra, const Polynomial& p);

/// A polynomial whose sign is open and would help to decide an atom, or zero. What the atom is made of comes first.
constexpr Polynomial deciding_sign(const Algebra& algebra, std::uint32_t id) {
    const Atom& it = algebra.atom(id);
    if (const Polynomial sign = settled(algebra, turns_on(algebra, it)); sign.size != 0) {
        const Polynomial deeper = deciding_sign(algebra, sign);
        const Polynomial own = it.kind == Atom::Kind::zero && algebra.holds(sign) ? sign - 1 : sign;
        const bool is_own_simpler =
            deeper.size == 0 || (has_few_values(algebra, deeper) && !has_few_values(algebra, sign));
        return is_own_simpler && algebra.is_open(own) ? own : deeper;
    }
    for (std::uint32_t i = 0; it.is_computed() && i < 2; ++i) {
        const Polynomial operand = settled(algebra, algebra[it.operands[i]]);
        if (!operand.is_constant() && has_few_values(algebra, operand)) {
            return deciding_sign(algebra, operand);
        }
    }
    const Polynomial itself = Polynomial::of(1, id);
    return has_few_values(algebra, itself) ? itself - (it.low_now + 1) : Polynomial{};
}

/// The same for any unknown of `p`, which is settled. A comparison comes before going through an unknown's few values.
constexpr Polynomial deciding_sign(const Algebra& algebra, const Polynomial& p) {
    Polynomial of_few{};
    for (std::uint32_t i = 0; i < p.size; ++i) {
        for (Monomial rest = p.terms[i].atoms; rest != 0; rest >>= 8U) {
            const Polynomial sign = deciding_sign(algebra, rest & 255U);
            if (!has_few_values(algebra, sign)) {
                return sign;
            }
            of_few = of_few.size == 0 ? sign : of_few;
        }
    }
    return of_few;
}

/// `p`, with each remainder written by its quotient.
constexpr Polynomial without_remainders(Algebra& algebra, const Polynomial& p) {
    for (std::uint32_t i = 0; i < p.size; ++i) {
        for (Monomial rest = p.terms[i].atoms; rest != 0; rest >>= 8U) {
            if (Atom it = algebra.atom(rest); it.op == Operator::remainder && it.facts[0] != 0) {
                const Polynomial whole = algebra[it.operands[0]];
                const std::int64_t divisor = algebra[it.operands[1]].constant();
                Polynomial next = p;
                next.add(-p.terms[i].factor, p.terms[i].atoms);
                next.add(whole - algebra.value_of(algebra.quotient_or_remainder(Operator::quotient, whole, divisor)) *
                                     divisor,
                         p.terms[i].factor, without(p.terms[i].atoms, rest & 255U));
                return next.is_lost ? p : without_remainders(algebra, next);
            }
        }
    }
    return p;
}

/// `p`, or the same without its remainders if that has fewer terms.
constexpr Polynomial simplest(Algebra& algebra, const Polynomial& p) {
    const Polynomial whole = algebra.has_quotient() ? without_remainders(algebra, p) : p;
    return whole.size < p.size ? whole : p;
}

/// `p`, in which each number that `model` has a quotient of is written by that quotient and its remainder.
constexpr Polynomial in_quotients_of(Algebra& algebra, Polynomial p, const Polynomial& model) {
    for (std::uint32_t i = 0; i < model.size; ++i) {
        const Monomial id = model.terms[i].atoms;
        if (const Atom& it = algebra.atom(id); id <= 255 && it.op == Operator::quotient && it.facts[0] != 0) {
            const Polynomial whole = algebra[it.operands[0]];
            const std::int64_t divisor = algebra[it.operands[1]].constant();
            const std::uint32_t remainder = algebra.quotient_or_remainder(Operator::remainder, whole, divisor);
            const Polynomial next =
                p + times_in(p, whole) * (Polynomial::of(divisor, id) + Polynomial::of(1, remainder) - whole);
            p = next.is_lost || whole.is_constant() ? p : next;
        }
    }
    return p;
}

/// Whether `p` is zero, in each of the cases that up to `cases` conditions make.
constexpr bool is_always_zero(Algebra& algebra, const Polynomial& p, std::uint32_t cases) {
    const Polynomial now = settled(algebra, p);
    if (algebra.is_zero(now) || algebra.is_zero(without_remainders(algebra, now))) {
        return true;
    }
    const Polynomial sign = cases == 0 ? Polynomial{} : deciding_sign(algebra, now);
    bool is_zero = sign.size != 0;
    for (std::uint32_t negative = 0; negative < 2 && is_zero; ++negative) {
        const Algebra::Mark mark = algebra.mark();
        algebra.assume(negative != 0 ? -sign - 1 : sign);
        is_zero = algebra.is_absurd() || is_always_zero(algebra, now, cases - 1);
        algebra.forget(mark);
    }
    return is_zero;
}

}  // namespace sluice::detail
