// Arithmetic on counts, for kernels and plans alike.
#pragma once

#include <type_traits>

/// These have a namespace of their own, since tt-metal and many programs use the same names.
namespace sluice::integers {

template <class T, class U>
constexpr T ceil_div(T value, U step) {
    return static_cast<T>(value / step + (value % step != 0 ? 1 : 0));
}

template <class T, class U>
constexpr T round_up(T value, U step) {
    return static_cast<T>(ceil_div(value, step) * step);
}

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
