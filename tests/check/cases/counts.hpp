// Producers and consumers whose totals differ.
#pragma once

#include "common.hpp"

namespace user::last_pass {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(78), Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
        repeat(cb, 213, [=](auto tile) { read_pages(cb.in, 1, input, tile); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#ifdef SHORT_PASS
        // [short]
        // SHORT_PASS [imbalance]: compute waits for more pages of `in` than are ever pushed
        // (pushed 213, needed 234, short by 21). Fix: put a shorter last pass after the loop
        repeat(cb, 3, [=] { copy<Consumed>(cb.in, cb.out, TileShape::row(78)); });
        // [/short]
#else
        // [short-fix]
        repeat(cb, 2, [=] { copy<Consumed>(cb.in, cb.out, TileShape::row(78)); });
        copy<Consumed>(cb.in, cb.out, TileShape::row(57));
        // [/short-fix]
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const Tiles<p> output(args.output);
        repeat(cb, 213, [=](auto tile) { write_pages(cb.out, 1, output, tile); });
    }
};
}  // namespace user::last_pass

// With too short a scaler, compute never takes its input and the reader blocks on that. The input is only a victim.
namespace user::two_scaler_tiles {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler);
    SLUICE_ARGUMENTS(input, masks, tiles);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::scaler()}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
#ifdef SHORT_SCALER
        read_pages(cb.scaler, 1, Tiles<p>(args.masks), 0);
#else
        read_pages(cb.scaler, 2, Tiles<p>(args.masks), 0);
#endif
        repeat(cb, args.tiles, [=](auto tile) { read_pages(cb.in, 1, Tiles<p>(args.input), tile); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        // SHORT_SCALER [imbalance]: compute waits for more pages of `scaler` than are ever pushed
        // (pushed 1, needed 2, short by 1, when tiles = 1). Fix: give the producer and the consumer the same counts
        wait(cb.scaler, 2);
        repeat(cb, args.tiles, [=] {
            wait(cb.in, 1);
            pop(cb.in, 1);
        });
    }
};
}  // namespace user::two_scaler_tiles

namespace user::optional_bias {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(bias);
    SLUICE_ARGUMENTS(input, tiles);
    static constexpr bool has_bias = false;
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.tiles, [=](auto tile) {
#ifndef POP_COMPILED_OUT
            if constexpr (has_bias)
#endif
            {
                // POP_COMPILED_OUT [imbalance]: reader leaves pages in `bias` that are never popped
                // (pushed 1, popped 0, when tiles = 1). Fix: pop them at their last use
                read_pages(cb.bias, 1, Tiles<p>(args.input), tile);
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.tiles, [=] {
            if constexpr (has_bias) {
                wait(cb.bias, 1);
                pop(cb.bias, 1);
            }
        });
    }
};
}  // namespace user::optional_bias

namespace user::one_count {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input, tiles_read, tiles_used);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.tiles_read, [=](auto tile) { read_pages(cb.in, 1, Tiles<p>(args.input), tile); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
#ifdef TWO_COUNTS
        const auto tiles = args.tiles_used;
#else
        const auto tiles = args.tiles_read;
#endif
        repeat(cb, tiles, [=] {
            wait(cb.in, 1);
            // TWO_COUNTS [imbalance]: compute takes from `in` by another run-time count than its producer repeats over
            // (pushed 1, needed 0, when tiles_read = 1 and tiles_used = 0). Fix: repeat over the same argument
            pop(cb.in, 1);
        });
    }
};
}  // namespace user::one_count

// Legal: more pages than the 16-bit counters hold, a constant that stays, and a core with no work, for which `blocks`
// is zero.
namespace user::long_stream {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, weights);
    SLUICE_ARGUMENTS(input, output, blocks);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(3), Buffer::tiles(4).constant()}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
        read_pages(cb.weights, 4, input, 0);
        repeat(cb, args.blocks, [=] { repeat(cb, 100000, [=](auto tile) { read_pages(cb.in, 1, input, tile); }); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const Tiles<p> output(args.output);
        wait(cb.weights, 4);
        repeat(cb, args.blocks, [=] { repeat(cb, 100000, [=](auto tile) { write_pages(cb.in, 1, output, tile); }); });
    }
};
}  // namespace user::long_stream
