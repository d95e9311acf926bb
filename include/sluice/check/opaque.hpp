// A run-time value as the checker sees it: nothing but bounds.
#pragma once

#include <sluice/check/trace.hpp>
#include <sluice/kernel/format.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

struct Bounds {
    static constexpr std::uint32_t unbounded = 0xffffffffU;

    std::uint64_t low = 0;
    std::uint64_t high = unbounded;
    std::uint32_t symbol = 0;  ///< One more than its place among the arguments, if it is an argument as it arrived.

    /// Arithmetic that could wrap around leaves no bounds.
    static constexpr Bounds between(std::uint64_t low, std::uint64_t high) {
        return high > unbounded ? Bounds{} : Bounds{low, high};
    }
};

/// In the proof, a kernel that needs the number itself stops being a constant expression.
struct Unwatched {
    static std::uint32_t a_run_time_value_decides_here() { return 0; }

    constexpr std::uint32_t reveal(const Bounds& bounds) const {
        return bounds.low > bounds.high ? 0 : a_run_time_value_decides_here();
    }
};

/// After that, a second run finds the place. Its values hold a pointer, so it can refuse but never prove.
struct Watched {
    Trace* trace;
    std::uint8_t argument;  ///< The one that the value comes from, or `nobody` for the index of a loop.

    /// The first condition holds, to reach the calls under it. The others do not, so that loops end.
    constexpr std::uint32_t reveal(const Bounds& bounds) const {
        const bool first = !trace->fault;
        trace->refuse_decision(argument);
        return first || bounds.high > 1 ? 1 : 0;
    }
};

template <class Watch>
class Unknown;

template <class T>
constexpr Bounds bounds_of(const T& value) {
    return {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(value)};
}
template <class Watch>
constexpr Bounds bounds_of(const Unknown<Watch>& value) {
    return value.bounds_;
}

/// A value within `bounds` that comes from `a` and `b`, of which one at least is opaque.
template <class A, class B>
constexpr auto derived(const A& a, const B& b, const Bounds& bounds) {
    if constexpr (std::is_same_v<A, Unknown<Watched>> || !std::is_class_v<B>) {
        return A(bounds, a.watch_);
    } else {
        return B(bounds, b.watch_);
    }
}

/// Its members are private, since a kernel that read them could behave differently under the checker.
template <class Watch>
class Unknown {
public:
    using IsOpaque = void;

    constexpr Unknown(const Bounds& bounds, const Watch& watch) : bounds_(bounds), watch_(watch) {}

    template <class A, class B>
    constexpr auto either(const A& a, const B& b) const {
        const Bounds x = bounds_of(a);
        const Bounds y = bounds_of(b);
        return Unknown({least(x.low, y.low), most(x.high, y.high)}, watch_);
    }

    template <class T>
    constexpr Unknown at_most(const T& limit) const {
        const Bounds y = bounds_of(limit);
        return {{least(bounds_.low, y.low), least(bounds_.high, y.high)}, watch_};
    }

    /// Lets the bodies that the checker never runs compile. In one that it runs, this ends the proof.
    constexpr operator std::uint32_t() const {  // NOLINT(google-explicit-constructor)
        return watch_.reveal(bounds_);
    }

private:
    template <class Other>
    friend constexpr Bounds bounds_of(const Unknown<Other>& value);
    template <class A, class B>
    friend constexpr auto derived(const A& a, const B& b, const Bounds& bounds);

    Bounds bounds_;
    Watch watch_;
};

using Opaque = Unknown<Unwatched>;

template <class T>
inline constexpr bool is_unknown = std::is_same_v<T, Opaque> || std::is_same_v<T, Unknown<Watched>>;

template <class A, class B>
using IfOpaque =
    std::enable_if_t<is_unknown<A> ? is_unknown<B> || std::is_integral_v<B> : std::is_integral_v<A> && is_unknown<B>>;

// clang-format off
#define SLUICE_DETAIL_OPAQUE_OPERATOR(op, result)       \
    template <class A, class B, class = IfOpaque<A, B>> \
    constexpr auto operator op(const A& a, const B& b) { \
        [[maybe_unused]] const Bounds x = bounds_of(a); \
        [[maybe_unused]] const Bounds y = bounds_of(b); \
        return derived(a, b, result);                   \
    }
SLUICE_DETAIL_OPAQUE_OPERATOR(+, Bounds::between(x.low + y.low, x.high + y.high))
SLUICE_DETAIL_OPAQUE_OPERATOR(*, Bounds::between(x.low * y.low, x.high * y.high))
SLUICE_DETAIL_OPAQUE_OPERATOR(-, x.low < y.high ? Bounds{} : Bounds::between(x.low - y.high, x.high - y.low))
// A value with no bound may have 64 bits on the device, so its quotient has no bound either.
SLUICE_DETAIL_OPAQUE_OPERATOR(/, y.low == 0 || x.high == Bounds::unbounded ? Bounds{} :
                                 Bounds::between(x.low / y.high, x.high / y.low))
SLUICE_DETAIL_OPAQUE_OPERATOR(%, y.low == 0 ? Bounds{} : Bounds::between(0, least(x.high, y.high - 1)))
SLUICE_DETAIL_OPAQUE_OPERATOR(&, Bounds::between(0, least(x.high, y.high)))
SLUICE_DETAIL_OPAQUE_OPERATOR(==, Bounds::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(!=, Bounds::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(<, Bounds::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(<=, Bounds::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(>, Bounds::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(>=, Bounds::between(0, 1))
SLUICE_DETAIL_OPAQUE_OPERATOR(|, Bounds{})
SLUICE_DETAIL_OPAQUE_OPERATOR(^, Bounds{})
SLUICE_DETAIL_OPAQUE_OPERATOR(<<, Bounds{})
SLUICE_DETAIL_OPAQUE_OPERATOR(>>, Bounds{})
#undef SLUICE_DETAIL_OPAQUE_OPERATOR
// clang-format on

}  // namespace sluice::detail
