// Buffers whose pages hold different things in turn. What counts is what is at the front.
#pragma once

#include "common.hpp"

namespace user::two_widths {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, tiled);
    SLUICE_ARGUMENTS(input, output, rows);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::row_major(6), Buffer::tiles(6)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.rows, [=](auto row) {
            repeat(cb, 1000, [=] {
                read_sticks(cb.in, 4, Sticks<p>(args.input), row * 32);
                read_sticks(cb.in, 2, Sticks<p>(args.input), row * 32);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.rows, [=] {
            repeat(cb, 1000, [=] {
#if defined(HALF_WIDTH)
                // [block-width]
                // HALF_WIDTH [page-unit]: compute reads row-major blocks of `in` with another width than they were
                // pushed with (width 2, pushed width 4). Fix: give both ends the same width
                tilize(cb.in, 2, cb.tiled, 3);
                // [/block-width]
#elif defined(WIDTHS_SWAPPED)
                // WIDTHS_SWAPPED [page-unit]: compute reads row-major blocks of `in` with another width than they
                // were pushed with (width 2, pushed width 4). Fix: give both ends the same width
                tilize(cb.in, 2, cb.tiled), tilize(cb.in, 4, cb.tiled);
#else
                tilize(cb.in, 4, cb.tiled);
                tilize(cb.in, 2, cb.tiled);
#endif
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.rows, [=] { repeat(cb, 1000, [=] { write_pages(cb.tiled, 6, Tiles<p>(args.output), 0); }); });
    }
};
}  // namespace user::two_widths

namespace user::skipped_block {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(rows);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::row_major(4).constant()}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_sticks(cb.rows, TileShape::grid(2, 2), Sticks<p>(args.input), 0, 64);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        wait(cb.rows, 2);
#ifdef HALF_A_BLOCK
        pop(cb.rows, 1);
#else
        pop(cb.rows, 2);
#endif
        // HALF_A_BLOCK [page-unit]: writer reads a row-major block of `rows` from a page in its middle (width 2).
        // Fix: push and pop whole blocks
        write_sticks(cb.rows, 2, Sticks<p>(args.output), 0);
    }
};
}  // namespace user::skipped_block

namespace user::two_scalers {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler, sums);
    SLUICE_ARGUMENTS(input);
    static constexpr TileShape whole = TileShape::row(2);
    static constexpr TileShape ragged = TileShape::covering(32, 40);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(3).constant(), Buffer::tiles(2).constant()};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, whole);
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, ragged);
        read_pages(cb.in, 2, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        reduce<SUM, REDUCE_ROW, PERSISTENT>(cb.in, cb.scaler, cb.sums, whole);
#ifndef FIRST_SCALER_STAYS
        pop(cb.scaler, 1);
#endif
        // FIRST_SCALER_STAYS [scaler]: compute reduces with another scaler than the one in `scaler`
        // (needed 2, pushed 1). Fix: give write_scaler the op
        reduce<SUM, REDUCE_ROW>(cb.in, cb.scaler, cb.sums, ragged);
    }
};
}  // namespace user::two_scalers

// Both statistics wait in one buffer, and pass through a second one.
namespace user::two_statistics {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler, stats, halves, out);
    SLUICE_ARGUMENTS(input, output, tiles);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1), Buffer::scaler(), Buffer::tiles(2), Buffer::tiles(1), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, TileShape::single());
        repeat(cb, args.tiles, [=](auto tile) { read_pages(cb.in, 1, Tiles<p>(args.input), tile); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.tiles, [=] {
            constexpr TileShape one = TileShape::single();
            reduce<SUM, REDUCE_COL, PERSISTENT>(cb.in, cb.scaler, cb.stats, one);
            reduce<SUM, REDUCE_ROW, PRELOADED>(cb.in, cb.scaler, cb.stats, one);
#ifdef TURNED_STATISTIC
            transpose(cb.stats, cb.halves, one);
#else
            copy(cb.stats, cb.halves, one, [](auto sum) { sum.mul(0.5F); });
#endif
#ifdef LATER_STATISTIC
            // LATER_STATISTIC [broadcast]: compute broadcasts elements of `halves` that a reduce or read_vector left
            // empty. Fix: pair REDUCE_ROW with COL
            sub<COL, Preloaded>(cb.in, cb.halves, cb.out, one);
#else
            // TURNED_STATISTIC [broadcast]: compute broadcasts elements of `halves` that a reduce or read_vector left
            // empty. Fix: pair REDUCE_ROW with COL
            sub<ROW, Preloaded>(cb.in, cb.halves, cb.out, one);
#endif
            copy(cb.stats, cb.halves, one, [](auto sum) { sum.mul(0.5F); });
            sub<COL, LastUse>(cb.in, cb.halves, cb.out, one);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.tiles, [=](auto tile) { write_pages(cb.out, 2, Tiles<p>(args.output), 2 * tile); });
    }
};
}  // namespace user::two_statistics

namespace user::vector_operand {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, bias, out);
    SLUICE_ARGUMENTS(input, bias);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1), Buffer::tiles(1), Buffer::tiles(1).constant()};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
        read_vector(cb.bias, 1, Sticks<p>(args.bias));
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#ifdef VECTOR_AS_COLUMN
        // VECTOR_AS_COLUMN [broadcast]: compute broadcasts elements of `bias` that a reduce or read_vector left empty.
        // Fix: read_vector with ROW
        add<COL>(cb.in, cb.bias, cb.out, TileShape::single());
#else
        add<ROW>(cb.in, cb.bias, cb.out, TileShape::single());
#endif
    }
};
}  // namespace user::vector_operand
