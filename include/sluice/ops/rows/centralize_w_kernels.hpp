// The kernels of centralize_w.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice::detail::rows {

SLUICE_USING_NAMES;

struct CentralizeKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
        std::uint32_t depth;  ///< Blocks that fit the input and output buffers. With 2, the three kernels overlap.

        constexpr TileShape block() const { return TileShape::covering(tile_side, input.width); }
    };

    SLUICE_BUFFERS(in, scaler, tiled, mean, centered, out);
    SLUICE_ARGUMENTS(input, output, first_row, rows, tile_rows);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    static constexpr Buffers buffers(const Params& p) {
        const std::uint32_t Wt = p.block().cols;
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(p.depth * Wt);
        cb.tiled = cb.centered = Buffer::tiles(Wt);
        cb.mean = Buffer::tiles(1);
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
            reduce<AVG, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.mean, block);
            sub<COL, InputPolicy<WaitCallerManaged, PopAtEnd>, InputPolicy<WaitUpfront, PopAtEnd>, OutputBulk>(
                cb.tiled, cb.mean, cb.centered, block);
            untilize<block.cols>(cb.centered, cb.out);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        write_scaler<AVG, REDUCE_ROW>(cb.scaler, p.block());
        repeat(cb, args.tile_rows, [=](auto i) {
            write_sticks(cb.out, p.block().cols, output, args.first_row + i * tile_side, args.rows - i * tile_side);
        });
    }
};

}  // namespace sluice::detail::rows
