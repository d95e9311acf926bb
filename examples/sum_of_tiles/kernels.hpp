// A sum across cores. Each core holds one tile, and one of them gathers all and adds them up.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sum_of_tiles {

SLUICE_USING_NAMES;

// [kernels]
struct Kernels {
    struct Params {
        TensorMap input;
        TensorMap output;
        std::uint32_t cores;
    };

    SLUICE_BUFFERS(part, gathered, out);
    SLUICE_ARGUMENTS(input, output, tile, (Gather)inward);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.part = cb.out = Buffer::tiles(1);
        cb.gathered = Buffer::tiles(p.cores);  // Every core has this buffer, and only the receiver uses it.
        return cb;
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.part, 1, TensorAccessor<p, &Params::input>(args.input), args.tile);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        when(cb, args.inward.receives(), [=] { fold_slots<SUM>(cb.gathered, cb.out, p.cores, p.cores); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        gather(args.inward, cb.part, cb.gathered, 1, p.cores);  // on every core, whatever its role
        when(cb, args.inward.receives(), [=] { write_pages(cb.out, 1, output, 0); });
    }
};
// [/kernels]

}  // namespace sum_of_tiles
