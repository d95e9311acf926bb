// The arithmetic of softmax.
#pragma once

#include <sluice/ops/rows/frame.hpp>
#include <sluice/ops/rows/streaming.hpp>

namespace sluice::detail::rows {

struct SoftmaxKernels : RowKernels<SoftmaxKernels> {
    SLUICE_BUFFERS(in, tiled, scaler, largest, exps, scale, out, term, cut, total);

    static constexpr std::uint32_t reads = 3;

    static constexpr Buffers buffers(const Params& p) {
        auto cb = ends<Buffers>(p, p.plain_dtype());
        cb.largest = Buffer::tiles(p.rows, p.plain_dtype());
        cb.exps = own_buffer(p, p.plain_dtype());
        cb.scale = per_row(p);
        add_sum_buffers(p, cb);
        return cb;
    }

    template <const Params& p, class Cb>
    static constexpr void kept(Cb cb, Number /*unused*/) {
        const auto exps = own_or_in_place<p>(cb, cb.exps);
        tilize_input<p>(cb);
        reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.largest, p.real());
        sub<COL, StreamingBatched, Consumed, OutputPerChunk>(cb.tiled, cb.largest, exps, p.held(),
                                                             [](auto x) { x.exp(); });
        reduce<SUM, REDUCE_ROW, PERSISTENT>(exps, cb.scaler, cb.scale, p.real(), [](auto sum) { sum.reciprocal(); });
        mul<COL, Consumed, Consumed, Untilize<p>>(exps, cb.scale, cb.out, p.held());
    }

    template <const Params& p, class Cb>
    static constexpr void streamed(Cb cb, Number /*unused*/) {
        const auto raise_largest = [=](TileShape real) {
            tilize_input<p>(cb);
            reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.largest, real, accumulate(cb.largest));
            release<p>(cb.tiled);
        };
        const auto exponentiate = [=] {
            sub<COL, Consumed, Persistent, OutputBulk>(cb.tiled, cb.largest, cb.exps, p.block(),
                                                       [](auto x) { x.exp(); });
        };
        const auto sum_exps = [=](TileShape real) {
            exponentiate();
            reduce<SUM, REDUCE_ROW, PERSISTENT>(cb.exps, cb.scaler, cb.term, real);
            release<p>(cb.exps);
        };
        in_dest(cb.largest, 1, [](auto dest) { dest[0].fill(lowest_bfloat16); });
        repeat(cb, p.blocks - 1, [=] { raise_largest(p.block()); });
        raise_largest(p.real_in_last_block());
        sum_of_blocks<p>(cb, cb.scale, sum_exps, [](auto sum) { sum.reciprocal(); });
        for_each_block<p>(cb, [=] {
            exponentiate();
            mul<COL, Consumed, Persistent, Untilize<p>>(cb.exps, cb.scale, cb.out, p.block());
        });
        pop(cb.largest, 1);
        pop(cb.scale, 1);
    }

private:
    static constexpr float lowest_bfloat16 = -0x1.fep127F;
};

}  // namespace sluice::detail::rows
