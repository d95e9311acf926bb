// Simplifies a polynomial under what is assumed now, which may be more than when it was made.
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
    if (it.operands[0] == 0 && it.operands[1] == 0) {
        return itself;
    }
    const Polynomial sign = turns_on(algebra, it);
    if (sign.size == 0) {
        const bool divides =
            it.kind == Atom::Kind::operation && (it.op == Operator::quotient || it.op == Operator::remainder);
        const Polynomial a = divides ? settled(algebra, algebra[it.operands[0]]) : itself;
        const Polynomial& b = algebra[it.operands[1]];
        if (!a.is_constant() || !b.is_constant() || a.constant() < 0 || b.constant() <= 0) {
            return itself;
        }
        return Polynomial::of(it.op == Operator::quotient ? a.constant() / b.constant() : a.constant() % b.constant());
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
    Polynomial sum;
    for (std::uint32_t i = 0; i < p.size; ++i) {
        const Term& term = p.terms[i];
        Polynomial product = term.atoms == 0 ? Polynomial::of(1) : settled_atom(algebra, term.atoms & 255U);
        for (Monomial rest = term.atoms >> 8U; rest != 0; rest >>= 8U) {
            product = product * settled_atom(algebra, rest & 255U);
        }
        sum.add(product, term.factor);
    }
    return sum.is_lost || p.is_lost ? p : sum;
}

}  // namespace sluice::detail
