// Sums, averages and maxima over the rows, the columns or the whole of a block of tiles.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/movement/scaler.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// When `reduce` waits for its input and pops it.
enum class ReduceMode : std::uint8_t { STREAMING, STREAMING_BATCHED, PRELOADED, PERSISTENT };
/// Waits for each tile and pops it. Over columns, all of them must then fit DEST at once.
inline constexpr ReduceMode STREAMING = ReduceMode::STREAMING;
/// Waits for a row of tiles and pops it when reducing rows, and otherwise for the whole block.
inline constexpr ReduceMode STREAMING_BATCHED = ReduceMode::STREAMING_BATCHED;
/// Neither waits nor pops.
inline constexpr ReduceMode PRELOADED = ReduceMode::PRELOADED;
/// Waits for the whole block, and leaves it for a later helper to pop.
inline constexpr ReduceMode PERSISTENT = ReduceMode::PERSISTENT;

namespace detail {

SLUICE_INLINE constexpr std::uint32_t tiles_along(TileShape shape) { return shape.cols; }
template <class Cols>
SLUICE_INLINE constexpr Cols tiles_along(const RunTimeRow<Cols>& row) {
    return row.cols;
}

template <ReduceOp Op, ReduceAxis Axis, ReduceMode Mode, class Core, class In, class Scaler, class Out>
struct Reduction {
    Core core;
    In in;
    Scaler scaler;
    Out out;
    TileShape shape;
    std::uint32_t divisor;  ///< What is left to divide by after the scaler.

    static constexpr Part result = Axis == REDUCE_ROW ? Part::each_row : Part::all;
    static constexpr bool by_row_batches = Mode == STREAMING_BATCHED && Axis == REDUCE_ROW;

    SLUICE_INLINE constexpr void init() const { core.template reduce_init<Op, Axis>(in, scaler, out); }
    SLUICE_INLINE constexpr void uninit() const { core.template reduce_uninit<Op, Axis>(in, scaler, out); }

    /// Folds one tile into `slot`, with its padding left out. `more` says that another tile of the row follows.
    SLUICE_INLINE constexpr void fold(std::uint32_t row, std::uint32_t col, std::uint32_t slot,
                                      [[maybe_unused]] bool more) const {
        const std::uint32_t index = Mode == STREAMING ? 0 : (by_row_batches ? col : row * shape.cols + col);
        const std::uint32_t height = Axis != REDUCE_ROW && row + 1 == shape.rows ? shape.last_height : tile_side;
        const std::uint32_t width = Axis != REDUCE_COL && col + 1 == shape.cols ? shape.last_width : tile_side;
        const bool partial = height < tile_side || width < tile_side;
        constexpr bool scaler_masks = Op != MAX && Axis != REDUCE_SCALAR;
        if constexpr (Mode == STREAMING) {
            core.wait(in, 1);
        }
        if constexpr (!scaler_masks) {
            if (partial) {
                core.mask(in, index, height, width, Op != MAX);
            }
        }
        if constexpr (Op == MAX && Axis == REDUCE_ROW) {
            core.row_maxima(in, index, scaler, slot, more);
        } else {
            core.template reduce<Op, Axis>(in, index, scaler, scaler_masks && partial ? 1 : 0, slot);
        }
        if constexpr (Mode == STREAMING) {
            core.pop(in, 1);
        }
    }

