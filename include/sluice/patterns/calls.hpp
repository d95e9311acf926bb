// A schedule's calls of vector functions, as a kernel makes them.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/steps.hpp>

#include <cstdint>
#include <utility>

namespace sluice::patterns {

template <const Schedule& s>
inline constexpr RowParams frame_of = s.frame;

template <std::uint32_t I, class First, class... Rest>
constexpr auto nth() {
    if constexpr (I == 0) {
        return First{};
    } else {
        return nth<I - 1, Rest...>();
    }
}

/// `Numbers` are the run-time floats.
template <const Schedule& s, class... Functions>
struct Calls {
    template <std::uint32_t I>
    using Function = decltype(nth<s.calls.at[I].function, Functions...>());

    /// Applies call `I` to `tile`, with `others` as its further tiles.
    template <std::uint32_t I, class Numbers, class Tile, class... Others>
    SLUICE_INLINE static constexpr void call(const Numbers& numbers, const Tile& tile, const Others&... others) {
        with_numbers<I>(numbers, std::make_integer_sequence<std::uint32_t, Function<I>::numbers>{}, tile, others...);
    }

    template <std::uint32_t I, class Numbers, std::uint32_t... Offset, class Tile, class... Others>
    SLUICE_INLINE static constexpr void with_numbers([[maybe_unused]] const Numbers& numbers,
                                                     std::integer_sequence<std::uint32_t, Offset...> /*all*/,
                                                     const Tile& tile, const Others&... others) {
        tile.apply(Function<I>{}, others..., numbers[s.calls.at[I].number + Offset]...);
    }

    /// The calls from `First` up to `Last`, as a post-op.
    template <std::uint32_t First, std::uint32_t Last, class Numbers>
    struct Post {
        Numbers numbers;

        template <class Tile>
        SLUICE_INLINE constexpr void operator()([[maybe_unused]] const Tile& tile) const {
            if constexpr (First != Last) {
                call<First>(numbers, tile);
                Post<First + 1, Last, Numbers>{numbers}(tile);
            }
        }
    };

    /// The post-op of step `I`.
    template <std::uint32_t I, class Numbers>
    SLUICE_INLINE static constexpr auto post_of(const Numbers& numbers) {
        return Post<s.steps.at[I].first_call, s.steps.at[I].last_call, Numbers>{numbers};
    }
};

}  // namespace sluice::patterns
