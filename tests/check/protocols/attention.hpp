// Causal flash attention, in which a core takes several tile rows of Q.
#pragma once

#include "common.hpp"

#include <cstdint>

namespace protocols {

/// Row `r` takes `r` blocks of keys, and then the masked one. The slip counts a core's rows from zero in compute.
struct FlashAttention {
    using Params = protocols::Params;
    static constexpr std::uint32_t depth = 4;
    SLUICE_BUFFERS(q, k, v, mask, scaler, turned, scores, masked, old_peak, peak, weights, decay, total, sum, out);
    SLUICE_ARGUMENTS(input, output, first_row, rows);

    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb;
        cb.q = cb.turned = cb.sum = cb.out = Buffer::tiles(depth);
        cb.k = cb.v = Buffer::tiles(2 * depth);
        cb.mask = Buffer::tiles(1).constant();
        cb.scaler = Buffer::scaler();
        cb.scores = cb.masked = cb.old_peak = cb.peak = cb.weights = cb.decay = cb.total = Buffer::tiles(2);
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, one);
        read<p>(cb.mask, args);
        repeat(cb, args.rows, [=](auto i) {
            read<p>(cb.q, args, depth);
            const auto block = [=] {
                read<p>(cb.k, args, depth);
                read<p>(cb.v, args, depth);
            };
            repeat(cb, args.first_row + i, block);
            block();
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        constexpr TileShape row = TileShape::row(depth);
        const auto exp = [](auto x) { x.exp(); };
        const auto score = [=] {
            transpose(cb.k, cb.turned, row);
            matmul<Persistent>(cb.q, cb.turned, cb.scores, {1, depth, 1});
        };
        const auto absorb = [=](auto scores) {
            copy(cb.peak, cb.old_peak, one);
            copy<Persistent>(cb.old_peak, cb.decay, one);
            reduce<MAX, REDUCE_ROW, PERSISTENT>(scores, cb.scaler, cb.peak, one, accumulate(cb.decay));
            sub<NONE, LastUse, Persistent>(cb.old_peak, cb.peak, cb.decay, one, exp);
            sub<COL, LastUse, Preloaded>(scores, cb.peak, cb.weights, one, exp);
            mul<NONE, Streaming, Persistent>(cb.total, cb.decay, cb.total, one);
            reduce<SUM, REDUCE_ROW, PERSISTENT>(cb.weights, cb.scaler, cb.total, one, accumulate(cb.total));
            mul<COL, Streaming, LastUse>(cb.sum, cb.decay, cb.turned, row);
            matmul<LastUse>(cb.weights, cb.v, cb.sum, {1, 1, depth}, accumulate(cb.turned));
        };
        repeat(cb, args.rows, [=](auto i) {
            in_dest(cb.peak, 1, [](auto dest) { dest[0].fill(-1e30F); });
            in_dest(cb.total, 1, [](auto dest) { dest[0].fill(0.0F); });
            repeat(cb, depth, [=] { in_dest(cb.sum, 1, [](auto dest) { dest[0].fill(0.0F); }); });
            repeat(cb, p.is_faulty() ? i : args.first_row + i, [=] {
                score();
                absorb(cb.scores);
            });
            score();
            add<NONE, Streaming, Persistent>(cb.scores, cb.mask, cb.masked, one);
            absorb(cb.masked);
            copy(cb.total, cb.decay, one, [](auto x) { x.reciprocal(); });
            mul<COL>(cb.sum, cb.decay, cb.out, row);
            pop(cb.peak, 1);
            pop(cb.q, depth);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.rows, [=] { write<p>(cb.out, args, depth); });
    }
};

}  // namespace protocols
