// A run-time value as the checker sees it: nothing but bounds.
#pragma once

#include <sluice/kernel/format.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// Not `constexpr`, so the proof stops here, and the compiler's trace shows the line that needed the value.
inline std::uint32_t a_run_time_value_decides_here() { return 0; }

class Opaque {
public:
    using IsOpaque = void;
    static constexpr std::uint32_t unbounded = 0xffffffffU;

    static constexpr Opaque any() { return {0, unbounded, 0}; }
    static constexpr Opaque argument(std::uint32_t index) { return {0, unbounded, index + 1}; }

    /// Arithmetic that could wrap around leaves no bounds.
    static constexpr Opaque between(std::uint64_t low, std::uint64_t high) {
        return high > unbounded ? any() : Opaque(static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high), 0);
    }

    template <class T>
    static constexpr Opaque of(const T& value) {
        if constexpr (std::is_same_v<T, Opaque>) {
            return value;
        } else {
            return between(static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(value));
        }
    }

    template <class A, class B>
    static constexpr Opaque either(const A& a, const B& b) {
        return between(least(of(a).low_, of(b).low_), most(of(a).high_, of(b).high_));
    }

    template <class T>
    constexpr Opaque at_most(const T& limit) const {
        return between(least(low_, of(limit).low_), least(high_, of(limit).high_));
    }

    constexpr std::uint64_t low() const { return low_; }
    constexpr std::uint64_t high() const { return high_; }

    /// One more than its place among the arguments, if it is an argument as it arrived, and else zero.
    constexpr std::uint32_t symbol() const { return symbol_; }

    /// Lets the bodies that the checker never runs compile. In one that it runs, this ends the proof.
    constexpr operator std::uint32_t() const {  // NOLINT(google-explicit-constructor)
        return low_ > high_ ? 0 : a_run_time_value_decides_here();
    }

private:
    constexpr Opaque(std::uint32_t low, std::uint32_t high, std::uint32_t symbol)
        : low_(low), high_(high), symbol_(symbol) {}

    std::uint32_t low_, high_, symbol_;
};

template <class A, class B>
using IfOpaque = std::enable_if_t<(std::is_same_v<A, Opaque> && (std::is_same_v<B, Opaque> || std::is_integral_v<B>)) ||
                                      (std::is_integral_v<A> && std::is_same_v<B, Opaque>),
                                  Opaque>;

template <class A, class B>
constexpr IfOpaque<A, B> operator+(const A& a, const B& b) {
    return Opaque::between(Opaque::of(a).low() + Opaque::of(b).low(), Opaque::of(a).high() + Opaque::of(b).high());
}

template <class A, class B>
constexpr IfOpaque<A, B> operator*(const A& a, const B& b) {
    return Opaque::between(Opaque::of(a).low() * Opaque::of(b).low(), Opaque::of(a).high() * Opaque::of(b).high());
}

template <class A, class B>
constexpr IfOpaque<A, B> operator-(const A& a, const B& b) {
    const Opaque x = Opaque::of(a);
    const Opaque y = Opaque::of(b);
    return x.low() < y.high() ? Opaque::any() : Opaque::between(x.low() - y.high(), x.high() - y.low());
}

template <class A, class B>
constexpr IfOpaque<A, B> operator/(const A& a, const B& b) {
    const Opaque x = Opaque::of(a);
    const Opaque y = Opaque::of(b);
    return y.low() == 0 ? Opaque::any() : Opaque::between(x.low() / y.high(), x.high() / y.low());
}

template <class A, class B>
constexpr IfOpaque<A, B> operator%(const A& a, const B& b) {
    const Opaque y = Opaque::of(b);
    return y.low() == 0 ? Opaque::any() : Opaque::between(0, least(Opaque::of(a).high(), y.high() - 1));
}

#define SLUICE_DETAIL_OPAQUE_OPERATOR(op, result)                          \
    template <class A, class B>                                            \
    constexpr IfOpaque<A, B> operator op(const A& /*a*/, const B& /*b*/) { \
        return result;                                                     \
    }
SLUICE_DETAIL_OPAQUE_OPERATOR(==, Opaque::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(!=, Opaque::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(<, Opaque::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(<=, Opaque::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(>, Opaque::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(>=, Opaque::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(&, Opaque::any())
SLUICE_DETAIL_OPAQUE_OPERATOR(|, Opaque::any())
SLUICE_DETAIL_OPAQUE_OPERATOR(^, Opaque::any())
SLUICE_DETAIL_OPAQUE_OPERATOR(<<, Opaque::any())
SLUICE_DETAIL_OPAQUE_OPERATOR(>>, Opaque::any())
#undef SLUICE_DETAIL_OPAQUE_OPERATOR

}  // namespace sluice::detail
