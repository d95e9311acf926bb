// Squares that are added up in DEST, on the way to a sum of squares.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

namespace sluice {

/// The first half of a sum of squares. It squares the tiles of each row and adds them, element by element, into one
/// tile. A last tile with padding gets a second tile to itself. Over the shape that it returns,
/// `reduce<SUM, REDUCE_ROW>` gives each row's sum of squares and `AVG` their mean, with the scaler for `shape`. Wide
/// rows need `fp32_dest`.
/// Buffers: by default, waits for and pops `input` tile by tile; for a per-chunk policy, a chunk is a row of tiles.
///   Reserves and pushes one or two tiles of `output` for each row, one by one.
/// Cost: one init a call; two unpacks and one matrix operation a tile; one or two packs a row. Calling `square` instead
///   would pack every tile, and leave every tile to be reduced.
/// Example:
///     const TileShape folded = fold_squares(cb.x, cb.squares, shape);
///     reduce<AVG, REDUCE_ROW>(cb.squares, cb.scaler, cb.mean, folded);
template <class PolicyIn = Streaming, class In, class Out>
SLUICE_INLINE constexpr TileShape fold_squares(const In& input, const Out& output, TileShape shape,
                                               detail::Site site = {}) {
    const auto in = detail::handle(input);
    const auto core = in.compute(site);
    const std::uint32_t size = shape.cols > 1 && shape.last_width < tile_side ? 2 : 1;
    const auto from = detail::input<PolicyIn>(core, in, shape.tiles());
    const auto to = detail::output<OutputPerTile>(core, detail::handle(output), shape.rows * size);
    if (shape.tiles() != 0) {
        core.template binary_init<detail::Arithmetic::mul, NONE>(in, in);
    }
    to.begin();
    from.begin();
    core.loop(shape.rows, [&](std::uint32_t row) SLUICE_INLINE {
        from.begin_chunk(row * shape.cols, shape.cols);
        core.acquire();
        core.loop(shape.cols, [&](std::uint32_t col) SLUICE_INLINE {
            const std::uint32_t tile = from.begin_tile(row * shape.cols, col);
            // The matrix unit adds a product to what DEST holds.
            core.template binary<detail::Arithmetic::mul, NONE>(in, tile, in, tile,
                                                                col + 1 < shape.cols ? 0 : size - 1);
            from.end_tile();
        });
        from.end_chunk(shape.cols);
        to.pack_chunk(row * size, size);
    });
    from.end();
    return {shape.rows, size, shape.last_height, shape.last_width, shape.cols - size};
}

}  // namespace sluice
