// The shapes of the blocks of tiles that helpers work on.
#pragma once

#include <sluice/kernel/format.hpp>

#include <cstdint>

namespace sluice {

/// The size of a block, counted in tiles of 32x32 elements. Its tiles lie in a buffer row after row. The last row and
/// column of tiles may be partly padding, which only the reductions and `fold_squares` take into account.
/// Example: constexpr TileShape block = TileShape::covering(40, 100);  // 2 by 4 tiles
struct TileShape {
    std::uint32_t rows = 1;
    std::uint32_t cols = 1;
    std::uint32_t last_height = tile_side;  ///< Real rows of elements in the last row of tiles.
    std::uint32_t last_width = tile_side;   ///< Real columns of elements in the last column of tiles.
    std::uint32_t folded_cols = 0;          ///< Further columns of tiles that `fold_squares` has added into these.

    // Blocks of whole tiles, with no padding.
    static constexpr TileShape single() { return {1, 1}; }
    static constexpr TileShape row(std::uint32_t cols) { return {1, cols}; }
    static constexpr TileShape column(std::uint32_t rows) { return {rows, 1}; }
    static constexpr TileShape grid(std::uint32_t rows, std::uint32_t cols) { return {rows, cols}; }

    /// The tiles that cover `height` by `width` elements. What they hold beyond those is padding.
    static constexpr TileShape covering(std::uint32_t height, std::uint32_t width) {
        return {tiles_in(height), tiles_in(width), (height - 1) % tile_side + 1, (width - 1) % tile_side + 1};
    }

    // The number of tiles, and the real height and width in elements.
    constexpr std::uint32_t tiles() const { return rows * cols; }
    constexpr std::uint32_t height() const { return (rows - 1) * tile_side + last_height; }
    constexpr std::uint32_t width() const { return (cols - 1) * tile_side + last_width; }
};

/// One row of tiles whose width arrives at run time. It takes the place of a `TileShape` in the element-wise helpers
/// and in `reduce`. An operand of that width must be streamed or `Preloaded`, because a wait for the whole row could
/// cross the end of the buffer's ring.
/// Example: add(cb.a, cb.b, cb.out, RunTimeRow(args.tiles));
template <class Cols>
struct RunTimeRow {
    Cols cols;

    constexpr explicit RunTimeRow(const Cols& width) : cols(width) {}
};

namespace detail {

template <class Shape>
inline constexpr bool is_run_time_row = false;
template <class Cols>
inline constexpr bool is_run_time_row<RunTimeRow<Cols>> = true;

/// The shape by which a helper makes its choices. A run-time row counts as one that is wider than DEST.
SLUICE_INLINE constexpr TileShape known_part(TileShape shape) { return shape; }
template <class Cols>
SLUICE_INLINE constexpr TileShape known_part(const RunTimeRow<Cols>& /*row*/) {
    return TileShape::row(0x8000);
}

/// What a helper loops over in a row of `shape`, whose `known_part` has `cols` columns.
template <class Shape>
SLUICE_INLINE constexpr auto width_of([[maybe_unused]] const Shape& shape, [[maybe_unused]] std::uint32_t cols) {
    if constexpr (is_run_time_row<Shape>) {
        return shape;
    } else {
        return cols;
    }
}

}  // namespace detail

/// The sizes of a `matmul`, in tiles: `a` is `rows` by `inner`, and `b` is `inner` by `cols`. Each lies in its buffer
/// row after row.
/// Example: matmul(cb.a, cb.b, cb.out, MatmulShape{2, 4, 2}.with_b_transposed());
struct MatmulShape {
    std::uint32_t rows = 1;
    std::uint32_t inner = 1;
    std::uint32_t cols = 1;
    bool transposes_b = false;      ///< See `with_b_transposed()`.
    bool transposes_tiles = false;  ///< See `with_tiles_transposed()`.

    /// For `a` times the transpose of `b`, as in attention's scores. `b` is then `cols` by `inner` in its buffer.
    constexpr MatmulShape with_b_transposed() const { return {rows, inner, cols, true}; }

    /// A faster form of `with_b_transposed`, for a `b` that was read with `TileOrder::by_columns`. Its tiles then lie
    /// in the order of the transpose already, and `matmul` only has to transpose the elements within each.
    constexpr MatmulShape with_tiles_transposed() const { return {rows, inner, cols, false, true}; }
};

}  // namespace sluice
