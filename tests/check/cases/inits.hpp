// A helper of the test's own, written on the engine as Sluice's are, that leaves out an init.
#pragma once

#include "common.hpp"

namespace user::own_helper {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, wide, out);
    SLUICE_ARGUMENTS(input, steps);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1).constant(), Buffer::tiles(1, DataType::float32).constant(),
                Buffer::tiles(4).constant()};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
    }

    template <class Cb>
    static constexpr void copy_with_no_init(Cb cb, sluice::detail::Site site = {}) {
        const auto core = cb.in.compute(site);
        core.acquire();
        core.load(cb.in, 0, 0);
        sluice::detail::output<OutputPerTile>(core, cb.out, 1).pack_chunk(0, 1);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, [[maybe_unused]] Args args) {
        constexpr TileShape one = TileShape::single();
        copy<Persistent>(cb.in, cb.out, one);
#if defined(AFTER_A_PRODUCT)
        square<Preloaded>(cb.in, cb.out, one);
#elif defined(AFTER_ANOTHER_FORMAT)
        copy<Preloaded>(cb.in, cb.wide, one);
#elif defined(AFTER_AN_EMPTY_LOOP)
        square<Preloaded>(cb.in, cb.wide, one);
        repeat(cb, args.steps, [=] { copy<Preloaded>(cb.in, cb.out, one); });
#elif defined(ON_THE_SECOND_PASS)
        // ON_THE_SECOND_PASS [wrong-init]: compute computes while the units are set up for another step.
        // Fix: make the step's init before it
        repeat(cb, 2, [=] { copy_with_no_init(cb), square<Preloaded>(cb.in, cb.out, one); });
#endif
        // AFTER_A_PRODUCT [wrong-init]: compute computes while the units are set up for another step.
        // Fix: make the step's init before it
        // AFTER_AN_EMPTY_LOOP [wrong-init]: compute computes while the units are set up for another step.
        // Fix: make the step's init before it
        // AFTER_ANOTHER_FORMAT [stale-format]: compute unpacks or packs while the units are set for another format.
        // Fix: make the step's init with the buffers that it uses
        copy_with_no_init(cb);
    }
};
}  // namespace user::own_helper
