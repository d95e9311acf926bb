// Step 5: a fused op, with post-ops, mixed formats, and a last step that packs row-major.
#pragma once

#include <sluice/kernel.hpp>

namespace ladder {

SLUICE_USING_NAMES;

struct ScaleRowsKernels {
    struct Params {
        TensorMap input;
        TensorMap output;

        constexpr TileShape block() const { return TileShape::covering(tile_side, input.width); }
    };

    SLUICE_BUFFERS(in, scaler, tiled, sizes, factor, out);
    SLUICE_ARGUMENTS(input, output, first_row, rows, blocks);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    // [kernels]
    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(2 * p.block().cols, p.input.dtype);
        cb.tiled = cb.sizes = Buffer::tiles(p.block().cols, p.input.dtype);
        cb.factor = Buffer::tiles(1, DataType::float32);
        cb.scaler = Buffer::scaler();
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.blocks, [=] {
            constexpr TileShape block = p.block();
            tilize(cb.in, block.cols, cb.tiled);
            copy<Persistent>(cb.tiled, cb.sizes, block, [](auto x) { x.abs(); });
            reduce<MAX, REDUCE_ROW>(cb.sizes, cb.scaler, cb.factor, block, [](auto x) { x.add(1e-12F).reciprocal(); });
            mul<COL, LastUse, Consumed, OutputRowMajor<block.cols>>(cb.tiled, cb.factor, cb.out, block);
        });
    }
    // [/kernels]

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        write_scaler<MAX, REDUCE_ROW>(cb.scaler, p.block());
        repeat(cb, args.blocks, [=](auto i) {
            read_sticks(cb.in, p.block().cols, input, args.first_row + i * tile_side, args.rows - i * tile_side);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.blocks, [=](auto i) {
            write_sticks(cb.out, p.block().cols, output, args.first_row + i * tile_side, args.rows - i * tile_side);
        });
    }
};

}  // namespace ladder
