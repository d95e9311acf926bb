// A float32 that the vector unit takes as its bits.
#pragma once

#include <sluice/kernel/port/target.hpp>

#include <cstdint>

namespace sluice {

class Number;

namespace detail {

template <class T, class = void>
inline constexpr bool is_opaque = false;
template <class T>
inline constexpr bool is_opaque<T, typename T::IsOpaque> = true;

/// A run-time value for a place where the checker has no use for it. The checker gives a stand-in.
template <class Value>
SLUICE_INLINE constexpr std::uint32_t unseen(const Value& value) {
    if constexpr (is_opaque<Value>) {
        return stand_in_for(value);
    } else {
        return static_cast<std::uint32_t>(value);
    }
}

/// The stand-in of a proof. A kernel that reads it is no constant expression.
inline constexpr std::uint32_t unreadable = 0xffffffffU;
/// The stand-in with which the checker looks for an accessor's own transfers. They then do nothing.
inline constexpr std::uint32_t inert = 0xfffffffeU;

constexpr std::uint32_t bits_of(Number number);

}  // namespace detail

/// A float32 operand of a vector function: a constant, or a run-time argument that is declared as `(Number) name`. A
/// kernel can pass it on but cannot read its value, since the checker does not know that.
/// Example: x.mul(args.scale).add(0.5F);
class Number {
public:
    constexpr Number() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): `tile.mul(0.5F)`
    constexpr Number(float value) : bits_(__builtin_bit_cast(std::uint32_t, value)) {}

    template <class Word, class = typename Word::IsOpaque>
    Number(const Word& word)  // NOLINT(google-explicit-constructor): `tile.mul(args.scale)`
        SLUICE_DETAIL_SLIP(
            "this run-time argument is an integer, and a vector function takes a float. Fix: declare it as `(Number) "
            "name` in SLUICE_ARGUMENTS.");

    /// The number whose 32 bits are the integer `bits`, which may be a run-time value.
    template <class Bits>
    static constexpr Number from_bits(const Bits& bits) {
        Number number;
        number.bits_ = detail::unseen(bits);
        return number;
    }

private:
    friend constexpr std::uint32_t detail::bits_of(Number number);

    std::uint32_t bits_ = 0;
};

SLUICE_INLINE constexpr std::uint32_t detail::bits_of(Number number) { return number.bits_; }

}  // namespace sluice
