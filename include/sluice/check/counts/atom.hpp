// Atoms: the variables of the polynomials. An atom stands for a value that is no polynomial in the others, such as an
// argument, a loop's index, a quotient, or a sum that may wrap at 32 bits. The prover treats it as an uninterpreted
// term with an interval and up to two inequalities. No atom is negative.
#pragma once

#include <sluice/check/counts/bounds.hpp>

#include <cstdint>

namespace sluice::detail {

/// The number of a polynomial that an `Algebra` keeps. Zero is the polynomial zero.
using Symbol = std::uint16_t;

/// What an atom stands for. Equal definitions give the same atom.
struct Definition {
    enum class Kind : std::uint8_t {
        operation,     ///< `op` on the operands, with `number` as in an `Expression`.
        index,         ///< Of the loop of as many passes as the operand, and `number` tells such loops apart.
        wrapped,       ///< The operand modulo 2^32.
        not_negative,  ///< One if the operand is not negative, and else zero.
        zero,          ///< One if the operand is zero.
        blocks,        ///< The atom `number` is its modulus times this,
        extra,         ///< plus this.
        total,         ///< The sum of the operand over the index `number`.
    };

    Kind kind;
    Operator op;
    Symbol operands[3];
    std::uint32_t number;
    std::int64_t low;  ///< These two hold wherever the atom is used.
    std::int64_t high;
};

/// A definition, with what is known of its value under the present assumptions.
struct Atom : Definition {
    std::int64_t low_now;  ///< These hold under what is assumed.
    std::int64_t high_now;
    std::uint64_t indices;  ///< A bit for each index that it depends on.
    std::uint64_t own_bit;  ///< For an index.
    Symbol facts[2];        ///< Polynomials in it that are never negative.
    std::uint32_t modulus;  ///< If it is not zero, the atom is written as its blocks and its extra.

    /// Whether its operands decide its value.
    constexpr bool is_computed() const {
        return kind == Kind::operation ? op >= Operator::table : kind >= Kind::wrapped && kind <= Kind::zero;
    }
};

}  // namespace sluice::detail
