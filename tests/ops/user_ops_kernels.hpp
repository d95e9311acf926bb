// Kernels as a user writes them, outside Sluice's namespace.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace user_ops {

SLUICE_USING_NAMES;

struct CentreKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
        bool forget_pop;

        constexpr TileShape block() const { return TileShape::covering(tile_side, input.width); }
    };

    SLUICE_BUFFERS(in, scaler, tiled, mean, centered, out);
    SLUICE_ARGUMENTS(input, output, rows, tile_rows);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(p.block().cols);
        cb.tiled = cb.centered = Buffer::tiles(p.block().cols);
        cb.mean = Buffer::tiles(1);
        cb.scaler = Buffer::scaler();
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        write_scaler<AVG, REDUCE_ROW>(cb.scaler, p.block());
        repeat(cb, args.tile_rows,
               [=](auto i) { read_sticks(cb.in, p.block().cols, input, i * tile_side, args.rows - i * tile_side); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.tile_rows, [=] {
            constexpr TileShape block = p.block();
            tilize(cb.in, block.cols, cb.tiled);
            reduce<AVG, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.mean, block);
            if constexpr (p.forget_pop) {
                sub<COL, Preloaded, Consumed>(cb.tiled, cb.mean, cb.centered, block);
            } else {
                sub<COL, LastUse, Consumed>(cb.tiled, cb.mean, cb.centered, block);
            }
            untilize<block.cols>(cb.centered, cb.out);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.tile_rows,
               [=](auto i) { write_sticks(cb.out, p.block().cols, output, i * tile_side, args.rows - i * tile_side); });
    }
};

/// A step is one tile, or 32 rows.
struct DuplicateKernels {
    struct Params {
        TensorMap input;
        TensorMap output;

        constexpr std::uint32_t pages() const { return input.layout == Layout::tile ? 1 : tiles_in(input.width); }
    };

    SLUICE_BUFFERS(data);
    SLUICE_ARGUMENTS(input, output, rows, steps);

    static constexpr Buffers buffers(const Params& p) {
        const DataType dtype = p.input.dtype;
        return {p.input.layout == Layout::tile ? Buffer::tiles(1, dtype) : Buffer::row_major(p.pages(), dtype)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.steps, [=](auto i) {
            if constexpr (p.input.layout == Layout::tile) {
                read_pages(cb.data, 1, input, i);
            } else {
                read_sticks(cb.data, p.pages(), input, i * tile_side, args.rows - i * tile_side);
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.steps, [=](auto i) {
            if constexpr (p.input.layout == Layout::tile) {
                write_pages(cb.data, 1, output, i);
            } else {
                write_sticks(cb.data, p.pages(), output, i * tile_side, args.rows - i * tile_side);
            }
        });
    }
};

}  // namespace user_ops
