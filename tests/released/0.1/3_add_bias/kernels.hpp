// Step 3: a broadcast, and an operand that stays in its buffer.
#pragma once

#include <sluice/kernel.hpp>

namespace ladder {

SLUICE_USING_NAMES;

struct AddBiasKernels {
    struct Params {
        TensorMap input;
        TensorMap bias;
        TensorMap output;

        constexpr TileShape row() const { return TileShape::row(tiles_in(input.width)); }
    };

    SLUICE_BUFFERS(in, bias, out);
    SLUICE_ARGUMENTS(input, bias, output, first, count);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::tiles(2 * p.row().cols, p.input.dtype);
        cb.bias = Buffer::tiles(p.row().cols, p.bias.dtype).constant();  // never popped, and meant so
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.count, [=] { add<ROW, Streaming, Persistent>(cb.in, cb.bias, cb.out, p.row()); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        read_vector(cb.bias, p.row().cols, TensorAccessor<p, &Params::bias>(args.bias));
        repeat(cb, args.count, [=](auto i) { read_tiles(cb.in, p.row(), input, args.first + i, 1); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.count, [=](auto i) { write_tiles(cb.out, p.row(), output, args.first + i, 1); });
    }
};

}  // namespace ladder
