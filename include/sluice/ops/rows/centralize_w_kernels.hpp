// The compute kernel of centralize_w, in helpers. `RowKernels` gives it a reader and a writer.
#pragma once

#include <sluice/patterns/row_kernels.hpp>

namespace sluice::ops::rows {

SLUICE_USING_NAMES;

struct CentralizeKernels : RowKernels<CentralizeKernels> {
    SLUICE_BUFFERS(in, tiled, scaler, mean, out, term, cut, total);
    static constexpr buffer inputs[]{buffer::in};
    static constexpr buffer outputs[]{buffer::out};

    static constexpr ReduceOp scaler_for(const Params& p) { return p.streams ? SUM : AVG; }

    /// The only products are with the scaler, which has no low bits for a fourth phase to multiply.
    static constexpr ComputeConfig compute_config(const Params& /*p*/) {
        return {/*fp32_dest=*/true, /*full_sync=*/false, Fidelity::hifi3};
    }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = p.arriving(0);
        cb.tiled = p.tiled(0);
        cb.scaler = Buffer::scaler();
        cb.mean = Buffer::tiles(p.rows, DataType::float32);
        cb.out = p.leaving(0);
        if (p.streams) {
            cb.term = cb.cut = Buffer::tiles(1, DataType::float32);
            cb.total = Buffer::tiles(2, DataType::float32);
        }
        return cb;
    }

    template <const Params& p, class Cb, class Numbers>
    static constexpr void kept(Cb cb, Numbers /*none*/) {
        // [kept]
        const auto x = take_tiles<p>(cb.in, cb.tiled);
        reduce<AVG, REDUCE_ROW, PERSISTENT>(x, cb.scaler, cb.mean, p.real());
        sub<COL, Consumed, Consumed, ToOutput<p>>(x, cb.mean, cb.out, p.held());
        // [/kept]
    }

    template <const Params& p, class Cb, class Numbers>
    static constexpr void sweep(Cb cb, Numbers /*none*/, Sweep<0> /*sums*/) {
        const RunningSum sum{cb.term, cb.cut, cb.total};
        const auto next_term = [=](TileShape real) {
            const auto x = take_tiles<p>(cb.in, cb.tiled);
            wait(x, p.cols);
            reduce<SUM, REDUCE_ROW, PRELOADED>(x, cb.scaler, cb.term, real);
            pop(x, p.cols);
        };
        sum.start();
        repeat(cb, p.blocks - 1, [=] { next_term(p.block()), sum.add(); });
        next_term(p.real_in_last_block());
        sum.finish(cb.mean, [](auto total) { total.mul(mean_factor(p.width)); });
    }

    template <const Params& p, class Cb, class Numbers>
    static constexpr void sweep(Cb cb, Numbers /*none*/, Sweep<1> /*subtracts*/) {
        repeat(cb, p.blocks, [=] {
            sub<COL, Consumed, Persistent, ToOutput<p>>(take_tiles<p>(cb.in, cb.tiled), cb.mean, cb.out, p.block());
        });
        pop(cb.mean, 1);
    }
};

}  // namespace sluice::ops::rows
