// Arithmetic on run-time values that would otherwise need a branch or a plain integer. Under the checker a run-time
// value is a symbol with no number, so `std::min`, `?:` and array indexing cannot take it. Nothing here touches a
// buffer, and on the device each function costs what the plain C++ would.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/format.hpp>
#include <sluice/kernel/functions/number.hpp>

#include <cstdint>

namespace sluice {
namespace detail {

/// Whether a count is known to be zero. Under the checker, one that arrives at run time may be anything.
template <class Count>
SLUICE_INLINE constexpr bool is_none([[maybe_unused]] const Count& count) {
    if constexpr (is_opaque<Count>) {
        return false;
    } else {
        return static_cast<std::uint32_t>(count) == 0;
    }
}

/// The first of the values that is opaque. Its type knows how to work on them all.
template <class First, class... Rest>
constexpr const auto& opaque_among(const First& first, [[maybe_unused]] const Rest&... rest) {
    if constexpr (is_opaque<First>) {
        return first;
    } else {
        return opaque_among(rest...);
    }
}

}  // namespace detail

/// The smaller of two values, either of which may arrive at run time.
/// Example: const auto rows = smaller(args.rows, 32);
template <class A, class B>
SLUICE_INLINE constexpr auto smaller(const A& a, const B& b) {
    if constexpr (detail::is_opaque<A> || detail::is_opaque<B>) {
        return detail::opaque_among(a, b).smaller_of(a, b);
    } else {
        return detail::least<std::uint32_t>(a, b);
    }
}

/// The larger of two values, either of which may arrive at run time.
/// Example: const auto steps = larger(args.steps, 1);
template <class A, class B>
SLUICE_INLINE constexpr auto larger(const A& a, const B& b) {
    if constexpr (detail::is_opaque<A> || detail::is_opaque<B>) {
        return detail::opaque_among(a, b).larger_of(a, b);
    } else {
        return detail::most<std::uint32_t>(a, b);
    }
}

/// `condition ? a : b`, where any of the three may arrive at run time. Both `a` and `b` are evaluated.
/// Example: const auto page = choose(args.rows == 0, 0, args.first);
template <class Condition, class A, class B>
SLUICE_INLINE constexpr auto choose(const Condition& condition, const A& a, const B& b) {
    if constexpr (detail::is_opaque<Condition> || detail::is_opaque<A> || detail::is_opaque<B>) {
        return detail::opaque_among(condition, a, b).choice_of(condition, a, b);
    } else {
        return condition ? static_cast<std::uint32_t>(a) : static_cast<std::uint32_t>(b);
    }
}

/// `table[index]` as a 32-bit number, for an index that arrives at run time. The table is an array of constants, as in
/// `Params`, or an array of `SLUICE_ARGUMENTS`. The proof refuses an index that could lie past its end.
/// Example: repeat(cb, 3, [=](auto i) { read_pages(cb.in, 1, input, lookup(cb, args.pages, i)); });
template <class Handles, class Table, class Index, class = decltype(Handles::sluice_mode)>
SLUICE_INLINE constexpr auto lookup(const Handles& cb, const Table& table, const Index& index, detail::Site site = {}) {
    return cb.sluice_mode.core(site).lookup(table, index, cb.sluice_mode);
}

/// How many tiles cover `elements` rows or columns, for a number that arrives at run time.
/// Example: const auto cols = tiles_in(args.width);
template <class Elements, class = typename Elements::IsOpaque>
constexpr Elements tiles_in(const Elements& elements) {
    return detail::ceil_div(elements.as_type_of(std::uint32_t{}), tile_side);
}

}  // namespace sluice
