// Policies that a helper cannot carry out.
#pragma once

#include "common.hpp"

namespace user::policies {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(a, b, sum, out);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(4), Buffer::tiles(2), Buffer::tiles(4), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.a, 4, Tiles<p>(args.input), 0);
        read_pages(cb.b, 2, Tiles<p>(args.input), 4);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        constexpr TileShape block = TileShape::grid(2, 2);
#if defined(BATCHED_SCALAR)
        // BATCHED_SCALAR [policy]: compute waits or pops per tile on `b`, whose tile comes once per row, or once in
        // all. Fix: give the broadcast operand the policy Consumed
        add<SCALAR, Streaming, StreamingBatched>(cb.a, cb.b, cb.sum, block);
#else
#ifdef STREAMED_ROW
        // [policy]
        // STREAMED_ROW [policy]: compute pops tiles of `b` that the next row of a ROW broadcast needs again.
        // Fix: pop the broadcast operand with PopAtEnd
        add<ROW, Streaming, Streaming>(cb.a, cb.b, cb.sum, block);
        // [/policy]
#else
        // [policy-fix]
        add<ROW, Streaming, InputPolicy<WaitPerTile, PopAtEnd>>(cb.a, cb.b, cb.sum, block);
        // [/policy-fix]
#endif
#endif
#if defined(STREAMED_MATMUL)
        // STREAMED_MATMUL [policy]: compute streams `sum` into a matmul, which reads each tile many times.
        // Fix: use Consumed, Persistent or Preloaded
        matmul<Streaming, Preloaded>(cb.sum, cb.sum, cb.out, {2, 2, 1});
#elif defined(ROW_MAJOR_MATMUL)
        // ROW_MAJOR_MATMUL [policy]: compute packs a matmul's result row-major into `out`, but a matmul gives tiles.
        // Fix: untilize afterwards
        matmul<Consumed, Preloaded, OutputRowMajor<1>>(cb.sum, cb.sum, cb.out, {2, 2, 1});
#elif defined(STREAMED_TRANSPOSE)
        // STREAMED_TRANSPOSE [policy]: compute streams `sum` into a transpose, which reads down its columns.
        // Fix: use Consumed, Persistent or Preloaded
        transpose<Streaming>(cb.sum, cb.out, TileShape::grid(2, 2));
#elif defined(SECOND_ROW_UNWAITED)
        // SECOND_ROW_UNWAITED [use-without-wait]: compute reads or pops pages of `sum` that it has not waited for
        // (pages 4, waited 0). Fix: wait for all of them first
        matmul<InputPolicy<WaitPerChunk, PopAtEnd>, Preloaded>(cb.sum, cb.sum, cb.out, {2, 2, 2});
#elif defined(POPS_UNDER_ITS_TWIN)
        // POPS_UNDER_ITS_TWIN [policy]: compute takes two operands from `sum`, and pops for one while it still reads
        // the other. Fix: pop at the end
        mul<NONE, Streaming, Persistent>(cb.sum, cb.sum, cb.out, TileShape::row(2));
#elif defined(NO_BLOCKS)
        // NO_BLOCKS [usage]: compute adds up no blocks, or blocks of no tiles, for `out`. Fix: at least one block
        matmul(cb.sum, cb.b, cb.out, {2, 2, 1}, InBlocks{0});
#elif defined(POST_OP_OUTSIDE_DEST)
        // POST_OP_OUTSIDE_DEST [dest-overflow]: compute has a post-op on a matmul in blocks, whose sum is too large for
        // DEST and builds up in `out` (needed 9, limit 8). Fix: apply it in a copy
        matmul(cb.sum, cb.b, cb.out, {3, 1, 3}, InBlocks{2}, [](auto x) { x.relu(); });
#elif defined(NOBODY_WAITED)
        // NOBODY_WAITED [use-without-wait]: compute reads or pops pages of `sum` that it has not waited for
        // (pages 4, waited 0). Fix: as WaitUpfront does
        matmul<LastUse, Preloaded>(cb.sum, cb.sum, cb.out, {2, 2, 1});
#else
        matmul<Consumed, Preloaded>(cb.sum, cb.sum, cb.out, {2, 2, 1});
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.out, 2, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::policies
