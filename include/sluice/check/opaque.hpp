// A run-time value as the checker sees it: nothing but bounds.
#pragma once

#include <sluice/check/bounds.hpp>
#include <sluice/check/trace.hpp>
#include <sluice/kernel/functions/number.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// In the proof, a kernel that needs the number itself stops being a constant expression. The name is advice: compilers
/// print it where a run-time value meets a template that wants two of one type.
struct use_smaller_or_choose_for_std_min_or_max {
    std::uint32_t stand_in = unreadable;  ///< What a `TensorAccessor` takes for its address.

    static std::uint32_t a_run_time_value_decides_here() { return 0; }

    constexpr std::uint32_t reveal(const Bounds& bounds) const {
        return bounds.low > bounds.high ? 0 : a_run_time_value_decides_here();
    }
};
using Unwatched = use_smaller_or_choose_for_std_min_or_max;

/// After that, a second run finds the place. Its values hold a pointer, so it can refuse but never prove.
struct Watched {
    std::uint32_t stand_in;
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
class RunTimeValue;

template <class Watch>
constexpr Bounds bounds_of(const RunTimeValue<Watch>& value) {
    return value.bounds_;
}

/// The bounds of a value that is converted to `std::uint32_t`, as a count or an index is.
template <class T>
constexpr Bounds word_bounds(const T& value) {
    return bounds_of(value).as(IntegerType::uint32);
}

/// A value within `bounds` that comes from `a` and `b`, of which one at least is opaque.
template <class A, class B>
constexpr auto derived(const A& a, const B& b, const Bounds& bounds) {
    if constexpr (std::is_same_v<A, RunTimeValue<Watched>> || !std::is_class_v<B>) {
        return A(bounds, a.watch_);
    } else {
        return B(bounds, b.watch_);
    }
}

/// Its members are private, since a kernel that read them could behave differently under the checker.
template <class Watch>
class RunTimeValue {
public:
    using IsOpaque = void;

    constexpr RunTimeValue(const Bounds& bounds, const Watch& watch) : bounds_(bounds), watch_(watch) {}

    template <class A, class B>
    constexpr auto either(const A& a, const B& b) const {
        const Bounds x = word_bounds(a);
        const Bounds y = word_bounds(b);
        return RunTimeValue({least(x.low, y.low), most(x.high, y.high)}, watch_);
    }

    template <class T>
    constexpr RunTimeValue at_most(const T& limit) const {
        const Bounds x = word_bounds(*this);
        const Bounds y = word_bounds(limit);
        return {{least(x.low, y.low), least(x.high, y.high)}, watch_};
    }

    /// Lets the bodies that the checker never runs compile. In one that it runs, this ends the proof.
    constexpr operator std::uint32_t() const {  // NOLINT(google-explicit-constructor)
        return watch_.reveal(bounds_);
    }

private:
    template <class Other>
    friend constexpr Bounds bounds_of(const RunTimeValue<Other>& value);
    template <class A, class B>
    friend constexpr auto derived(const A& a, const B& b, const Bounds& bounds);
    friend constexpr std::uint32_t stand_in_for(const RunTimeValue& value) { return value.watch_.stand_in; }

    Bounds bounds_;
    Watch watch_;
};

using Opaque = RunTimeValue<Unwatched>;

template <class A, class B>
using IfOpaque =
    std::enable_if_t<is_opaque<A> ? is_opaque<B> || std::is_integral_v<B> : std::is_integral_v<A> && is_opaque<B>>;

// clang-format off
#define SLUICE_DETAIL_OPAQUE_OPERATOR(op, result, converts)                             \
    template <class A, class B, class = IfOpaque<A, B>>                                 \
    constexpr auto operator op(const A& a, const B& b) {                                \
        const Bounds x = bounds_of(a);                                                  \
        const Bounds y = bounds_of(b);                                                  \
        const IntegerType type = most(x.type, y.type);                                  \
        return derived(a, b, (converts) ? interval::result(x.as(type), y.as(type))      \
                                        : interval::result(x, y));                      \
    }
SLUICE_DETAIL_OPAQUE_OPERATOR(+, sum, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(-, difference, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(*, product, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(/, quotient, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(%, remainder, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(&, common_bits, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(|, mixed_bits, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(^, mixed_bits, true)
SLUICE_DETAIL_OPAQUE_OPERATOR(<<, shifted_up, false)
SLUICE_DETAIL_OPAQUE_OPERATOR(>>, shifted_down, false)
SLUICE_DETAIL_OPAQUE_OPERATOR(==, truth, false)
SLUICE_DETAIL_OPAQUE_OPERATOR(!=, truth, false)
SLUICE_DETAIL_OPAQUE_OPERATOR(<, truth, false)
SLUICE_DETAIL_OPAQUE_OPERATOR(<=, truth, false)
SLUICE_DETAIL_OPAQUE_OPERATOR(>, truth, false)
SLUICE_DETAIL_OPAQUE_OPERATOR(>=, truth, false)
#undef SLUICE_DETAIL_OPAQUE_OPERATOR
// clang-format on

}  // namespace sluice::detail
