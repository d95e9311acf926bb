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

/// A run-time value for a place where the checker has no use for it.
template <class Value>
SLUICE_INLINE constexpr std::uint32_t unseen([[maybe_unused]] const Value& value) {
    if constexpr (is_opaque<Value>) {
        return 0;
    } else {
        return static_cast<std::uint32_t>(value);
    }
}

constexpr std::uint32_t bits_of(Number number);

}  // namespace detail

/// A float32 for a vector function: a constant, or a run-time argument. A kernel cannot read its value, since the
/// checker does not know it.
class Number {
public:
    constexpr Number() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): `tile.mul(0.5F)`
    constexpr Number(float value) : bits_(__builtin_bit_cast(std::uint32_t, value)) {}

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
