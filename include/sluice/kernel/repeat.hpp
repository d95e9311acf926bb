// The loop that the checker can fold, and arithmetic on run-time values that needs no branch.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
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

}  // namespace detail

/// Runs `body()` or `body(index)` `count` times, where `count` is a run-time argument or a constant. The proof covers
/// every value of an argument, and costs the same for any constant. The body captures only by value, and what it
/// pushes and pops may not depend on the index.
template <class Handles, class Count, class Body, class = decltype(Handles::sluice_mode)>
SLUICE_INLINE constexpr void repeat(const Handles& cb, const Count& count, const Body& body, detail::Site site = {}) {
    // The checker folds the passes into one, so they must not see or change any state. Only the real kernel can tell
    // that, as the checker's own handles hold a pointer.
    static_assert(detail::holds_only_values<Body> || !detail::holds_only_values<decltype(cb.sluice_mode)>,
                  "sluice [undecidable]: this body captures a pointer or a reference, so its passes could differ. "
                  "Fix: capture plain values, and put a first or last pass that differs outside the loop.");
    cb.sluice_mode.core(site).repeat(count, body, cb.sluice_mode);
}

template <class Cb, class = typename Cb::IsHandle>
void repeat(const Cb& buffer, ...)
    SLUICE_DETAIL_SLIP("repeat takes all the handles, and not one buffer's. Fix: write repeat(cb, count, body).");

/// The smaller of two values, either of which may arrive at run time.
template <class A, class B>
SLUICE_INLINE constexpr auto smaller(const A& a, const B& b) {
    if constexpr (detail::is_opaque<A>) {
        return a.at_most(b);
    } else if constexpr (detail::is_opaque<B>) {
        return b.at_most(a);
    } else {
        return detail::least<std::uint32_t>(a, b);
    }
}

/// `condition ? a : b`, for a condition that arrives at run time.
template <class Condition, class A, class B>
SLUICE_INLINE constexpr auto choose(const Condition& condition, const A& a, const B& b) {
    if constexpr (detail::is_opaque<Condition>) {
        return condition.either(a, b);
    } else if constexpr (detail::is_opaque<A>) {
        return a.either(a, b);
    } else if constexpr (detail::is_opaque<B>) {
        return b.either(a, b);
    } else {
        return condition ? static_cast<std::uint32_t>(a) : static_cast<std::uint32_t>(b);
    }
}

}  // namespace sluice
