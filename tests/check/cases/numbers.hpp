// Numbers out of range, and calls on nothing.
#pragma once

#include "common.hpp"

namespace user::ranges {
inline constexpr TensorMap forgotten{};

struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler, out, none, stage);
    SLUICE_ARGUMENTS(input);
    static constexpr std::uint32_t steps = 1;
    static constexpr std::uint32_t tail = 0;

    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb{Buffer::tiles(2), Buffer::scaler(), Buffer::tiles(1).constant(), Buffer::row_major(tail),
                   Buffer::scratch(64)};
#ifdef TOO_MANY_PAGES
        // TOO_MANY_PAGES [over-capacity]: `none` has more pages than tt-metal's 16-bit counters hold
        // (pages 65536, limit 65535). Fix: give it fewer pages
        cb.none = Buffer::sticks(65536, 16);
#endif
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        write_scaler<MAX, REDUCE_ROW>(cb.scaler, TileShape::row(2));
#ifdef FORGOTTEN_MAP
        // FORGOTTEN_MAP [out-of-bounds]: reader moves pages between `in` and a TensorMap of width 0, which describes
        // no tensor. Fix: fill the map in with plan.map
        read_pages(cb.in, 2, TensorAccessor<forgotten>(args.input), 0);
#else
        read_pages(cb.in, 2, Tiles<p>(args.input), 0);
#endif
        read_sticks(cb.none, tail, Sticks<p>(args.input), 0);
        scratch_address(cb.stage);
#ifdef PUSHED_SCRATCH
        // PUSHED_SCRATCH [push-without-reserve]: reader treats `stage` both as scratch memory and as a ring, but
        // scratch is never pushed or popped. Fix: pass pages through a buffer of their own
        push(cb.stage, 1);
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        tilize(cb.none, tail, cb.in);
#if defined(WRAPPED_COUNT)
        // [out-of-bounds]
        // WRAPPED_COUNT [out-of-bounds]: compute repeats over a constant that has wrapped around below zero
        // (count 4294967295). Fix: see that the subtraction behind it cannot go negative
        repeat(cb, steps - 2, [=] { square(cb.in, cb.in, TileShape::row(2)); });
        // [/out-of-bounds]
#elif defined(NO_LAST_COLUMNS)
        // NO_LAST_COLUMNS [out-of-bounds]: compute has a shape whose last_width or last_height is not from 1 to 32
        // (elements 0). Fix: make the shape with TileShape::covering
        reduce<MAX, REDUCE_ROW>(cb.in, cb.scaler, cb.out, {1, 2, 32, 64 % 32});
#elif defined(EMPTY_REDUCE)
        // EMPTY_REDUCE [unwritten]: compute reduces no tiles of `in`, and so would push a result that nothing wrote.
        // Fix: leave the call out
        reduce<MAX, REDUCE_ROW>(cb.in, cb.scaler, cb.out, TileShape::row(tail));
#else
        reduce<MAX, REDUCE_ROW>(cb.in, cb.scaler, cb.out, TileShape::row(2));
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args /*args*/) {
        wait(cb.in, tail);
        pop(cb.in, tail);
    }
};
}  // namespace user::ranges
