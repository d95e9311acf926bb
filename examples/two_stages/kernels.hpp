// A pipeline of two cores. The first squares each tile and sends it over a link, and the second does the rest.
#pragma once

#include <sluice/kernel.hpp>

namespace two_stages {

SLUICE_USING_NAMES;

struct Kernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, tiles, (Link)link);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = cb.out = Buffer::tiles(2, p.input.dtype);  // The two ends of a channel must be alike.
        return cb;
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.tiles, [=](auto i) {
            when(
                cb, args.link.receives(), [=] { receive(args.link, cb.in, 1); },
                [=] { read_pages(cb.in, 1, input, i); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.tiles, [=] {
            when(
                cb, args.link.sends(), [=] { square(cb.in, cb.out, TileShape::single()); },
                [=] { copy(cb.in, cb.out, TileShape::single(), [](auto x) { x.neg().exp(); }); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.tiles, [=](auto i) {
            when(
                cb, args.link.sends(), [=] { send(args.link, cb.out, 1); }, [=] { write_pages(cb.out, 1, output, i); });
        });
    }
};

}  // namespace two_stages
