// The transpose of a block of tiles.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

namespace sluice {

/// Transposes a block of tiles that has `shape`. The result has `shape.cols` rows of `shape.rows` tiles, and each goes
/// through `post(tile)`. Float32 is cut to TF32 on the way.
/// Buffers: by default, waits for all of `input` and pops it at the end, and reserves and pushes `output` tile by tile.
///   It reads down the input's columns, so that buffer must hold the whole block.
/// Cost: one init a call; one unpack and one pack a tile.
/// Example: transpose(cb.x, cb.out, TileShape::grid(2, 4));
template <class PolicyIn = Consumed, class PolicyOut = OutputPerTile, class In, class Out, class Post = detail::NoPost>
SLUICE_INLINE constexpr void transpose(const In& input, const Out& output, TileShape shape, const Post& post = {},
                                       detail::Site site = {}) {
    const auto in = detail::handle(input);
    const auto core = in.compute(site);
    const auto from = detail::input<PolicyIn>(core, in, shape.tiles());
    const auto to = detail::output<PolicyOut>(core, detail::handle(output), shape.tiles());
    constexpr bool streams = decltype(from)::finest < detail::When::once;
    core.template forbid<streams ? detail::Problem::transpose_streams : detail::Problem::none>(in);
    if (shape.tiles() == 0) {
        return;
    }
    core.transpose_init(in);
    to.begin();
    from.begin();
    core.loop(shape.cols, [&](std::uint32_t col) SLUICE_INLINE {
        to.row(shape.rows, [&](std::uint32_t first, std::uint32_t size) SLUICE_INLINE {
            core.acquire();
            core.loop(size,
                      [&](std::uint32_t i) SLUICE_INLINE { core.transpose(in, (first + i) * shape.cols + col, i); });
            detail::run_post(core, to.cb, post, size);
            to.pack_chunk(col * shape.rows + first, size);
        });
    });
    to.end();
    from.end();
}

}  // namespace sluice
