// The loop that the checker can fold, and arithmetic on run-time values that needs no branch.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/functions/number.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sluice {
namespace detail {

template <std::size_t Size>
struct Bytes {
    unsigned char at[Size];
};

/// A constant `bit_cast` fails for just the types that hold a pointer, a reference or a union.
template <class T, class = void>
inline constexpr bool holds_only_values = false;
template <class T>
inline constexpr bool
    holds_only_values<T, std::enable_if_t<std::is_trivially_copyable_v<T> &&
                                          (static_cast<void>(__builtin_bit_cast(T, Bytes<sizeof(T)>{})), true)>> = true;

/// Calls a copy of `body`, so that not even a `mutable` member carries anything from one call to the next.
template <class Body, class... Arguments>
SLUICE_INLINE constexpr void call_afresh(const Body& body, const Arguments&... arguments) {
    const Body copy = body;
    copy(arguments...);
}

template <class Body, class Index>
inline constexpr bool is_pass =
    std::disjunction_v<std::is_invocable<const Body&>, std::is_invocable<const Body&, Index>>;

template <class Body, class Index>
SLUICE_INLINE constexpr void call_pass(const Body& body, [[maybe_unused]] const Index& index) {
    if constexpr (std::is_invocable_v<const Body&>) {
        call_afresh(body);
    } else if constexpr (is_pass<Body, Index>) {
        call_afresh(body, index);
    } else {
        static_assert(never<Body>, "sluice [undecidable]: this body is mutable, or takes more than an index.");
    }
}

/// The checker does not run such a body, so the body must have no way to push or pop. Only its handles hold a pointer.
template <class Body, class Core>
constexpr void require_no_handle(const Core& core) {
    core.skips_body(holds_only_values<Body>);
}

/// Nor may a post-op push or pop, as the device calls it once for a whole chunk.
template <class Post, class Core>
constexpr void require_stateless([[maybe_unused]] const Core& core) {
    if constexpr (!Core::is_native) {
        require_no_handle<Post>(core);
    }
}

}  // namespace detail

/// Runs `body()` or `body(index)` `count` times, where `count` is a run-time argument or a constant. The proof covers
/// every value of an argument, and costs the same for any constant. The body captures only by value, and what it
/// pushes and pops may not depend on the index.
template <class Handles, class Count, class Body>
SLUICE_INLINE constexpr void repeat(const Handles& cb, const Count& count, const Body& body, detail::Site site = {}) {
    const auto core = cb.sluice_mode.core(site);
    if constexpr (decltype(core)::is_native) {
        // The checker folds the passes into one, so they must not see or change any state. Only the real kernel can
        // tell that, as the checker's own handles hold a pointer.
        static_assert(detail::holds_only_values<Body>,
                      "sluice [undecidable]: this body captures a pointer or a reference, so its passes could differ. "
                      "Fix: capture plain values, and put a first or last pass that differs outside the loop.");
        for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(count); ++i) {
            detail::call_pass(body, i);
        }
    } else {
        core.repeat(count, body, cb.sluice_mode);
    }
}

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
