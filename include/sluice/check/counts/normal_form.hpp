// Polynomial normal form: turns an expression on 32-bit words into a polynomial over the integers with the same value.
//
// Sums and products obey the ring laws modulo 2^32, so they may be expanded and reordered freely. Where the word's own
// value matters, as in a comparison, a division or the result, the polynomial must be shown to fit 32 bits. Otherwise
// it becomes an atom that stands for its wrapped value. So two forms are equal here only if they are equal on the
// device.
#pragma once

#include <sluice/check/counts/algebra.hpp>
#include <sluice/check/counts/expressions.hpp>
#include <sluice/check/counts/settle.hpp>

#include <cstdint>

namespace sluice::detail {

/// Normalises the expressions of one trace, under the assumptions that `algebra` holds at the time.
class NormalForm {
public:
    /// `indices` has the value of the index of each loop, by its depth.
    constexpr NormalForm(const Expressions& expressions, Algebra& algebra, const Symbol* indices)
        : expressions_(expressions), algebra_(algebra), indices_(indices) {}

    constexpr Polynomial of(std::uint32_t expression) { return as_word(congruent(expression)); }

    constexpr Polynomial variable(std::uint32_t number) {
        const ValueRange range = expressions_.variable(number).range;
        return algebra_.value_of(
            algebra_.find({Atom::Kind::operation, Operator::variable, {}, number, range.low, range.high}));
    }

    /// One if `p` is not negative, and else zero.
    constexpr Polynomial not_negative(const Polynomial& p) {
        if (algebra_.holds(p) || algebra_.holds(-p - 1)) {
            return Polynomial::of(algebra_.holds(p) ? 1 : 0);
        }
        if (algebra_.lowest(p, 1, true) == -1 && algebra_.highest(p, true) == 0) {
            return p + 1;
        }
        if (p.is_lost || p.leading().factor < 0) {
            return p.is_lost ? p : -not_negative(-p - 1) + 1;
        }
        return truth(Atom::Kind::not_negative, in_lowest_terms(p));
    }

    /// `p / divisor` or `p % divisor`, for a `p` that is not negative. Whole multiples of the divisor come out first.
    constexpr Polynomial divided(Operator op, const Polynomial& p, std::int64_t divisor) {
        Polynomial whole{};
        Polynomial rest{};
        for (std::uint32_t i = 0; i < p.size; ++i) {
            const Term& term = p.terms[i];
            const std::int64_t times =
                term.atoms == 0 || term.factor % divisor == 0 ? floor_div(term.factor, divisor) : 0;
            whole.add(times, term.atoms);
            rest.add(term.factor - times * divisor, term.atoms);
        }
        if (p.is_lost || !algebra_.holds(rest)) {
            whole = {};
            rest = p;
        }
        if (algebra_.holds(-rest + (divisor - 1))) {
            return op == Operator::quotient ? whole : rest;
        }
        return (op == Operator::quotient ? whole : Polynomial{}) +
               algebra_.value_of(algebra_.quotient_or_remainder(op, rest, divisor));
    }

private:
    static constexpr std::int64_t word_size = Bounds::unbounded + 1;

    /// A polynomial that equals the expression modulo 2^32.
    constexpr Polynomial congruent(std::uint32_t id) {
        const Expression& it = expressions_[id];
        switch (it.op) {
            case Operator::constant: return Polynomial::of(it.number);
            case Operator::variable: return variable(it.number);
            case Operator::index: return settled(algebra_, algebra_[indices_[it.number]]);
            case Operator::sum:
            case Operator::difference:
            case Operator::product: return in_ring(it.op, congruent(it.operands[0]), congruent(it.operands[1]));
            case Operator::choice: return choice(it);
            case Operator::table: {
                const Polynomial index = of(it.operands[0]);
                return atom(it.op, expressions_.entries(it.number, bounds(index)), index, {}, {}, it.number);
            }
            case Operator::data: return atom(it.op, {}, of(it.operands[0]), of(it.operands[1]));
            default: return operation(it.op, of(it.operands[0]), of(it.operands[1]));
        }
    }

    /// Each factor becomes the one nearest to zero that is the same modulo 2^32.
    static constexpr Polynomial reduced(const Polynomial& p) {
        Polynomial result = p;
        for (std::uint32_t i = 0; i < p.size; ++i) {
            if (const std::int64_t turns = floor_div(p.terms[i].factor + word_size / 2, word_size); turns != 0) {
                result.add(-turns * word_size, p.terms[i].atoms);
            }
        }
        return result;
    }

    constexpr Polynomial in_ring(Operator op, const Polynomial& a, const Polynomial& b) {
        const Polynomial result = op == Operator::sum ? a + b : (op == Operator::difference ? a - b : a * b);
        return result.is_lost ? atom(op, {}, as_word(a), as_word(b)) : reduced(result);
    }

