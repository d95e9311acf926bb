// The interval domain: interval arithmetic on a kernel's integers, in the types that C++ gives them. A result that may
// wrap around becomes the whole range of its type.
#pragma once

#include <sluice/kernel/integers.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// An integer's type after promotion. Arithmetic on two of them takes the later one.
enum class IntegerType : std::uint8_t { int32, uint32, int64, uint64 };

/// What a run-time value can be made of.
enum class Operator : std::uint8_t {
    constant,
    variable,  ///< A run-time argument.
    index,     ///< Of a loop around the value.
    recorded,  ///< An expression that the trace holds already.
    data,      ///< A count from the data, which is another for each value of the two operands.
    table,     ///< The entry of a constant table at the operand.
    sum,
    difference,
    product,
    quotient,
    remainder,
    common_bits,
    either_bits,
    differing_bits,
    shifted_up,
    shifted_down,
    equal,
    less,
    smaller,
    larger,
    choice,
};

/// An interval with both ends included, and the C++ type of the value that lies in it.
struct Bounds {
    static constexpr std::int64_t unbounded = 0xffffffff;  ///< The most that an argument or an index can be.
    static constexpr std::int64_t endless = INT64_MAX;     ///< For `uint64` it stands for all that is larger too.

    std::int64_t low = 0;
    std::int64_t high = unbounded;
    IntegerType type = IntegerType::uint32;

    /// Every value of `type`.
    static constexpr Bounds whole(IntegerType type) {
        switch (type) {
            case IntegerType::int32: return {INT32_MIN, INT32_MAX, type};
            case IntegerType::uint32: return {};
            case IntegerType::int64: return {-endless, endless, type};
            default: return {0, endless, type};
        }
    }

    /// A result of `type`. One that could wrap around has no bounds.
    static constexpr Bounds between(std::int64_t low, std::int64_t high, IntegerType type) {
        const Bounds all = whole(type);
        return low < all.low || high > all.high || high == endless ? all : Bounds{low, high, type};
    }

    /// The value after a conversion.
    constexpr Bounds as(IntegerType other) const {
        if (other == type) {
            return *this;
        }
        const std::int64_t cut = static_cast<std::uint32_t>(low);
        return low == high && other == IntegerType::uint32 ? Bounds{cut, cut} : between(low, high, other);
    }

    constexpr bool is_one_value() const { return low == high; }
    constexpr bool fits_word() const { return low >= 0 && high <= unbounded; }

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
    return bounded ? Bounds::between(x.low / y.high, x.high >= Bounds::unbounded ? x.high : x.high / y.low, x.type)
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

constexpr Bounds truth(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1, IntegerType::int32}; }

// A shift's result has the type of its left operand.

constexpr Bounds shifted_up(const Bounds& x, const Bounds& y) {
    const bool small = y.low >= 0 && y.high < 32;
    return small ? product(x, {std::int64_t{1} << y.low, std::int64_t{1} << y.high}) : Bounds::whole(x.type);
}

constexpr Bounds shifted_down(const Bounds& x, const Bounds& y) {
    const bool small = y.low >= 0 && y.high < 32;
    return small && x.low >= 0 && x.is_moderate() ? quotient(x, {std::int64_t{1} << y.low, std::int64_t{1} << y.high})
           : x.low >= 0                           ? Bounds::between(0, x.high, x.type)
                                                  : Bounds::whole(x.type);
}

}  // namespace interval

/// Whether the device's result is defined for all these operands.
constexpr bool is_defined(Operator op, const Bounds& y) {
    const bool divides = op == Operator::quotient || op == Operator::remainder;
    const bool shifts = op == Operator::shifted_up || op == Operator::shifted_down;
    return divides ? y.low > 0 : !shifts || (y.low >= 0 && y.high < 32);
}

/// What the device computes from two words, where that is defined.
constexpr std::uint32_t on_words(Operator op, std::uint32_t x, std::uint32_t y) {
    switch (op) {
        case Operator::sum: return x + y;
        case Operator::difference: return x - y;
        case Operator::product: return x * y;
        case Operator::quotient: return x / y;
        case Operator::remainder: return x % y;
        case Operator::common_bits: return x & y;
        case Operator::either_bits: return x | y;
        case Operator::differing_bits: return x ^ y;
        case Operator::shifted_up: return x << y;
        case Operator::shifted_down: return x >> y;
        case Operator::equal: return x == y ? 1 : 0;
        case Operator::less: return x < y ? 1 : 0;
        case Operator::smaller: return least(x, y);
        default: return most(x, y);
    }
}

/// The bounds of `x op y`, for an operator with two operands.
constexpr Bounds apply(Operator op, const Bounds& x, const Bounds& y) {
    if (op == Operator::equal) {
        return interval::truth(x.is_one_value() && y.is_one_value() && x.low == y.low,
                               x.high < y.low || y.high < x.low);
    }
    if (op == Operator::less) {
        return interval::truth(x.high < y.low, x.low >= y.high);
    }
    if (x.low == x.high && y.low == y.high && x.type == IntegerType::uint32 && is_defined(op, y)) {
        const std::int64_t word = on_words(op, static_cast<std::uint32_t>(x.low), static_cast<std::uint32_t>(y.low));
        return {word, word};
    }
    switch (op) {
        case Operator::sum: return interval::sum(x, y);
        case Operator::difference: return interval::difference(x, y);
        case Operator::product: return interval::product(x, y);
        case Operator::quotient: return interval::quotient(x, y);
        case Operator::remainder: return interval::remainder(x, y);
        case Operator::common_bits: return interval::common_bits(x, y);
        case Operator::shifted_up: return interval::shifted_up(x, y);
        case Operator::shifted_down: return interval::shifted_down(x, y);
        case Operator::smaller: return {least(x.low, y.low), least(x.high, y.high)};
        case Operator::larger: return {most(x.low, y.low), most(x.high, y.high)};
        default: return interval::mixed_bits(x, y);
    }
}

/// The bounds of `condition ? x : y`, for words.
constexpr Bounds either(const Bounds& condition, const Bounds& x, const Bounds& y) {
    if (condition.low > 0 || condition.high < 0 || condition.is_one_value()) {
        return condition.low != 0 ? x : y;
    }
    return {least(x.low, y.low), most(x.high, y.high)};
}

}  // namespace sluice::detail
