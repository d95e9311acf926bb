// What the checker needs of the lambdas that a kernel hands to the helpers.
#pragma once

#include <sluice/kernel/port/target.hpp>

#include <cstddef>
#include <type_traits>

namespace sluice::detail {

template <class...>
inline constexpr bool never = false;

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

/// Whether `Body` takes nothing where it will be given an `Argument`. The test instantiates no generic lambda.
template <class Body, class Argument>
inline constexpr bool lacks_parameter =
    std::conjunction_v<std::is_invocable<const Body&>, std::negation<std::is_invocable<const Body&, Argument>>>;

}  // namespace sluice::detail
