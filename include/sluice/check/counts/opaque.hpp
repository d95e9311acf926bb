// The symbolic values on which the checker runs a kernel. Each run-time argument and loop index is "opaque": it has an
// interval and the formula that gave it, but no number. Overloaded operators carry both through the kernel's
// arithmetic.
#pragma once

#include <sluice/check/counts/bounds.hpp>
#include <sluice/check/counts/formula.hpp>
#include <sluice/check/trace.hpp>
#include <sluice/kernel/functions/number.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// What a symbolic value does in the proof when a kernel asks for its number: it stops constant evaluation. The type's
/// name is advice, since compilers print it where a run-time value meets a template that wants two of one type.
struct use_smaller_or_choose_for_std_min_or_max {
    std::uint32_t stand_in = unreadable;  ///< What a `TensorAccessor` takes for its address.

    static std::uint32_t a_run_time_value_decides_here() { return 0; }

    constexpr std::uint32_t reveal(const Bounds& bounds) const {
        return bounds.low > bounds.high ? 0 : a_run_time_value_decides_here();
    }
    constexpr void refuse_skipping(const Bounds& bounds) const { reveal(bounds); }
};
using Unwatched = use_smaller_or_choose_for_std_min_or_max;

/// What it does in a second, diagnostic run: it notes the place in the trace and goes on. Its values hold a pointer, so
/// this run can refuse a kernel but never prove one.
struct Watched {
    std::uint32_t stand_in;
    Trace* trace;
    std::uint8_t
        argument;  ///< The one that the value comes from, or `nobody` if it is an index or a count of the data.

