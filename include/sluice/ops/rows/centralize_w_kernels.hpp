// The arithmetic of centralize_w.
#pragma once

#include <sluice/ops/rows/frame.hpp>
#include <sluice/ops/rows/streaming.hpp>

namespace sluice::detail::rows {

struct CentralizeKernels : RowKernels<CentralizeKernels> {
    SLUICE_BUFFERS(in, tiled, scaler, mean, out, term, cut, total);

    static constexpr std::uint32_t reads = 2;

    static constexpr ReduceOp scaler_for(const Params& p) { return p.streams ? SUM : AVG; }

    /// The only products are with the scaler, which has no low bits for a fourth phase to multiply.
    static constexpr ComputeConfig compute_config(const Params& /*p*/) {
        return {/*fp32_dest=*/true, /*full_sync=*/false, Fidelity::hifi3};
    }

    static constexpr Buffers buffers(const Params& p) {
        auto cb = ends<Buffers>(p, p.plain_dtype());
        cb.mean = per_row(p);
        add_sum_buffers(p, cb);
        return cb;
    }

    template <const Params& p, class Cb>
    static constexpr void kept(Cb cb, Number /*unused*/) {
        // [kept]
        tilize_input<p>(cb);
        reduce<AVG, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.mean, p.real());
        sub<COL, InputPolicy<WaitCallerManaged, PopAtEnd>, InputPolicy<WaitUpfront, PopAtEnd>, Untilize<p>>(
            cb.tiled, cb.mean, cb.out, p.held());
        // [/kept]
    }

    template <const Params& p, class Cb>
    static constexpr void streamed(Cb cb, Number /*unused*/) {
        mean_of_blocks<p>(cb);
        for_each_block<p>(cb,
                          [=] { sub<COL, Consumed, Persistent, Untilize<p>>(cb.tiled, cb.mean, cb.out, p.block()); });
        pop(cb.mean, 1);
    }
};

}  // namespace sluice::detail::rows
