// The kernels that move a row-major tensor, and those between rows and tiles. No element passes the compute unit, so
// every bit arrives.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/layout/staging.hpp>

#include <cstdint>

namespace sluice::ops::layout {

SLUICE_USING_NAMES;

/// The reader makes row-major blocks of whatever the input is, and the writer makes the output of them.
struct BlockKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
        std::uint32_t block_tiles;  ///< A block is one tile high and this many wide.

        constexpr std::uint32_t row_stride() const { return block_tiles * tile_side * element_bytes(input.dtype); }
        constexpr std::uint32_t blocks_across(std::uint32_t width) const {
            return ceil_div(tiles_in(width), block_tiles);
        }
    };

    SLUICE_BUFFERS(blocks, reader_scratch, writer_scratch);
    SLUICE_ARGUMENTS(input, output, height, width, first_block, blocks);

    static constexpr Buffers buffers(const Params& p) {
        const std::uint32_t block = tile_side * p.row_stride();
        Buffers cb;
        cb.blocks = Buffer::sticks(2, block);
        cb.reader_scratch = Buffer::scratch(p.input.layout == Layout::tile ? block : stage_bytes(p.row_stride()));
        cb.writer_scratch = Buffer::scratch(p.output.layout == Layout::tile ? block : stage_bytes(p.row_stride()));
        return cb;
    }

    /// The real part of a block. Blocks are numbered along their rows, and each matrix of `height` rows starts anew.
    template <const Params& p>
    struct Block {
        static constexpr std::uint32_t stride = p.row_stride();
        static constexpr std::uint32_t tile = tile_bytes(p.input.dtype);
        static constexpr std::uint32_t face_row_bytes = 16 * element_bytes(p.input.dtype);

        std::uint32_t first_row, rows;
        std::uint32_t offset, bytes;  ///< Within a row.
        std::uint32_t first_tile, tiles;

        SLUICE_INLINE Block(std::uint32_t index, std::uint32_t height, std::uint32_t width) {
            const std::uint32_t across = ceil_div(tiles_in(width), std::uint32_t{p.block_tiles});
            const std::uint32_t band = index / across;
            const std::uint32_t top = band % tiles_in(height) * tile_side;
            first_row = band / tiles_in(height) * height + top;
            rows = least(height - top, tile_side);
            offset = index % across * stride;
            bytes = least(width * element_bytes(p.input.dtype) - offset, stride);
            first_tile = band * tiles_in(width) + index % across * p.block_tiles;
            tiles = ceil_div(bytes, 2 * face_row_bytes);
        }

        bool has_padding() const { return rows * bytes != tiles * tile; }

        /// Starts to copy the real part of each row of each face, from the rows to the tiles or back.
        template <Layout To>
        void start_copies(std::uint32_t rows_at, std::uint32_t tiles_at) const {
            for (std::uint32_t face = 0; face * face_row_bytes < bytes; ++face) {
                l1::prepare_copies(least(bytes - face * face_row_bytes, face_row_bytes));
                for (std::uint32_t top = 0; top < rows; top += 16) {
                    std::uint32_t in_rows = rows_at + top * stride + face * face_row_bytes;
                    std::uint32_t in_tiles =
                        tiles_at + face / 2 * tile + l1::face_row(top, face % 2 * 16) * face_row_bytes;
                    for (std::uint32_t left = least(rows - top, 16); left != 0; --left) {
                        l1::start_prepared_copy(To == Layout::tile ? in_rows : in_tiles,
                                                To == Layout::tile ? in_tiles : in_rows);
                        in_rows += stride;
                        in_tiles += face_row_bytes;
                    }
                }
            }
        }
    };

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input, args.width);
        const auto scratch = scratch_address(cb.reader_scratch);
        repeat(cb, args.blocks, [=](auto i) {
            produce(cb.blocks, 1, [=](auto to) {
                const Block<p> block(args.first_block + i, args.height, input.width());
                if constexpr (p.input.layout == Layout::tile) {
                    for (std::uint32_t t = 0; t < block.tiles; ++t) {
                        input.read(block.first_tile + t, scratch + t * block.tile);
                    }
                    l1::read_barrier();
                    block.template start_copies<Layout::row_major>(to, scratch);
                } else {
                    for (std::uint32_t r = 0; r < block.rows; ++r) {
                        read_any_row(input, block.first_row + r, to + r * block.stride, block.bytes, block.offset,
                                     scratch);
                    }
                }
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output, args.width);
        const auto scratch = scratch_address(cb.writer_scratch);
        repeat(cb, args.blocks, [=](auto i) {
            consume(cb.blocks, 1, [=](auto from) {
                const Block<p> block(args.first_block + i, args.height, output.width());
                if constexpr (p.output.layout == Layout::tile) {
                    if (block.has_padding()) {
                        l1::start_zeroing(scratch, block.tiles * block.tile);
                        l1::read_barrier();
                    }
                    block.template start_copies<Layout::tile>(from, scratch);
                    l1::read_barrier();
                    for (std::uint32_t t = 0; t < block.tiles; ++t) {
                        output.write(block.first_tile + t, scratch + t * block.tile);
                    }
                } else {
                    for (std::uint32_t r = 0; r < block.rows; ++r) {
                        write_any_row(output, block.first_row + r, from + r * block.stride, block.bytes, block.offset,
                                      scratch);
                    }
                }
            });
        });
    }
};

}  // namespace sluice::ops::layout
