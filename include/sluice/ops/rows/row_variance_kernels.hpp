// The arithmetic of row_variance.
#pragma once

#include <sluice/ops/rows/frame.hpp>
#include <sluice/ops/rows/streaming.hpp>

namespace sluice::detail::rows {

/// Its number is one over the degrees of freedom.
struct VarianceKernels : RowKernels<VarianceKernels> {
    SLUICE_BUFFERS(in, tiled, scaler, mean, centered, squares, variance, out, term, cut, total);

    static constexpr std::uint32_t reads = 2;

    static constexpr Buffers buffers(const Params& p) {
        auto cb = ends<Buffers>(p, DataType::float32);
        cb.mean = per_row(p);
        cb.centered = own_buffer(p, DataType::float32);
        cb.squares = squares_buffer(p);
        cb.variance = p.row_major() ? Buffer::tiles(p.rows, p.output.dtype) : Buffer{};
        add_sum_buffers(p, cb);
        return cb;
    }

    template <const Params& p, class Cb>
    static constexpr void kept(Cb cb, Number factor) {
        const auto centered = own_or_in_place<p>(cb, cb.centered);
        tilize_input<p>(cb);
        center<p>(cb, cb.tiled, centered);
        sum_squares(cb, centered, result<p>(cb), p.real(), [=](auto sum) { sum.mul(factor); });
        release<p>(centered);
        untilize_result<p>(cb);
    }

    template <const Params& p, class Cb>
    static constexpr void streamed(Cb cb, Number factor) {
        mean_of_blocks<p>(cb);
        deviations_of_blocks<p>(cb, result<p>(cb), [=](auto sum) { sum.mul(factor); });
        pop(cb.mean, 1);
        untilize_result<p>(cb);
    }

private:
    template <const Params& p, class Cb>
    static constexpr auto result(Cb cb) {
        if constexpr (p.row_major()) {
            return cb.variance;
        } else {
            return cb.out;
        }
    }

    template <const Params& p, class Cb>
    static constexpr void untilize_result([[maybe_unused]] Cb cb) {
        if constexpr (p.row_major()) {
            untilize<1>(cb.variance, cb.out, p.rows);
        }
    }
};

}  // namespace sluice::detail::rows