    /// Makes `size` results, from result `first` on, and pushes them. It folds `folded` tiles of each row.
    template <class Cols, class Start, class Post>
    SLUICE_INLINE constexpr void results(std::uint32_t first, std::uint32_t size, const Cols& folded,
                                         [[maybe_unused]] Start start, const Post& post) const {
        constexpr bool accumulates = !std::is_same_v<Start, FromZero>;
        if constexpr (by_row_batches) {
            core.wait(in, shape.cols);
        }
        core.acquire();
        if constexpr (accumulates) {
            take_into_dest(core, start.buffer, size, size);
            init();
        }
        core.loop(Axis == REDUCE_ROW ? 1 : shape.rows, [&](std::uint32_t row) SLUICE_INLINE {
            core.loop(folded, [&](std::uint32_t i) SLUICE_INLINE {
                fold(Axis == REDUCE_ROW ? first : row, Axis == REDUCE_COL ? first + i : i, Axis == REDUCE_COL ? i : 0,
                     std::is_same_v<Cols, std::uint32_t> && i + 1 < shape.cols);
            });
        });
        if constexpr (by_row_batches) {
            core.pop(in, shape.cols);
        }
        core.loop(size, [&](std::uint32_t slot) SLUICE_INLINE {
            if (divisor != 1) {
                // Rounded up, or the mean of equal values could fall just short and lose a whole place as TF32.
                results_in<result>(core, slot).mul((1 + 0x1p-22F) / static_cast<float>(divisor));
            }
            if constexpr (accumulates) {
                results_in<result>(core, slot)
                    .apply(std::conditional_t<Op == MAX, functions::Max, functions::Add>{},
                           DestTile<Core>(core, size + slot));
            }
        });
        if constexpr (Axis == REDUCE_ROW && !std::is_same_v<Post, NoPost>) {
            DestTile<Core>(core, 0).apply(CollectColumn{});
            run_post<Part::first_vector>(core, out, post, size);
            DestTile<Core>(core, 0).apply(RestoreColumn{});
        } else {
            run_post(core, out, post, size);
        }
        output<OutputPerTile>(core, out, size).pack_chunk(first, size);
        if constexpr (accumulates) {
            uninit();
        } else if (shape.rows > 1 && (divisor != 1 || !std::is_same_v<Post, NoPost>)) {
            core.template reduce_resume<Op, Axis>(in, scaler);
        }
    }
};

template <ReduceOp Op, ReduceAxis Axis, ReduceMode Mode, class In, class Scaler, class Out, class Shape, class Start,
          class Post>
SLUICE_INLINE constexpr void reduce(In in, Scaler scaler, Out out, Shape given, Start start, const Post& post,
                                    Site site) {
    const TileShape shape = known_part(given);
    const auto core = in.compute(site);
    using Steps = Reduction<Op, Axis, Mode, std::remove_const_t<decltype(core)>, In, Scaler, Out>;
    const ScalerNeed need = scaler_need<Op, Axis>(shape);
    // Not const: GCC would keep it in memory, where each fence hides its value and so costs a division at run time.
    Steps steps{core, in, scaler, out, shape, Op == AVG ? reduced_elements<Axis>(shape) / need.divisor : 1};
    constexpr bool accumulates = !std::is_same_v<Start, FromZero>;
    constexpr bool whole_batch = Mode == STREAMING_BATCHED && !Steps::by_row_batches;
    if ((Axis == REDUCE_ROW && shape.rows == 0) || (Axis == REDUCE_COL && shape.cols == 0)) {
        return;
    }
    check_edges<Axis>(core, shape);
    if constexpr (is_run_time_row<Shape>) {
        core.template forbid<Mode == STREAMING || Mode == PRELOADED ? Problem::none : Problem::run_time_policy>(in);
        core.template forbid<Op == AVG || Axis == REDUCE_COL ? Problem::run_time_reduce : Problem::none>(in);
        core.needs_some(given.cols, in);
    }
    core.refuse_if(shape.tiles() == 0, Problem::empty_reduce, in);
    core.needs_apart_if(Mode == STREAMING || Mode == STREAMING_BATCHED, in, scaler);
    if constexpr (accumulates) {
        core.needs_apart_if(Mode != STREAMING, start.buffer, in);
        core.needs_apart_if(true, start.buffer, scaler);
    } else {
        steps.init();
    }
    core.wait(scaler, need.tiles());
    core.needs_scaler(scaler, need);
    if constexpr (Mode == PERSISTENT || whole_batch) {
        core.wait(in, shape.tiles());
    }
    if constexpr (Axis == REDUCE_COL) {
        const std::uint32_t at_once = Mode == STREAMING ? shape.cols : core.dest_tiles() / (accumulates ? 2 : 1);
        core.chunks(shape.cols, at_once, [&](std::uint32_t first, std::uint32_t size) SLUICE_INLINE {
            steps.results(first, size, size, start, post);
        });
    } else {
        core.loop(Axis == REDUCE_ROW ? shape.rows : 1,
                  [&](std::uint32_t row) SLUICE_INLINE { steps.results(row, 1, tiles_along(given), start, post); });
    }
    if constexpr (whole_batch) {
        core.pop(in, shape.tiles());
    }
    if constexpr (!accumulates) {
        steps.uninit();
    }
}

}  // namespace detail

/// The sum, mean or maximum of each row (REDUCE_ROW), each column (REDUCE_COL) or the whole block (REDUCE_SCALAR). It
/// gives one tile for each row of tiles, for each column of tiles, or in all, and each goes through `post(tile)`. The
/// matrix unit reduces by multiplying with a constant tile, `scaler`, which `write_scaler` makes.
///
/// The shape's padding never counts, whatever it holds; MAX and REDUCE_SCALAR overwrite it in `in`. AVG sums and then
/// scales once, so with `fp32_dest` it does not drift on wide rows.
/// Buffers: waits for and pops `in` as `Mode` says, by default tile by tile. Waits for `scaler` and never pops it.
///   Reserves and pushes `out` tile by tile.
/// Cost: one init a call; two unpacks and one matrix operation an input tile; one pack a result. AVG adds one vector
///   function a result, unless it averages rows or columns whose length is a power of two. Along rows, the usual
///   functions of a post-op compute only one of the tile's 32 vectors.
/// Example: reduce<AVG, REDUCE_ROW>(cb.x, cb.scaler, cb.mean, TileShape::covering(32, 100));
template <ReduceOp Op, ReduceAxis Axis, ReduceMode Mode = STREAMING, class In, class Scaler, class Out,
          class Post = detail::NoPost, class Shape = TileShape>
SLUICE_INLINE constexpr void reduce(const In& in, const Scaler& scaler, const Out& out, Shape shape,
                                    const Post& post = {}, detail::Site site = {}) {
    detail::reduce<Op, Axis, Mode>(detail::handle(in), detail::handle(scaler), detail::handle(out), shape,
                                   detail::FromZero{}, post, site);
}

/// Like the plain `reduce`, but adds each result to the next tile of `so_far`, or for MAX takes the larger. For a mean
/// over several calls, use SUM and multiply in the last call's post-op.
/// Buffers: those of `reduce` and of `accumulate`.
/// Cost: that of `reduce` and of `accumulate`, and one vector function a result.
/// Example: reduce<SUM, REDUCE_ROW>(cb.x, cb.scaler, cb.sum, shape, accumulate(cb.sum));
template <ReduceOp Op, ReduceAxis Axis, ReduceMode Mode = STREAMING, class In, class Scaler, class Out, class SoFar,
          class Post = detail::NoPost, class Shape = TileShape>
SLUICE_INLINE constexpr void reduce(const In& in, const Scaler& scaler, const Out& out, Shape shape,
                                    const Accumulate<SoFar>& so_far, const Post& post = {}, detail::Site site = {}) {
    detail::reduce<Op, Axis, Mode>(detail::handle(in), detail::handle(scaler), detail::handle(out), shape, so_far, post,
                                   site);
}

}  // namespace sluice