    constexpr Polynomial as_word(const Polynomial& p) {
        if (algebra_.holds(p) && (algebra_.highest(p) < word_size || algebra_.holds(-p + Bounds::unbounded))) {
            return p;
        }
        if (algebra_.holds(-p - 1) && algebra_.holds(p + word_size)) {
            return p + word_size;
        }
        return algebra_.value_of(
            algebra_.find({Atom::Kind::wrapped, {}, {algebra_.keep(p), 0, 0}, 0, 0, Bounds::unbounded}));
    }

    constexpr Polynomial operation(Operator op, const Polynomial& a, const Polynomial& b) {
        const std::int64_t by = b.is_constant() ? b.constant() : 0;
        if (op == Operator::less || op == Operator::equal) {
            return op == Operator::less ? not_negative(b - a - 1) : zero(a - b);
        }
        if (op == Operator::smaller || op == Operator::larger) {
            return extreme(op, a, b);
        }
        if (op == Operator::shifted_up && b.is_constant() && by < 32) {
            return in_ring(Operator::product, a, Polynomial::of(std::int64_t{1} << by));
        }
        if (op == Operator::shifted_down && b.is_constant() && by < 32) {
            return divided(Operator::quotient, a, std::int64_t{1} << by);
        }
        if (op == Operator::common_bits && b.is_constant() && (by & (by + 1)) == 0) {
            return divided(Operator::remainder, a, by + 1);
        }
        if ((op == Operator::quotient || op == Operator::remainder) && by > 0) {
            return divided(op, a, by);
        }
        const bool mixes_bits =
            op == Operator::common_bits || op == Operator::either_bits || op == Operator::differing_bits;
        if (mixes_bits && a == b) {
            return op == Operator::differing_bits ? Polynomial{} : a;
        }
        const Bounds all = apply(op, bounds(a), bounds(b));
        return mixes_bits && algebra_.keep(a) > algebra_.keep(b) ? atom(op, all, b, a) : atom(op, all, a, b);
    }

    constexpr Polynomial zero(const Polynomial& p) {
        if (algebra_.holds(p) || algebra_.holds(-p)) {
            return not_negative(algebra_.holds(p) ? -p : p);
        }
        return p.is_lost ? p : truth(Atom::Kind::zero, p.leading().factor < 0 ? -p : p);
    }

    constexpr Polynomial truth(Atom::Kind kind, const Polynomial& p) {
        return algebra_.value_of(algebra_.find({kind, {}, {algebra_.keep(p), 0, 0}, 0, 0, 1}));
    }

    constexpr Polynomial extreme(Operator op, const Polynomial& a, const Polynomial& b) {
        const std::int64_t sign = op == Operator::smaller ? 1 : -1;
        if (algebra_.holds((b - a) * sign) || algebra_.holds((a - b) * sign)) {
            return algebra_.holds((b - a) * sign) ? a : b;
        }
        const Symbol x = algebra_.keep(a);
        const Symbol y = algebra_.keep(b);
        const Bounds all = apply(op, bounds(a), bounds(b));
        const std::uint32_t id =
            algebra_.find({Atom::Kind::operation, op, {least(x, y), most(x, y), 0}, 0, all.low, all.high});
        if (is_total(a) && is_total(b)) {
            algebra_.define(id, (a - Polynomial::of(1, id)) * sign, (b - Polynomial::of(1, id)) * sign);
        }
        return algebra_.value_of(id);
    }

    constexpr Polynomial choice(const Expression& it) {
        const Polynomial first = not_negative(of(it.operands[0]) - 1);
        if (first.is_constant()) {
            return congruent(it.operands[first.constant() != 0 ? 1 : 2]);
        }
        const Polynomial a = of(it.operands[1]);
        const Polynomial b = of(it.operands[2]);
        if ((a - b).is_constant() || (algebra_.highest(a, true) <= 1 && algebra_.highest(b, true) <= 1)) {
            return b + first * (a - b);
        }
        return atom(it.op, either({0, 1}, bounds(a), bounds(b)), first, a, b);
    }

    /// Whether an operand is defined even where its loop makes no pass. Only then can its atom have facts, since the
    /// counts of nested loops get multiplied.
    constexpr bool is_total(const Polynomial& p) const { return algebra_.lowest(p, 1, true) >= 0; }

    /// For a word, wherever it is used.
    constexpr Bounds bounds(const Polynomial& p) const {
        const std::int64_t low = least(most<std::int64_t>(algebra_.lowest(p, 1, true), 0), Bounds::unbounded);
        return {low, most(least(algebra_.highest(p, true), Bounds::unbounded), low)};
    }

    constexpr Polynomial atom(Operator op, const Bounds& all, const Polynomial& a, const Polynomial& b,
                              const Polynomial& c = {}, std::uint32_t number = 0) {
        return algebra_.value_of(algebra_.find({Atom::Kind::operation,
                                                op,
                                                {algebra_.keep(a), algebra_.keep(b), algebra_.keep(c)},
                                                number,
                                                all.low,
                                                all.high}));
    }

    const Expressions& expressions_;
    Algebra& algebra_;
    const Symbol* indices_;
};

}  // namespace sluice::detail
