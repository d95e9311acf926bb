// Moves blocks of a tiled tensor, and vectors that become tiles, in a reader or a writer.
#pragma once

#include <sluice/kernel/movement/noc.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/movement/transfer.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

namespace sluice {
namespace detail {

/// Calls `visit(row, column)`, counted from the block's corner, for each tile of a block that the tensor has.
template <class Tensor, class Visit>
SLUICE_INLINE inline void for_block_tiles(const Tensor& tensor, TileShape block, std::uint32_t rows,
                                          std::uint32_t first_tile, const Visit& visit) {
    const std::uint32_t width = tiles_in(tensor.width());
    const std::uint32_t cols = least(block.cols, width - least(first_tile, width));
    for (std::uint32_t row = 0; row < least(rows, block.rows); ++row) {
        for (std::uint32_t col = 0; col < cols; ++col) {
            visit(row, col);
        }
    }
}

}  // namespace detail

/// Reads a rectangular `block` of a tiled `tensor`: rows of tiles from `first_row` on, and columns of tiles from
/// `first_tile` on. It reads at most `rows` rows of tiles, and no column past the tensor's. The rest is padding.
///
/// In formats where 16 elements share an exponent, a row's padding becomes a copy of its last element. No element-wise
/// step can then make the padding larger than the real results, which would cost those their digits.
/// Buffers: reserves and pushes `block.tiles()` tiles of `buffer`, a `Buffer::tiles` of the tensor's dtype.
/// Cost: one NoC read a real tile, and one barrier. Copying into the padding adds stores and a second barrier.
/// Example: read_tiles(cb.in, TileShape::grid(2, 4), input, args.first, args.rows);
template <class Cb, class Tensor, class Row, class Rows, class Tile = std::uint32_t, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void read_tiles(const Cb& buffer, TileShape block, const Tensor& tensor, const Row& first_row,
                                        const Rows& rows, const Tile& first_tile = 0, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    static_assert(Tensor::map.layout == Layout::tile, "sluice [layout]: this tensor is row-major. Fix: read_sticks.");
    if (!detail::moves_any(cb, block.tiles())) {
        return;
    }
    cb.movement(site).moves_tiles(cb, Tensor::map);
    detail::produce(site, cb, block.tiles(), [&](auto address) SLUICE_INLINE {
        detail::port::allow_padding(cb.id());
        const auto at = [&](auto row, auto col) { return address + (row * block.cols + col) * cb.page_bytes(); };
        detail::for_block_tiles(tensor, block, rows, first_tile, [&](auto row, auto col) SLUICE_INLINE {
            tensor.read((first_row + row) * tensor.columns() + first_tile + col, at(row, col));
        });
        if constexpr (format_of(Tensor::map.dtype).shares_exponent) {
            if (tensor.width() % 16 == 0) {
                return;
            }
            l1::read_barrier();
            detail::for_block_tiles(tensor, block, rows, first_tile, [&](auto row, auto col) {
                if (first_tile + col + 1 == tensor.columns()) {
                    detail::fill_padding(at(row, col), Tensor::map.dtype, tile_side, tensor.width() % tile_side, false);
                }
            });
        }
    });
}

/// Writes those tiles of a `block` that lie inside a tiled `tensor`. The arguments are those of `read_tiles`.
/// Buffers: waits for and pops `block.tiles()` tiles of `buffer`, a `Buffer::tiles` of the tensor's dtype.
/// Cost: one NoC write a real tile, and one flush.
/// Example: write_tiles(cb.out, TileShape::grid(2, 4), output, args.first, args.rows);
template <class Cb, class Tensor, class Row, class Rows, class Tile = std::uint32_t, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void write_tiles(const Cb& buffer, TileShape block, const Tensor& tensor, const Row& first_row,
                                         const Rows& rows, const Tile& first_tile = 0, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    static_assert(Tensor::map.layout == Layout::tile, "sluice [layout]: this tensor is row-major. Fix: write_sticks.");
    if (!detail::moves_any(cb, block.tiles())) {
        return;
    }
    cb.movement(site).moves_tiles(cb, Tensor::map);
    detail::consume(site, cb, block.tiles(), [&](auto address) SLUICE_INLINE {
        detail::for_block_tiles(tensor, block, rows, first_tile, [&](auto row, auto col) SLUICE_INLINE {
            tensor.write((first_row + row) * tensor.columns() + first_tile + col,
                         address + (row * block.cols + col) * cb.page_bytes());
        });
    });
}

/// Reads a vector, such as a bias, into row 0 of `count` tiles, for a ROW broadcast. The vector is the first row of
/// `tensor`, in either layout, from tile `first_tile` on. If it ends inside a tile, zeros fill the rest of that tile's
/// row 0. All else is padding.
/// Buffers: reserves and pushes `count` tiles of `buffer`, a `Buffer::tiles` of the tensor's dtype.
/// Cost: one NoC read a tile, and for a row-major tensor one copy within L1 too. Two to four barriers a call.
/// Example: read_vector(cb.weight, 4, sticks);
template <class Cb, class Tensor, class Tile = std::uint32_t, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void read_vector(const Cb& buffer, std::uint32_t count, const Tensor& tensor,
                                         const Tile& first_tile = 0, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (!detail::moves_any(cb, count)) {
        return;
    }
    cb.movement(site).moves_vector(cb, Tensor::map);
    detail::produce(site, cb, count, [&](auto address) SLUICE_INLINE {
        detail::port::allow_padding(cb.id());
        constexpr std::uint32_t size = element_bytes(Tensor::map.dtype);
        const std::uint32_t width = tensor.width();
        const auto for_each_tile = [&](const auto& visit) {
            detail::for_block_tiles(tensor, TileShape::row(count), 1, first_tile, [&](auto /*row*/, auto col) {
                const std::uint32_t tile = first_tile + col;
                visit(tile, address + col * cb.page_bytes(), detail::least(width - tile * tile_side, tile_side));
            });
            l1::read_barrier();
        };
        if constexpr (Tensor::map.layout == Layout::tile) {
            for_each_tile([&](auto tile, auto to, auto /*real*/) { tensor.read(tile, to); });
        } else {
            // Blackhole cannot read DRAM into the second face, whose offset in the row is not a multiple of 64.
            for_each_tile(
                [&](auto tile, auto to, auto real) { tensor.read_row(0, to, real * size, tile * tile_side * size); });
            for_each_tile([](auto /*tile*/, auto to, auto /*real*/) {
                l1::start_copy(to + 16 * size, to + 256 * size, 16 * size);
            });
        }
        if constexpr (Tensor::map.has_any_width() || Tensor::map.width % tile_side != 0) {
            for_each_tile([](auto /*tile*/, auto to, auto real) {
                if (real < tile_side) {
                    detail::fill_padding(to, Tensor::map.dtype, 1, real, true, 1);
                }
            });
        }
    });
}

SLUICE_DETAIL_TENSOR_SLIPS(read_tiles);
SLUICE_DETAIL_TENSOR_SLIPS(write_tiles);
SLUICE_DETAIL_TENSOR_SLIPS(read_vector);
SLUICE_DETAIL_COUNT_SLIP(read_vector);

}  // namespace sluice
