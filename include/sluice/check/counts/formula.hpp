// The symbolic expression that a run-time value carries while the kernels are recorded: how it was computed from the
// arguments and the loops' indices.
#pragma once

#include <sluice/check/counts/bounds.hpp>

#include <cstdint>

namespace sluice::detail {

/// An expression on 32-bit words, in postfix order. It holds no pointer, since that is how the checker tells a value
/// from a handle among a body's captures. An empty one is unknown: the value is too long to write down, may be
/// undefined, or may not fit a word. Such a value can be an address or a page's number, but no count.
struct Formula {
    static constexpr std::uint32_t capacity = 48;

    std::uint32_t size = 0;
    std::uint32_t tokens[capacity] = {};  ///< Each has an `Operator` in its low byte, and a leaf's number above that.

    static constexpr Formula leaf(Operator op, std::uint32_t number) {
        return {1, {number << 8U | static_cast<std::uint32_t>(op)}};
    }

    static constexpr Formula of_constant(std::uint32_t word) {
        if (word >> 24U == 0) {
            return leaf(Operator::constant, word);
        }
        Formula wide = leaf(Operator::constant, word >> 8U);
        wide.apply(Operator::product, leaf(Operator::constant, 256));
        wide.apply(Operator::sum, leaf(Operator::constant, word & 255U));
        return wide;
    }

    constexpr void append(const Formula& operand) {
        if (size == 0 || operand.size == 0 || size + operand.size >= capacity) {
            size = 0;
            return;
        }
        for (std::uint32_t i = 0; i < operand.size; ++i) {
            tokens[size++] = operand.tokens[i];
        }
    }

    /// Makes this the first operand of `op`, and `operand` its last.
    constexpr void apply(Operator op, const Formula& operand) {
        append(operand);
        if (size != 0) {
            tokens[size++] = static_cast<std::uint32_t>(op);
        }
    }
};

}  // namespace sluice::detail
