// Step 2: a compute kernel, with its arithmetic fused in DEST.
#pragma once

#include <sluice/kernel.hpp>

namespace ladder {

SLUICE_USING_NAMES;

struct ScaledExpKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    SLUICE_BUFFERS(in, out);

    // [compute]
    SLUICE_ARGUMENTS(input, output, first, count, (Number)scale);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        const Number scale = args.scale;
        repeat(cb, args.count, [=] { copy(cb.in, cb.out, TileShape::single(), [=](auto x) { x.mul(scale).exp(); }); });
    }
    // [/compute]

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::tiles(2, p.input.dtype);
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.count, [=](auto i) { read_pages(cb.in, 1, input, args.first + i); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.count, [=](auto i) { write_pages(cb.out, 1, output, args.first + i); });
    }
};

}  // namespace ladder
