// When a helper waits for its inputs and pops them, and when it pushes its output.
#pragma once

#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/port/target.hpp>
#include <sluice/kernel/problem.hpp>

#include <cstdint>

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
struct InputPolicy {
    static constexpr detail::When waits = Wait::waits;
    static constexpr detail::When pops = Pop::pops;
    static constexpr detail::When finest = waits < pops ? waits : pops;
};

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

namespace detail {

/// Carries out an input policy over `total` tiles that are read in order, chunk by chunk.
template <class Policy, class Core, class Cb>
struct Input {
    Core core;
    Cb cb;
    std::uint32_t total;

    SLUICE_INLINE constexpr void begin() const {
        if constexpr (Policy::waits == When::once) {
            core.wait(cb, total);
        }
    }

    SLUICE_INLINE constexpr void begin_chunk(std::uint32_t first, std::uint32_t size) const {
        if constexpr (Policy::waits == When::per_chunk) {
            core.wait(cb, pops_on_the_way ? size : first + size);
        }
    }

    /// Where tile `i` of the chunk that starts at `first` lies in the buffer, after the pops so far.
    SLUICE_INLINE constexpr std::uint32_t begin_tile(std::uint32_t first, std::uint32_t i) const {
        const std::uint32_t index = Policy::pops == When::per_tile ? 0 : (pops_on_the_way ? i : first + i);
        if constexpr (Policy::waits == When::per_tile) {
            core.wait(cb, index + 1);
        }
        return index;
    }

    SLUICE_INLINE constexpr void end_tile() const {
        if constexpr (Policy::pops == When::per_tile) {
            core.pop(cb, 1);
        }
    }

    SLUICE_INLINE constexpr void end_chunk(std::uint32_t size) const {
        if constexpr (Policy::pops == When::per_chunk) {
            core.pop(cb, size);
        }
    }

    SLUICE_INLINE constexpr void end() const {
        if constexpr (Policy::pops == When::once) {
            core.pop(cb, total);
        }
    }

    static constexpr bool pops_on_the_way = Policy::pops == When::per_tile || Policy::pops == When::per_chunk;
};

/// Carries out an output policy over `total` tiles.
template <class Policy, class Core, class Cb>
struct Output {
    Core core;
    Cb cb;
    std::uint32_t total;

    /// The tiles in a row of the output, or zero if any will do.
    static constexpr std::uint32_t row_width = 0;

    SLUICE_INLINE constexpr void begin() const {
        if constexpr (Core::is_native) {
            core.pack_init(cb);
        }
        if constexpr (Policy::pushes == When::once) {
            core.reserve(cb, total);
        }
    }

    /// Calls `make(first, size)` for each chunk of a row of `cols` tiles. That ends in `pack_chunk`.
    template <class Make>
    SLUICE_INLINE constexpr void row(std::uint32_t cols, const Make& make) const {
        core.chunks(cols, core.dest_tiles(), make);
    }

    /// Packs the first `size` tiles of DEST, which are the output's from `first` on, and gives DEST back.
    SLUICE_INLINE constexpr void pack_chunk(std::uint32_t first, std::uint32_t size) const {
        core.hand_over();
        if constexpr (Policy::pushes == When::per_chunk) {
            core.reserve(cb, size);
        }
        core.loop(size, [&](std::uint32_t slot) SLUICE_INLINE {
            if constexpr (Policy::pushes == When::per_tile) {
                core.reserve(cb, 1);
                core.pack(slot, cb, 0);
                core.push(cb, 1);
            } else {
                core.pack(slot, cb, Policy::pushes == When::once ? first + slot : slot);
            }
        });
        core.release();
        if constexpr (Policy::pushes == When::per_chunk) {
            core.push(cb, size);
        }
    }

    SLUICE_INLINE constexpr void end() const {
        if constexpr (Policy::pushes == When::once) {
            core.push(cb, total);
        }
    }
};

template <std::uint32_t Width, class Core, class Cb>
struct Output<OutputRowMajor<Width>, Core, Cb> {
    Core core;
    Cb cb;
    std::uint32_t total;

    static constexpr std::uint32_t row_width = Width;

    SLUICE_INLINE constexpr void begin() const {
        if constexpr (Core::is_native) {
            core.template pack_rows_init<Width>(cb);
        }
    }

    template <class Make>
    SLUICE_INLINE constexpr void row(std::uint32_t cols, const Make& make) const {
        core.loop(cols / Width, [&](std::uint32_t block) SLUICE_INLINE {
            core.reserve(cb, Width);
            core.chunks(Width, largest_divisor(Width, core.dest_tiles()),
                        [&](std::uint32_t first, std::uint32_t size)
                            SLUICE_INLINE { make(block * Width + first, size); });
            core.push(cb, Width);
        });
    }

    SLUICE_INLINE constexpr void pack_chunk(std::uint32_t first, std::uint32_t size) const {
        core.hand_over();
        core.template pack_rows<Width>(cb, first % Width / size);
        core.release();
    }

    SLUICE_INLINE constexpr void end() const {
        if constexpr (Core::is_native) {
            core.pack_rows_uninit(cb, Width);
        }
    }
};

/// A row-major output takes only rows that are a whole number of its blocks.
template <class To>
SLUICE_INLINE constexpr void check_row_width([[maybe_unused]] const To& to, [[maybe_unused]] std::uint32_t cols) {
    if constexpr (To::row_width != 0 && !decltype(to.core)::is_native) {
        to.core.refuse_if(cols % To::row_width != 0, Problem::wrong_width, to.cb, cols, To::row_width);
    }
}

template <class Policy, class Core, class Cb>
SLUICE_INLINE constexpr Input<Policy, Core, Cb> input(Core core, Cb cb, std::uint32_t total) {
    return {core, cb, total};
}

template <class Policy, class Core, class Cb>
SLUICE_INLINE constexpr Output<Policy, Core, Cb> output(Core core, Cb cb, std::uint32_t total) {
    return {core, cb, total};
}

}  // namespace detail
}  // namespace sluice
