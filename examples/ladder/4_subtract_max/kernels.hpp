// Step 4: row-major data of any shape, and a reduce whose input is used again.
#pragma once

#include <sluice/kernel.hpp>

namespace ladder {

SLUICE_USING_NAMES;

struct SubtractMaxKernels {
    // [kernels]
    struct Params {
        TensorMap input;
        TensorMap output;

        // 32 rows. It knows how much of the last tile is padding.
        constexpr TileShape block() const { return TileShape::covering(tile_side, input.width); }
    };

    SLUICE_BUFFERS(in, scaler, tiled, largest, lowered, out);
    SLUICE_ARGUMENTS(input, output, first_row, rows, blocks);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(2 * p.block().cols, p.input.dtype);
        cb.tiled = cb.lowered = Buffer::tiles(p.block().cols, p.input.dtype);
        cb.largest = Buffer::tiles(1, p.input.dtype);
        cb.scaler = Buffer::scaler();
        return cb;
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        write_scaler<MAX, REDUCE_ROW>(cb.scaler, p.block());
        repeat(cb, args.blocks, [=](auto i) {
            read_sticks(cb.in, p.block().cols, input, args.first_row + i * tile_side, args.rows - i * tile_side);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.blocks, [=] {
            constexpr TileShape block = p.block();
            tilize(cb.in, block.cols, cb.tiled);
            reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.largest, block);
            sub<COL, LastUse>(cb.tiled, cb.largest, cb.lowered, block);
            untilize<block.cols>(cb.lowered, cb.out);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.blocks, [=](auto i) {
            write_sticks(cb.out, p.block().cols, output, args.first_row + i * tile_side, args.rows - i * tile_side);
        });
    }
    // [/kernels]
};

}  // namespace ladder