    /// The first condition holds, to reach the calls under it. The others do not, so that loops end.
    constexpr std::uint32_t reveal(const Bounds& bounds) const {
        const bool first = !trace->fault;
        trace->refuse_decision(argument);
        return first || bounds.high > 1 ? 1 : 0;
    }
    constexpr void refuse_skipping(const Bounds& /*bounds*/) const {
        trace->refuse_nearby(Problem::skipped_operand, Site("", 0));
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

template <class Watch>
constexpr const Formula& formula_of(const RunTimeValue<Watch>& value) {
    return value.formula_;
}

template <class T>
constexpr Formula formula_of(const T& constant) {
    return Formula::of_constant(static_cast<std::uint32_t>(constant));
}

/// A symbolic integer. Its members are private, since a kernel that read them could behave differently under the
/// checker. The functions that make new values have no counterpart on the device, so only Sluice's own can call them.
template <class Watch>
class RunTimeValue {
public:
    using IsOpaque = void;

    constexpr RunTimeValue(const Bounds& bounds, const Watch& watch, const Formula& formula = {})
        : bounds_(bounds), watch_(watch), formula_(formula) {
        if (bounds.low < 0 || bounds.high > Bounds::unbounded) {
            formula_.size = 0;
        } else if (bounds.low == bounds.high) {
            formula_ = Formula::of_constant(static_cast<std::uint32_t>(bounds.low));
        }
    }

    /// `a op b`, where `x` and `y` are their bounds after C++'s conversions. In another type than `uint32` the device
    /// computes the same as on words only as long as everything fits one.
    template <class A, class B>
    constexpr RunTimeValue result_of(Operator op, const A& a, const Bounds& x, const B& b, const Bounds& y) const {
        Formula formula = formula_of(a);
        formula.apply(op, formula_of(b));
        formula.size = x.fits_word() && y.fits_word() && is_defined(op, y) ? formula.size : 0;
        return {apply(op, x, y), watch_, formula};
    }

    template <class A, class B>
    constexpr RunTimeValue smaller_of(const A& a, const B& b) const {
        return result_of(Operator::smaller, a, word_bounds(a), b, word_bounds(b));
    }

    template <class A, class B>
    constexpr RunTimeValue larger_of(const A& a, const B& b) const {
        return result_of(Operator::larger, a, word_bounds(a), b, word_bounds(b));
    }

    template <class Condition, class A, class B>
    constexpr RunTimeValue choice_of(const Condition& condition, const A& a, const B& b) const {
        const Bounds truth = bounds_of(condition);
        if (truth.is_one_value()) {
            return truth.low != 0 ? RunTimeValue(word_bounds(a), watch_, formula_of(a))
                                  : RunTimeValue(word_bounds(b), watch_, formula_of(b));
        }
        Formula formula = formula_of(condition);
        formula.append(formula_of(a));
        formula.apply(Operator::choice, formula_of(b));
        return {either(truth, word_bounds(a), word_bounds(b)), watch_, formula};
    }

    template <class Model>
    constexpr RunTimeValue as_type_of(const Model& model) const {
        return {bounds_.as(bounds_of(model).type), watch_, formula_};
    }

    /// `&&` or `||` with a plain result on its right. The device may skip the code that gives it, and the checker has
    /// run that code already, with any calls on buffers that it makes.
    constexpr RunTimeValue before_plain_result() const {
        watch_.refuse_skipping(bounds_);
        return {bounds_.as(bounds_of(0).type), watch_};
    }

    /// Lets the bodies that the checker never runs compile. In one that it runs, this ends the proof.
    constexpr operator std::uint32_t() const {  // NOLINT(google-explicit-constructor)
        return watch_.reveal(bounds_);
    }

private:
    template <class Other>
    friend constexpr Bounds bounds_of(const RunTimeValue<Other>& value);
    template <class Other>
    friend constexpr const Formula& formula_of(const RunTimeValue<Other>& value);
    friend constexpr std::uint32_t stand_in_for(const RunTimeValue& value) { return value.watch_.stand_in; }

    Bounds bounds_;
    Watch watch_;
    Formula formula_;
};

using Opaque = RunTimeValue<Unwatched>;

template <class A, class B>
using IfOpaque =
    std::enable_if_t<is_opaque<A> ? is_opaque<B> || std::is_integral_v<B> : std::is_integral_v<A> && is_opaque<B>>;

/// The operand that makes the result. A watched one comes first, so that the result can still report a decision.
template <class A, class B>
constexpr const auto& maker_of([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
    if constexpr (std::is_same_v<A, RunTimeValue<Watched>> || !std::is_class_v<B>) {
        return a;
    } else {
        return b;
    }
}

template <class A, class B>
constexpr auto operate(Operator op, const A& a, const B& b) {
    const Bounds x = bounds_of(a);
    const Bounds y = bounds_of(b);
    const IntegerType type = most(x.type, y.type);
    const bool converts = x.type != y.type && op != Operator::shifted_up && op != Operator::shifted_down;
    return maker_of(a, b).result_of(op, a, converts ? x.as(type) : x, b, converts ? y.as(type) : y);
}

// clang-format off
#define SLUICE_DETAIL_OPAQUE_OPERATOR(op, result)       \
    template <class A, class B, class = IfOpaque<A, B>> \
    constexpr auto operator op(const A& a, const B& b) { return result; }
SLUICE_DETAIL_OPAQUE_OPERATOR(+, operate(Operator::sum, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(-, operate(Operator::difference, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(*, operate(Operator::product, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(/, operate(Operator::quotient, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(%, operate(Operator::remainder, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(&, operate(Operator::common_bits, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(|, operate(Operator::either_bits, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(^, operate(Operator::differing_bits, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(<<, operate(Operator::shifted_up, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(>>, operate(Operator::shifted_down, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(==, operate(Operator::equal, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(!=, (a == b) == 0)
SLUICE_DETAIL_OPAQUE_OPERATOR(<, operate(Operator::less, a, b))
SLUICE_DETAIL_OPAQUE_OPERATOR(>, operate(Operator::less, b, a))
SLUICE_DETAIL_OPAQUE_OPERATOR(<=, (a > b) == 0)
SLUICE_DETAIL_OPAQUE_OPERATOR(>=, (a < b) == 0)
SLUICE_DETAIL_OPAQUE_OPERATOR(&&, maker_of(a, b).choice_of(a, b != 0, 0).as_type_of(0))
SLUICE_DETAIL_OPAQUE_OPERATOR(||, maker_of(a, b).choice_of(a, 1, b != 0).as_type_of(0))
#undef SLUICE_DETAIL_OPAQUE_OPERATOR
// clang-format on

template <class Watch, class B, class = std::enable_if_t<std::is_integral_v<B>>>
constexpr auto operator&&(const RunTimeValue<Watch>& a, B&& /*result*/) {
    return a.before_plain_result();
}

template <class Watch, class B, class = std::enable_if_t<std::is_integral_v<B>>>
constexpr auto operator||(const RunTimeValue<Watch>& a, B&& /*result*/) {
    return a.before_plain_result();
}

template <class Watch>
constexpr auto operator!(const RunTimeValue<Watch>& a) {
    return a == 0;
}

template <class Watch>
constexpr auto operator~(const RunTimeValue<Watch>& a) {
    return a ^ -1;
}

template <class Watch>
constexpr auto operator-(const RunTimeValue<Watch>& a) {
    return 0 - a;
}

}  // namespace sluice::detail
