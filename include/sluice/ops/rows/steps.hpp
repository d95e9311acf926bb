// Steps of compute that several row ops take.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/rows/params.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail::rows {

SLUICE_USING_NAMES;

using Consumed = InputPolicy<WaitUpfront, PopAtEnd>;

/// Brings what compute holds at once to `cb.tiled`, unless the reader puts it there.
template <const RowParams& p, class Cb>
SLUICE_INLINE constexpr void tilize_input([[maybe_unused]] Cb cb) {
    if constexpr (p.row_major()) {
        tilize(cb.in, p.cols, cb.tiled, p.held().tiles() / p.cols);
    } else if constexpr (!p.reader_fills_tiled()) {
        copy<StreamingBatched, OutputBulk>(cb.in, cb.tiled, p.held());
    }
    if constexpr (!p.streams && p.held().cols != p.real().cols) {
        wait(cb.tiled, p.held().tiles());  // a reduce waits only for the real ones
    }
}

/// The output policy of an op's last step. It untilizes as it packs, if the output is row-major.
template <const RowParams& p>
using Untilize = std::conditional_t<p.row_major(), OutputRowMajor<p.cols>, OutputPerChunk>;

/// Where a step puts what it makes of `cb.tiled`: in its `own` buffer, or back there.
template <const RowParams& p, class Cb, class Own>
constexpr auto own_or_in_place([[maybe_unused]] Cb cb, [[maybe_unused]] Own own) {
    if constexpr (p.in_place()) {
        return cb.tiled;
    } else {
        return own;
    }
}

constexpr Buffer own_buffer(const RowParams& p, DataType dtype) {
    return p.in_place() ? Buffer{} : Buffer::tiles(p.held().tiles(), dtype);
}

/// One float32 for each row of a pass, in column 0.
constexpr Buffer per_row(const RowParams& p) { return Buffer::tiles(p.rows, DataType::float32); }

/// Pops what compute holds in `buffer`, with the tiles of mere padding that no reduce waited for.
template <const RowParams& p, class Cb>
SLUICE_INLINE constexpr void release(Cb buffer) {
    wait(buffer, p.held().tiles());
    pop(buffer, p.held().tiles());
}

/// Turns a row's sum into its mean. A source register will cut the mean toward zero, so this adds just under half of
/// the last place that it keeps: the cut then rounds, and the mean of equal values is that value.
template <const RowParams& p>
struct ToMean {
    template <class Tile>
    SLUICE_INLINE constexpr void operator()(Tile sum) const {
        constexpr float factor = (1 + 0x3p-13F) / static_cast<float>(p.input.width);
        sum.mul(factor);
    }
};

/// Pops the rows in `in`, and pushes them less their means to `out`, which may be the same buffer.
template <const RowParams& p, class Cb, class In, class Out>
SLUICE_INLINE constexpr void center(Cb cb, In in, Out out) {
    reduce<SUM, REDUCE_ROW, PERSISTENT>(in, cb.scaler, cb.mean, p.real(), ToMean<p>{});
    sub<COL, StreamingBatched, Consumed, OutputPerChunk>(in, cb.mean, out, p.held());
}

/// Pushes each row's sum of squares to `out`, after `post`. `in` stays.
template <class Cb, class In, class Out, class... Post>
SLUICE_INLINE constexpr void sum_squares(Cb cb, In in, Out out, TileShape real, const Post&... post) {
    const TileShape folded = fold_squares<Persistent>(in, cb.squares, real);
    reduce<SUM, REDUCE_ROW>(cb.squares, cb.scaler, out, folded, post...);
}

constexpr Buffer squares_buffer(const RowParams& p) {
    return Buffer::tiles(p.rows * (p.input.width % tile_side == 0 ? 1 : 2), DataType::float32);
}

}  // namespace sluice::detail::rows
