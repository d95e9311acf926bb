// What fits DEST, and what a reduce leaves for a broadcast.
#pragma once

#include "common.hpp"

namespace user::slots {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(1), Buffer::tiles(1)}; }

#ifdef SLOT_FOUR
    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }
#endif

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        wait(cb.in, 1);
        in_dest(cb.out, 1, [=](auto dest) {
#ifdef SLOT_EIGHT
            // [dest-overflow]
            // SLOT_EIGHT [dest-overflow]: compute uses a tile past the end of DEST, which holds 8, or 4 in float32
            // (index 8, limit 8). Fix: work on fewer tiles at once
            dest.load(0, cb.in).add(dest.load(8, cb.in));
            // [/dest-overflow]
#else
            // [dest-overflow-fix]
            dest.load(0, cb.in).add(dest.load(1, cb.in));
            // [/dest-overflow-fix]
#endif
            // SLOT_FOUR [dest-overflow]: compute uses a tile past the end of DEST, which holds 8, or 4 in float32
            // (index 4, limit 4). Fix: work on fewer tiles at once
            dest[0].mul(dest.load(4, cb.in));
#ifdef HELPER_IN_DEST
            // HELPER_IN_DEST [dest-overflow]: compute calls a helper that needs DEST while in_dest holds it.
            // Fix: call it before or after in_dest
            copy<Preloaded>(cb.in, cb.out, TileShape::single());
#endif
        });
        pop(cb.in, 1);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.out, 1, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::slots

namespace user::loaded_slots {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, steps);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1).constant(), Buffer::tiles(2).constant()};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, [[maybe_unused]] Args args) {
        wait(cb.in, 1);
#if defined(PACKS_EMPTY_SLOT)
        // [unwritten]
        // PACKS_EMPTY_SLOT [unwritten]: compute packs or reads a slot of DEST that it may not have loaded (slot 1).
        // Fix: load or fill each slot first
        in_dest(cb.out, 2, [=](auto dest) { dest.load(0, cb.in); });
        // [/unwritten]
#elif defined(ADDS_EMPTY_SLOT)
        // ADDS_EMPTY_SLOT [unwritten]: compute packs or reads a slot of DEST that it may not have loaded (slot 2).
        // Fix: load or fill each slot first
        in_dest(cb.out, 1, [=](auto dest) { dest.load(0, cb.in).add(dest[2]); });
#elif defined(LOADS_IN_A_LOOP)
        // LOADS_IN_A_LOOP [unwritten]: compute packs or reads a slot of DEST that it may not have loaded (slot 0).
        // Fix: outside any loop that may make no pass
        in_dest(cb.out, 1, [=](auto dest) { repeat(cb, args.steps, [=] { dest.load(0, cb.in); }); });
#elif defined(EMPTY_PRODUCT)
        // EMPTY_PRODUCT [unwritten]: compute packs or reads a slot of DEST that it may not have loaded (slot 0).
        // Fix: load or fill each slot first
        matmul<Preloaded, Preloaded>(cb.in, cb.in, cb.out, {1, 0, 1});
#elif defined(RAW_PAST_DEST)
        // RAW_PAST_DEST [dest-overflow]: compute uses a tile past the end of DEST, which holds 8, or 4 in float32
        // (index 8, limit 8). Fix: work on fewer tiles at once
        in_dest(cb.out, 0, [](auto dest) { dest[8].apply([](auto /*index*/) {}); });
#else
        // [unwritten-fix]
        in_dest(cb.out, 2, [=](auto dest) { dest.load(0, cb.in), dest[1].fill(0.0F); });
        // [/unwritten-fix]
#endif
    }
};
}  // namespace user::loaded_slots

namespace user::column_sums {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler, sums);
    SLUICE_ARGUMENTS(input, output);
    static constexpr TileShape block = TileShape::covering(40, 9 * 32);

    static constexpr Buffers buffers(const Params& /*p*/) {
#ifdef BFLOAT8_SCALER
        const Buffer scaler = Buffer::tiles(2, DataType::bfloat8_b).constant();
#else
        const Buffer scaler = Buffer::scaler();
#endif
        return {Buffer::tiles(18), scaler, Buffer::tiles(9)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
#if defined(WHOLE_TILE_SCALER)
        // [scaler]
        write_scaler<SUM, REDUCE_COL>(cb.scaler, TileShape::grid(2, 9));
        // [/scaler]
#elif !defined(NO_SCALER)
        // BFLOAT8_SCALER [scaler]: reader writes a scaler, which is bfloat16 or float32, and `scaler` has another
        // format (needed bytes 2048, page bytes 1088). Fix: declare it with Buffer::scaler()
        // [scaler-fix]
        write_scaler<SUM, REDUCE_COL>(cb.scaler, block);
        // [/scaler-fix]
#endif
        read_pages(cb.in, 18, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#ifdef WIDE_STREAMING
        // WIDE_STREAMING [dest-overflow]: compute uses a tile past the end of DEST, which holds 8, or 4 in float32
        // (index 8, limit 8). Fix: a wide REDUCE_COL needs STREAMING_BATCHED, PRELOADED or PERSISTENT
        reduce<SUM, REDUCE_COL, STREAMING>(cb.in, cb.scaler, cb.sums, block);
#else
        // NO_SCALER [scaler]: compute reduces with a scaler, and write_scaler puts none in `scaler`.
        // Fix: call write_scaler once
        // [scaler]
        // WHOLE_TILE_SCALER [scaler]: compute reduces with another scaler than the one in `scaler`
        // (needed 2, pushed 1). Fix: give write_scaler the op, the axis and the shape of this reduce
        reduce<SUM, REDUCE_COL, STREAMING_BATCHED>(cb.in, cb.scaler, cb.sums, block);
        // [/scaler]
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.sums, 9, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::column_sums

namespace user::less_maximum {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler, largest, out);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1), Buffer::scaler(), Buffer::tiles(1), Buffer::tiles(1)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        write_scaler<MAX, REDUCE_ROW>(cb.scaler, TileShape::single());
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        constexpr TileShape one = TileShape::single();
#if defined(ROW_REDUCE_TO_ROW)
        reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.in, cb.scaler, cb.largest, one);
        // ROW_REDUCE_TO_ROW [broadcast]: compute broadcasts elements of `largest` that a reduce or read_vector left
        // empty. Fix: pair REDUCE_ROW with COL
        sub<ROW>(cb.in, cb.largest, cb.out, one);
#elif defined(SCALAR_TO_ROW)
        reduce<MAX, REDUCE_SCALAR, PERSISTENT>(cb.in, cb.scaler, cb.largest, one);
        // SCALAR_TO_ROW [broadcast]: compute broadcasts a row or a column of `largest`, where a scalar reduce left only
        // one element valid. Fix: use the SCALAR broadcast
        sub<ROW>(cb.in, cb.largest, cb.out, one);
#else
        // [broadcast]
        reduce<MAX, REDUCE_SCALAR, PERSISTENT>(cb.in, cb.scaler, cb.largest, one);
        // [/broadcast]
#ifdef SCALAR_TO_COL
        // [broadcast]
        // SCALAR_TO_COL [broadcast]: compute broadcasts a row or a column of `largest`, where a scalar reduce left only
        // one element valid. Fix: use the SCALAR broadcast
        sub<COL>(cb.in, cb.largest, cb.out, one);
        // [/broadcast]
#else
        // [broadcast-fix]
        sub<SCALAR>(cb.in, cb.largest, cb.out, one);
        // [/broadcast-fix]
#endif
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.out, 1, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::less_maximum
