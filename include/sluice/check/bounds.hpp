// Interval arithmetic on a kernel's integers, in the types that C++ gives them.
#pragma once

#include <sluice/kernel/integers.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// An integer's type after promotion. Arithmetic on two of them takes the later one.
enum class IntegerType : std::uint8_t { int32, uint32, int64, uint64 };

struct Bounds {
    static constexpr std::int64_t unbounded = 0xffffffff;  ///< The most that an argument or an index can be.
    static constexpr std::int64_t endless = INT64_MAX;     ///< For `uint64` it stands for all that is larger too.

    std::int64_t low = 0;
    std::int64_t high = unbounded;
    std::uint32_t symbol = 0;  ///< One more than its place among the arguments, if it is an argument as it arrived.
    IntegerType type = IntegerType::uint32;

    /// Every value of `type`.
    static constexpr Bounds whole(IntegerType type) {
        switch (type) {
            case IntegerType::int32: return {INT32_MIN, INT32_MAX, 0, type};
            case IntegerType::uint32: return {};
            case IntegerType::int64: return {-endless, endless, 0, type};
            default: return {0, endless, 0, type};
        }
    }

    /// A result of `type`. One that could wrap around has no bounds.
    static constexpr Bounds between(std::int64_t low, std::int64_t high, IntegerType type) {
        const Bounds all = whole(type);
        return low < all.low || high > all.high || high == endless ? all : Bounds{low, high, 0, type};
    }

    /// The value after a conversion.
    constexpr Bounds as(IntegerType other) const {
        if (other == type) {
            return *this;
        }
        const std::int64_t cut = static_cast<std::uint32_t>(low);
        return low == high && other == IntegerType::uint32 ? Bounds{cut, cut} : between(low, high, other);
    }

    /// Whether sums with it cannot overflow the arithmetic here.
    constexpr bool is_moderate() const { return low > -endless / 2 && high < endless / 2; }
};

template <class T>
constexpr Bounds bounds_of(const T& value) {
    if constexpr (std::is_integral_v<T>) {
        constexpr bool is_signed = std::is_signed_v<decltype(+value)>;
        constexpr auto type = static_cast<IntegerType>((sizeof value > 4 ? 2 : 0) + (is_signed ? 0 : 1));
        return Bounds::between(static_cast<std::int64_t>(value), static_cast<std::int64_t>(value), type);
    } else {
        return bounds_of(static_cast<std::uint32_t>(value));
    }
}

/// Each takes operands of one type, and gives a result of that type.
namespace interval {

constexpr Bounds sum(const Bounds& x, const Bounds& y) {
    return x.is_moderate() && y.is_moderate() ? Bounds::between(x.low + y.low, x.high + y.high, x.type)
                                              : Bounds::whole(x.type);
}

constexpr Bounds difference(const Bounds& x, const Bounds& y) {
    return x.is_moderate() && y.is_moderate() ? Bounds::between(x.low - y.high, x.high - y.low, x.type)
                                              : Bounds::whole(x.type);
}

constexpr Bounds product(const Bounds& x, const Bounds& y) {
    const bool fits = x.low >= 0 && y.low >= 0 && (y.high == 0 || x.high < Bounds::endless / y.high);
    return fits ? Bounds::between(x.low * y.low, x.high * y.high, x.type) : Bounds::whole(x.type);
}

/// The quotient of a value that may be any word keeps no bound, so that it too is refused as an unbounded index.
constexpr Bounds quotient(const Bounds& x, const Bounds& y) {
    const bool bounded = x.low >= 0 && y.low > 0 && x.is_moderate();
    return bounded ? Bounds::between(x.high >= Bounds::unbounded ? 0 : x.low / y.high,
                                     x.high >= Bounds::unbounded ? x.high : x.high / y.low, x.type)
                   : Bounds::whole(x.type);
}

/// The remainder of a negative number is negative.
constexpr Bounds remainder(const Bounds& x, const Bounds& y) {
    if (y.low <= 0 || !y.is_moderate()) {
        return Bounds::whole(x.type);
    }
    return Bounds::between(x.low < 0 ? 1 - y.high : 0, least(most<std::int64_t>(x.high, 0), y.high - 1), x.type);
}

constexpr Bounds common_bits(const Bounds& x, const Bounds& y) {
    return Bounds::between(0, least(x.low < 0 ? Bounds::endless : x.high, y.low < 0 ? Bounds::endless : y.high),
                           x.type);
}

/// For `|` and `^`, which give no more than a sum.
constexpr Bounds mixed_bits(const Bounds& x, const Bounds& y) {
    return x.low >= 0 && y.low >= 0 ? Bounds::between(0, least(sum(x, y).high, Bounds::whole(x.type).high), x.type)
                                    : Bounds::whole(x.type);
}

constexpr Bounds truth(const Bounds& /*x*/, const Bounds& /*y*/) { return {0, 1, 0, IntegerType::int32}; }

// A shift's result has the type of its left operand.

constexpr Bounds shifted_up(const Bounds& x, const Bounds& y) {
    const bool small = y.low >= 0 && y.high < 32;
    return small ? product(x, {std::int64_t{1} << y.low, std::int64_t{1} << y.high}) : Bounds::whole(x.type);
}

constexpr Bounds shifted_down(const Bounds& x, const Bounds& /*y*/) {
    return x.low >= 0 ? Bounds::between(0, x.high, x.type) : Bounds::whole(x.type);
}

}  // namespace interval
}  // namespace sluice::detail
