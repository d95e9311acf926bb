// The kernels of subtract_max.
#pragma once

#include <sluice/kernel.hpp>

namespace outside {

SLUICE_USING_NAMES;

struct SubtractMaxKernels {
    struct Params {
        TensorMap input;
        TensorMap output;

        constexpr TileShape block() const { return TileShape::covering(tile_side, input.width); }
    };

    SLUICE_BUFFERS(in, scaler, tiled, largest, lowered, out);
    SLUICE_ARGUMENTS(input, output, first_row, rows, tile_rows);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(p.block().cols);
        cb.tiled = cb.lowered = Buffer::tiles(p.block().cols);
        cb.largest = Buffer::tiles(1);
        cb.scaler = Buffer::scaler();
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.tile_rows, [=](auto i) {
            read_sticks(cb.in, p.block().cols, input, args.first_row + i * tile_side, args.rows - i * tile_side);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.tile_rows, [=] {
            constexpr TileShape block = p.block();
            tilize(cb.in, block.cols, cb.tiled);
            reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.largest, block);
            sub<COL, InputPolicy<WaitCallerManaged, PopAtEnd>, InputPolicy<WaitUpfront, PopAtEnd>>(cb.tiled, cb.largest,
                                                                                                   cb.lowered, block);
            untilize<block.cols>(cb.lowered, cb.out);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        write_scaler<MAX, REDUCE_ROW>(cb.scaler, p.block());
        repeat(cb, args.tile_rows, [=](auto i) {
            write_sticks(cb.out, p.block().cols, output, args.first_row + i * tile_side, args.rows - i * tile_side);
        });
    }
};

}  // namespace outside
