// Arithmetic on counts, for kernels and plans alike.
#pragma once

#include <sluice/kernel/functions/number.hpp>

#include <type_traits>

namespace sluice::detail {

/// `value` in the type of `model`. The checker's run-time values all have one C++ type, and convert themselves.
template <class T, class Value>
constexpr T in_type_of([[maybe_unused]] const T& model, const Value& value) {
    if constexpr (is_opaque<T>) {
        return value.as_type_of(model);
    } else {
        return static_cast<T>(value);
    }
}

}  // namespace sluice::detail

/// These have a namespace of their own, since tt-metal and many programs use the same names.
namespace sluice::integers {

/// `value / step`, rounded up, with no overflow on the way. `value` may be a run-time value.
/// Example: const auto blocks = integers::ceil_div(args.tiles, 4);
template <class T, class U>
constexpr T ceil_div(T value, U step) {
    return detail::in_type_of(value, value / step + (value % step != 0));
}

/// The smallest multiple of `step` that is at least `value`, which may be a run-time value.
/// Example: const auto padded = integers::round_up(args.width, 32);
template <class T, class U>
constexpr T round_up(T value, U step) {
    return detail::in_type_of(value, ceil_div(value, step) * step);
}

// `least` and `most` are the minimum and the maximum of plain numbers. For run-time values, use `smaller` and `larger`.
// Only the first argument sets the type, since `uint32_t` is `unsigned long` on the device and `16U` is not.
template <class T>
constexpr T least(T a, std::common_type_t<T> b) {
    return b < a ? b : a;
}

template <class T>
constexpr T most(T a, std::common_type_t<T> b) {
    return a < b ? b : a;
}

}  // namespace sluice::integers

namespace sluice::detail {

using integers::ceil_div;
using integers::least;
using integers::most;
using integers::round_up;

}  // namespace sluice::detail
