// x / max(||x||, eps) on row-major rows. Each block of 32 rows is read twice, in parts, so any width fits L1.
#pragma once

#include <sluice/kernel.hpp>

namespace outside {

SLUICE_USING_NAMES;

struct L2NormalizeKernels {
    struct Params {
        TensorMap input;
        TensorMap output;

        // Tiles in a part: a divisor of the width, so that every step lands on the end of its ring.
        constexpr std::uint32_t cols() const {
            std::uint32_t n = 16;
            while (tiles_in(input.width) % n != 0) {
                --n;
            }
            return n;
        }
        constexpr std::uint32_t parts() const { return tiles_in(input.width) / cols(); }
        // Only the last part has padding.
        constexpr TileShape last() const {
            return TileShape::covering(tile_side, input.width - (parts() - 1) * cols() * tile_side);
        }
    };

    SLUICE_BUFFERS(in, scaler, tiled, squares, sum, factor, out);
    SLUICE_ARGUMENTS(input, output, first_row, rows, blocks, (Number)eps);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(2 * p.cols(), p.input.dtype);
        cb.tiled = Buffer::tiles(p.cols(), p.input.dtype);
        cb.squares = Buffer::tiles(p.cols(), DataType::float32);
        const Buffer one = Buffer::tiles(1, DataType::float32);
        cb.sum = p.parts() > 1 ? one.exact() : one;  // else each accumulate cuts the sum to TF32
        cb.factor = one;
        cb.scaler = Buffer::scaler();
        return cb;
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, p.last());
        repeat(cb, args.blocks, [=](auto i) {
            repeat(cb, 2, [=] {
                repeat(cb, p.parts(), [=](auto part) {
                    read_sticks(cb.in, p.cols(), input, args.first_row + i * tile_side, args.rows - i * tile_side,
                                part * p.cols());
                });
            });
        });
    }

    // [compute]
    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        const Number eps = args.eps;
        repeat(cb, args.blocks, [=] {
            constexpr TileShape whole = TileShape::row(p.cols());
            const auto next_squares = [=] {
                tilize(cb.in, p.cols(), cb.tiled);
                square(cb.tiled, cb.squares, TileShape::row(p.cols()));
            };
            next_squares();
            reduce<SUM, REDUCE_ROW>(cb.squares, cb.scaler, cb.sum, p.parts() == 1 ? p.last() : whole);
            if constexpr (p.parts() > 1) {
                repeat(cb, p.parts() - 2, [=] {
                    next_squares();
                    reduce<SUM, REDUCE_ROW>(cb.squares, cb.scaler, cb.sum, whole, accumulate(cb.sum));
                });
                next_squares();
                reduce<SUM, REDUCE_ROW>(cb.squares, cb.scaler, cb.sum, p.last(), accumulate(cb.sum));
            }

            copy(cb.sum, cb.factor, TileShape::single(), [=](auto x) { x.sqrt().max(eps).reciprocal(); });

            repeat(cb, p.parts(), [=] {
                tilize(cb.in, p.cols(), cb.tiled);
                mul<COL, Streaming, Persistent, OutputRowMajor<p.cols()>>(cb.tiled, cb.factor, cb.out, whole);
            });
            pop(cb.factor, 1);
        });
    }
    // [/compute]

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.blocks, [=](auto i) {
            repeat(cb, p.parts(), [=](auto part) {
                write_sticks(cb.out, p.cols(), output, args.first_row + i * tile_side, args.rows - i * tile_side,
                             part * p.cols());
            });
        });
    }
};

}  // namespace outside
