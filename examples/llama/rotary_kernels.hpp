// The kernels of the rotary embedding. A unit of work is 32 positions of one head.
#pragma once

#include <sluice/kernel.hpp>

namespace llama {

SLUICE_USING_NAMES;

struct RotaryKernels {
    struct Params {
        TensorMap input, cos, sin, output;

        constexpr TileShape half() const { return TileShape::row(input.columns / 2); }
    };

    SLUICE_BUFFERS(first, second, cos, sin, straight, crossed, out);
    SLUICE_ARGUMENTS(input, cos, sin, output, bands, first_unit, units);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.first = cb.second = Buffer::tiles(2 * p.half().cols, p.input.dtype);
        cb.cos = Buffer::tiles(2 * p.half().cols, p.cos.dtype);
        cb.sin = Buffer::tiles(2 * p.half().cols, p.sin.dtype);
        cb.straight = cb.crossed = Buffer::tiles(p.half().cols, DataType::float32);
        cb.out = Buffer::tiles(2 * p.input.columns, p.output.dtype);
        return cb;
    }

    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
        range.bands = ValueRange::at_least(1);
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.units, [=](auto i) {
            const auto unit = args.first_unit + i;
            read_tiles(cb.first, p.half(), input, unit, 1U);
            read_tiles(cb.second, p.half(), input, unit, 1U, p.half().cols);
            read_tiles(cb.cos, p.half(), TensorAccessor<p, &Params::cos>(args.cos), unit % args.bands, 1U);
            read_tiles(cb.sin, p.half(), TensorAccessor<p, &Params::sin>(args.sin), unit % args.bands, 1U);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.units, [=] {
            mul<NONE, Persistent, Persistent>(cb.first, cb.cos, cb.straight, p.half());
            mul<NONE, Persistent, Persistent>(cb.second, cb.sin, cb.crossed, p.half());
            sub(cb.straight, cb.crossed, cb.out, p.half());
            mul<NONE, LastUse, LastUse>(cb.second, cb.cos, cb.straight, p.half());
            mul<NONE, LastUse, LastUse>(cb.first, cb.sin, cb.crossed, p.half());
            add(cb.straight, cb.crossed, cb.out, p.half());
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.units,
               [=](auto i) { write_tiles(cb.out, TileShape::row(p.input.columns), output, args.first_unit + i, 1U); });
    }
};

}  // namespace llama
