// centralize_w as a user would write it, two tiles wide, and the slips that it invites.
#pragma once

#include "common.hpp"

namespace user::centralize {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler, tiled, mean, centered, out);
    SLUICE_ARGUMENTS(input, output, tile_rows);
    static constexpr std::uint32_t Wt = 2;

    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(Wt);
        cb.tiled = cb.centered = Buffer::tiles(Wt);
        cb.mean = Buffer::tiles(1);
        cb.scaler = Buffer::scaler();
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Sticks<p> input(args.input);
        write_scaler<AVG, REDUCE_ROW>(cb.scaler, TileShape::row(Wt));
        repeat(cb, args.tile_rows, [=](auto block) {
#if defined(PUSH_PER_STICK)
            // [page-unit]
            repeat(cb, 32, [=](auto row) {
                // PUSH_PER_STICK [page-unit]: reader moves one page of `in` for each stick, but its pages are the size
                // of a tile (stick bytes 128, page bytes 2048). Fix: move 32 rows at once with read_sticks
                read_pages(cb.in, 1, input, block * 32 + row);
            });
            // [/page-unit]
#elif defined(PRODUCE_PER_STICK)
            repeat(cb, 32, [=](auto row) {
                // PRODUCE_PER_STICK [page-unit]: reader counts the pages of `in` in sticks, but they are the size of a
                // tile (pushed 32, popped 2, page bytes 2048, when tile_rows = 1). Fix: as read_sticks and write_sticks
                produce(cb.in, 1, [=](auto address) { input.read(block * 32 + row, address); });
            });
#else
            // [page-unit-fix]
            read_sticks(cb.in, Wt, input, block * 32);
            // [/page-unit-fix]
#endif
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.tile_rows, [=] {
            constexpr TileShape row = TileShape::row(Wt);
            tilize(cb.in, Wt, cb.tiled);
            // [imbalance]
            // [imbalance-fix]
            reduce<AVG, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.mean, row);
            // [/imbalance-fix]
            // [/imbalance]
#if defined(MISSING_POP)
            // [imbalance]
            // MISSING_POP [imbalance]: compute leaves pages in `tiled` that are never popped
            // (pushed 2, popped 0, when tile_rows = 1). Fix: LastUse
            sub<COL, Preloaded>(cb.tiled, cb.mean, cb.centered, row);
            // [/imbalance]
#elif defined(STREAMED_MEAN)
            // STREAMED_MEAN [policy]: compute waits or pops per tile on `mean`, whose tile comes once per row, or once
            // in all. Fix: give the broadcast operand the policy Consumed
            sub<COL, LastUse, Streaming>(cb.tiled, cb.mean, cb.centered, row);
#else
            // [imbalance-fix]
            sub<COL, LastUse>(cb.tiled, cb.mean, cb.centered, row);
            // [/imbalance-fix]
#endif
            untilize<Wt>(cb.centered, cb.out);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const Sticks<p> output(args.output);
        repeat(cb, args.tile_rows, [=](auto block) {
#ifdef POP_PER_STICK
            repeat(cb, 32, [=](auto row) {
                // POP_PER_STICK [page-unit]: writer counts the pages of `out` in sticks, but they are the size of a
                // tile (pushed 2, popped 32, page bytes 2048, when tile_rows = 1). Fix: as read_sticks and write_sticks
                consume(cb.out, 1, [=](auto address) { output.write(block * 32 + row, address); });
            });
#else
            write_sticks(cb.out, Wt, output, block * 32);
#endif
        });
    }
};
}  // namespace user::centralize
