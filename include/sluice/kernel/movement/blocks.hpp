// Blocks of tiles for the matrix unit, whose padding is zero and so adds nothing to a product.
#pragma once

#include <sluice/kernel/movement/noc.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

namespace sluice {

/// One matrix within a tiled tensor, such as one of a batch: `height` by `width` elements, whose first tile is page
/// `first`. The tensor has `columns` tiles in a row.
struct Matrix {
    std::uint32_t first;
    std::uint32_t columns;
    std::uint32_t height;
    std::uint32_t width;
};

/// How the tiles of a block follow each other in L1.
enum class TileOrder : std::uint8_t { by_rows, by_columns };

namespace detail {

/// The NoC zeroes whole rows of a face faster than the processor does.
template <DataType Dtype>
void zero_padding(std::uint32_t tile, std::uint32_t height, std::uint32_t width) {
    if constexpr (format_of(Dtype).shares_exponent) {
        fill_padding(tile, Dtype, height, width, true);
    } else {
        constexpr std::uint32_t row_bytes = 16 * element_bytes(Dtype);
        if (width % 16 != 0) {
            fill_padding(tile, Dtype, height, width, true, height);
        }
        for (std::uint32_t face = 0; face < 4; ++face) {
            const std::uint32_t top = face / 2 * 16;
            const std::uint32_t real = face % 2 * 16 >= width ? 0 : least(height - least(height, top), 16U);
            if (real < 16) {
                port::read_zeros(tile + (face * 16 + real) * row_bytes, (16 - real) * row_bytes);
            }
        }
    }
}

}  // namespace detail

namespace l1 {

/// Starts to read a `block` of tiles of `matrix` to `address`, as an operand of `matmul`. The block's top left tile is
/// at `row` and `col`, counted in tiles. All of the block that lies outside the matrix becomes zero, whatever the
/// tensor holds there.
/// Buffers: none. Call it inside `produce`, which reserves, makes the last barrier and pushes.
/// Cost: one NoC read a real tile. A block that crosses the matrix's edge adds a barrier and the zeroing.
/// Example: l1::read_block(address, TileShape::grid(2, 4), input, Matrix{0, 4, 40, 100}, 0, 0);
template <class Tensor>
SLUICE_INLINE inline void read_block(std::uint32_t address, TileShape block, const Tensor& tensor, const Matrix& matrix,
                                     std::uint32_t row, std::uint32_t col, TileOrder order = TileOrder::by_rows,
                                     detail::Site site = {}) {
    static_assert(Tensor::map.layout == Layout::tile, "sluice [layout]: read_block takes a tensor of tiles.");
    constexpr std::uint32_t bytes = tile_bytes(Tensor::map.dtype);
    const std::uint32_t down = order == TileOrder::by_rows ? block.cols * bytes : bytes;
    const std::uint32_t across = order == TileOrder::by_rows ? bytes : block.rows * bytes;
    const std::uint32_t height = matrix.height - detail::least(matrix.height, row * tile_side);
    const std::uint32_t width = matrix.width - detail::least(matrix.width, col * tile_side);
    const std::uint32_t rows = detail::least(block.rows, tiles_in(height));
    const std::uint32_t cols = detail::least(block.cols, tiles_in(width));
    for (std::uint32_t r = 0; r < rows; ++r) {
        for (std::uint32_t c = 0; c < cols; ++c) {
            tensor.read(matrix.first + (row + r) * matrix.columns + col + c, address + r * down + c * across, bytes, 0,
                        site);
        }
    }
    if (height >= block.rows * tile_side && width >= block.cols * tile_side) {
        return;
    }
    read_barrier(site);
    for (std::uint32_t r = 0; r < block.rows; ++r) {
        for (std::uint32_t c = 0; c < block.cols; ++c) {
            const std::uint32_t tile = address + r * down + c * across;
            if (r >= rows || c >= cols) {
                start_zeroing(tile, bytes, site);
            } else if ((r + 1) * tile_side > height || (c + 1) * tile_side > width) {
                detail::zero_padding<Tensor::map.dtype>(tile, detail::least(height - r * tile_side, tile_side),
                                                        detail::least(width - c * tile_side, tile_side));
            }
        }
    }
}

}  // namespace l1
}  // namespace sluice
