// Policies: template arguments that say when a compute helper waits for its inputs and pops them, and when it pushes
// its output. The helper's shape says how many tiles. A chunk is as many tiles as DEST holds. Coarser steps make fewer
// calls on the buffer, but need a larger one. The choice is made at compile time.
// Example: mul<ROW, Streaming, Persistent, OutputBulk>(cb.x, cb.weight, cb.out, TileShape::grid(2, 4));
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

// When to wait: before each tile, before each chunk, once for all tiles, or not at all.
struct WaitPerTile : detail::WaitPolicy<detail::When::per_tile> {};
struct WaitPerChunk : detail::WaitPolicy<detail::When::per_chunk> {};
struct WaitUpfront : detail::WaitPolicy<detail::When::once> {};
struct WaitCallerManaged : detail::WaitPolicy<detail::When::never> {};  ///< An earlier step has waited.

// When to pop: after each tile, after each chunk, once after the last tile, or not at all.
struct PopPerTile : detail::PopPolicy<detail::When::per_tile> {};
struct PopPerChunk : detail::PopPolicy<detail::When::per_chunk> {};
struct PopAtEnd : detail::PopPolicy<detail::When::once> {};
struct PopNever : detail::PopPolicy<detail::When::never> {};          ///< The tiles stay for a later helper.
struct PopCallerManaged : detail::PopPolicy<detail::When::never> {};  ///< The caller pops them.

/// The policy of one input, made of a `Wait...` and a `Pop...` type. The usual pairs have the names below.
template <class Wait, class Pop>
struct InputPolicy : detail::WaitThenPop<Wait, Pop> {};

/// Waits for and pops each tile. It suits an input that is used once, and needs a buffer of only one tile.
struct Streaming : InputPolicy<WaitPerTile, PopPerTile> {};
/// Waits for and pops each chunk. The buffer must hold a chunk, and have a size at which none crosses the ring's end.
struct StreamingBatched : InputPolicy<WaitPerChunk, PopPerChunk> {};
/// Neither waits nor pops. It suits tiles that an earlier step waited for, and that a later one uses again.
struct Preloaded : InputPolicy<WaitCallerManaged, PopCallerManaged> {};
/// Waits for all tiles and pops none. It suits a constant, or an input that a later step uses again.
struct Persistent : InputPolicy<WaitUpfront, PopNever> {};
/// Waits for all tiles, and pops them at the end. It suits the result of the step before.
struct Consumed : InputPolicy<WaitUpfront, PopAtEnd> {};
/// Does not wait, and pops all tiles at the end. It suits the last use of tiles that an earlier step waited for.
struct LastUse : InputPolicy<WaitCallerManaged, PopAtEnd> {};

/// Reserves and pushes each tile, so the consumer can start at once.
struct OutputPerTile : detail::PushPolicy<detail::When::per_tile> {};
/// Reserves and pushes each chunk.
struct OutputPerChunk : detail::PushPolicy<detail::When::per_chunk> {};
/// Reserves all tiles first, and pushes them at the end. The buffer must hold them all.
struct OutputBulk : detail::PushPolicy<detail::When::once> {};

/// Packs straight into a row-major buffer, and pushes each `Width` tiles of a row as a block. That saves an `untilize`.
/// The packer cannot change its step in a block, so a chunk is then the largest divisor of `Width` that fits DEST.
template <std::uint32_t Width>
struct OutputRowMajor {
    static_assert(Width > 0, "sluice: a row-major block is at least one tile wide");
};

}  // namespace sluice
