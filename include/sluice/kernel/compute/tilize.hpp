// Converts between row-major data and the 32x32 tiles that the compute units work on. A block is 32 rows of elements,
// and takes as many pages of a buffer as it is tiles wide.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/repeat.hpp>

#include <cstdint>

namespace sluice {

/// Rearranges `blocks` row-major blocks, each `width` tiles wide, into tiles. `blocks` may be a run-time argument.
/// Where a block has fewer than 32 real rows, the rest become padding. Float32 is cut to TF32 on the way, unless
/// `input` is `.exact()`. A NaN survives only in a float32 `output`.
/// Buffers: for each block, waits for and pops `width` pages of `input`, a `Buffer::row_major`, and reserves and pushes
///   `width` tiles of `output`.
/// Cost: one init and one uninit a call; one unpack and one pack a tile.
/// Example: tilize(cb.rows, 4, cb.x);
template <class In, class Out, class Count = std::uint32_t>
SLUICE_INLINE constexpr void tilize(const In& input, std::uint32_t width, const Out& output, const Count& blocks = 1,
                                    detail::Site site = {}) {
    const auto in = detail::handle(input);
    const auto out = detail::handle(output);
    const auto core = in.compute(site);
    if (width == 0 || detail::is_none(blocks)) {
        return;
    }
    core.tilize_init(in, width, out);
    core.loop(blocks, [&](std::uint32_t /*block*/) SLUICE_INLINE {
        core.wait(in, width);
        core.reserve(out, width);
        core.tilize(in, width, out);
        core.push(out, width);
        core.pop(in, width);
    });
    core.tilize_uninit(in, width, out);
}

/// Rearranges tiles into `blocks` row-major blocks, each `Width` tiles wide. `blocks` may be a run-time argument. To
/// save this step, give the helper before it the policy `OutputRowMajor`.
/// Buffers: for each block, waits for and pops `Width` tiles of `input`, and reserves and pushes `Width` pages of
///   `output`, a `Buffer::row_major`.
/// Cost: two inits and one uninit a call; one unpack and one pack a tile. Any width works, but a chunk must divide it,
///   so one with a divisor near DEST's size is fastest.
/// Example: untilize<4>(cb.x, cb.rows);
template <std::uint32_t Width, class In, class Out, class Count = std::uint32_t>
SLUICE_INLINE constexpr void untilize(const In& input, const Out& output, const Count& blocks = 1,
                                      detail::Site site = {}) {
    const auto in = detail::handle(input);
    const auto core = in.compute(site);
    const auto to = detail::output<OutputRowMajor<Width>>(core, detail::handle(output), Width);
    if (detail::is_none(blocks)) {
        return;
    }
    core.load_init(in);
    to.begin();
    core.loop(blocks, [&](std::uint32_t /*block*/) SLUICE_INLINE {
        core.wait(in, Width);
        to.row(Width, [&](std::uint32_t first, std::uint32_t size) SLUICE_INLINE {
            core.acquire();
            core.loop(size, [&](std::uint32_t i) SLUICE_INLINE { core.load(in, first + i, i); });
            to.pack_chunk(first, size);
        });
        core.pop(in, Width);
    });
    to.end();
}

}  // namespace sluice
