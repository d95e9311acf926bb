// When a helper waits for its inputs and pops them, and when it pushes its output.
#pragma once

#include <cstdint>
#include <type_traits>

namespace sluice {

namespace detail {

/// A chunk is as many tiles as DEST holds, or what is left.
enum class When : std::uint8_t { per_tile, per_chunk, once, never };

template <When Wait>
struct WaitPolicy {
    static constexpr When waits = Wait;
};
template <When Pop>
struct PopPolicy {
    static constexpr When pops = Pop;
};
template <When Push>
struct PushPolicy {
    static constexpr When pushes = Push;
};

template <class Wait, class Pop, class = void>
struct WaitThenPop {
    static constexpr bool is_input_policy = false;
};

template <class Wait, class Pop>
struct WaitThenPop<Wait, Pop, std::void_t<decltype(Wait::waits), decltype(Pop::pops)>> {
    static constexpr bool is_input_policy = true;
    static constexpr When waits = Wait::waits;
    static constexpr When pops = Pop::pops;
    static constexpr When finest = waits < pops ? waits : pops;
};

}  // namespace detail

struct WaitPerTile : detail::WaitPolicy<detail::When::per_tile> {};
struct WaitPerChunk : detail::WaitPolicy<detail::When::per_chunk> {};
struct WaitUpfront : detail::WaitPolicy<detail::When::once> {};
struct WaitCallerManaged : detail::WaitPolicy<detail::When::never> {};  ///< An earlier step has waited.

struct PopPerTile : detail::PopPolicy<detail::When::per_tile> {};
struct PopPerChunk : detail::PopPolicy<detail::When::per_chunk> {};
struct PopAtEnd : detail::PopPolicy<detail::When::once> {};
struct PopNever : detail::PopPolicy<detail::When::never> {};          ///< The tiles stay for a later helper.
struct PopCallerManaged : detail::PopPolicy<detail::When::never> {};  ///< The caller pops them.

template <class Wait, class Pop>
struct InputPolicy : detail::WaitThenPop<Wait, Pop> {};

struct Streaming : InputPolicy<WaitPerTile, PopPerTile> {};
struct StreamingBatched : InputPolicy<WaitPerChunk, PopPerChunk> {};
struct Preloaded : InputPolicy<WaitCallerManaged, PopCallerManaged> {};
struct Persistent : InputPolicy<WaitUpfront, PopNever> {};
struct Consumed : InputPolicy<WaitUpfront, PopAtEnd> {};       ///< Waits for all tiles, and pops them at the end.
struct LastUse : InputPolicy<WaitCallerManaged, PopAtEnd> {};  ///< Pops the tiles that an earlier step waited for.

struct OutputPerTile : detail::PushPolicy<detail::When::per_tile> {};
struct OutputPerChunk : detail::PushPolicy<detail::When::per_chunk> {};
struct OutputBulk : detail::PushPolicy<detail::When::once> {};

/// Packs straight into a row-major buffer, and pushes each `Width` tiles of a row as a block. That saves an `untilize`.
/// The packer cannot change its step in a block, so a chunk is then the largest divisor of `Width` that fits DEST.
template <std::uint32_t Width>
struct OutputRowMajor {
    static_assert(Width > 0, "sluice: a row-major block is at least one tile wide");
};

}  // namespace sluice
