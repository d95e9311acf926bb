// Kernels whose totals agree, and that still block or share an end.
#pragma once

#include "common.hpp"

namespace user::two_inputs {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(a, b, out);
    SLUICE_ARGUMENTS(input, output, rows);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(1), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
        repeat(cb, args.rows, [=](auto row) {
#ifdef A_BEFORE_B
            // [deadlock]
            // A_BEFORE_B [deadlock]: the kernels wait for each other in a circle: reader waits for room in `a`
            // (filled 2, capacity 2, when rows = 1). Fix: push and pop the buffers in the same order
            repeat(cb, 4, [=](auto tile) { read_pages(cb.a, 1, input, row * 5 + tile); });
            read_pages(cb.b, 1, input, row * 5 + 4);
            // [/deadlock]
#else
            // [deadlock-fix]
            read_pages(cb.b, 1, input, row * 5 + 4);
            repeat(cb, 4, [=](auto tile) { read_pages(cb.a, 1, input, row * 5 + tile); });
            // [/deadlock-fix]
#endif
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.rows, [=] { add<SCALAR>(cb.a, cb.b, cb.out, TileShape::row(4)); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const Tiles<p> output(args.output);
        repeat(cb, args.rows,
               [=](auto row) { repeat(cb, 4, [=](auto tile) { write_pages(cb.out, 1, output, row * 4 + tile); }); });
    }
};
}  // namespace user::two_inputs

// The reader and the writer block too, but compute is the cause.
namespace user::own_buffer {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, squares, out);
    SLUICE_ARGUMENTS(input, output);

    static constexpr Buffers buffers(const Params& /*p*/) {
#ifdef SMALL_INTERMEDIATE
        return {Buffer::tiles(1), Buffer::tiles(2), Buffer::tiles(1)};
#else
        return {Buffer::tiles(1), Buffer::tiles(16), Buffer::tiles(1)};
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, 16, [=](auto tile) { read_pages(cb.in, 1, Tiles<p>(args.input), tile); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        // SMALL_INTERMEDIATE [deadlock]: compute waits for room in `squares`, and only its own later calls could end
        // that (filled 2, capacity 2). Fix: make the buffer large enough for all that is pushed before the first pop
        square(cb.in, cb.squares, TileShape::row(16));
        copy(cb.squares, cb.out, TileShape::row(16));
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, 16, [=](auto tile) { write_pages(cb.out, 1, Tiles<p>(args.output), tile); });
    }
};
}  // namespace user::own_buffer

// Each kernel loops in its own way, over two run-time counts.
namespace user::nests {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(a, b, out);
    SLUICE_ARGUMENTS(input, output, rows, cols);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(150), Buffer::tiles(1), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
        const auto pair = [=](auto row) {
            read_pages(cb.a, 1, input, row);
            read_pages(cb.b, 1, input, row);
        };
#if defined(LATE_DEADLOCK)
        // LATE_DEADLOCK [deadlock]: the kernels wait for each other in a circle: reader waits for room in `a`
        // (filled 150, capacity 150, when rows = 256 and cols = 1). Fix: in the same order
        repeat(cb, args.rows, [=](auto row) { read_pages(cb.a, 1, input, row); });
        repeat(cb, args.rows, [=](auto row) { read_pages(cb.b, 1, input, row); });
        repeat(cb, args.rows, pair);
#elif defined(SPLIT_LOOP)
        // SPLIT_LOOP [undecidable]: the checker found no fault, but no proof for every count either.
        // Fix: let the kernels repeat over the same counts in the same order
        repeat(cb, args.rows & 5U, pair);
        repeat(cb, args.rows & ~5U, pair);
        repeat(cb, args.rows, pair);
#else
        repeat(cb, args.rows, pair);
        repeat(cb, args.rows, pair);
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.rows, [=] {
            repeat(cb, 2, [=] {
                wait(cb.a, 1);
                wait(cb.b, 1);
                repeat(cb, args.cols,
                       [=] { add<NONE, Preloaded, Preloaded>(cb.a, cb.b, cb.out, TileShape::single()); });
                pop(cb.a, 1);
                pop(cb.b, 1);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.cols,
               [=] { repeat(cb, args.rows, [=](auto row) { write_pages(cb.out, 2, Tiles<p>(args.output), row); }); });
    }
};
}  // namespace user::nests

namespace user::scaler_once {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(scaler);
    SLUICE_ARGUMENTS(rows);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::scaler()}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, [[maybe_unused]] Args args) {
#ifdef SCALER_PER_ROW
        // SCALER_PER_ROW [deadlock]: reader waits for room in `scaler`, and no kernel will pop it again
        // (filled 2, capacity 2, when rows = 3). Fix: push a constant once, outside the loop
        repeat(cb, args.rows, [=] { write_scaler<SUM, REDUCE_ROW>(cb.scaler, TileShape::single()); });
#else
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, TileShape::single());
#endif
    }
};
}  // namespace user::scaler_once

namespace user::two_results {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, squares, fourths);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1), Buffer::tiles(1), Buffer::tiles(1)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        constexpr TileShape one = TileShape::single();
#ifdef TWO_CONSUMERS
        // [two-owners]
        square(cb.in, cb.squares, one);
        // TWO_CONSUMERS [two-owners]: compute is a second consumer of `squares`. Fix: a buffer of its own
        square(cb.squares, cb.fourths, one);
        // [/two-owners]
#else
        // [two-owners-fix]
        square<Persistent>(cb.in, cb.squares, one);
        square(cb.in, cb.fourths, one, [](auto tile) { tile.square(); });
        // [/two-owners-fix]
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
#ifdef TWO_PRODUCERS
        // TWO_PRODUCERS [two-owners]: writer is a second producer of `in`. Fix: give each producer a buffer of its own
        read_pages(cb.in, 1, Tiles<p>(args.input), 1);
#endif
        write_pages(cb.squares, 1, Tiles<p>(args.output), 0);
        write_pages(cb.fourths, 1, Tiles<p>(args.output), 1);
    }
};
}  // namespace user::two_results
