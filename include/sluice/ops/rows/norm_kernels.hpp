// The arithmetic of layer_norm and rms_norm. The number of both is eps.
#pragma once

#include <sluice/ops/rows/frame.hpp>
#include <sluice/ops/rows/streaming.hpp>

#include <type_traits>

namespace sluice::detail::rows {

template <class Buffers>
constexpr void add_norm_buffers(const RowParams& p, Buffers& cb) {
    const auto vector = [&](const TensorMap& map) {
        const Buffer kept = Buffer::tiles(p.cols, map.dtype).constant();
        return map.width == 0 ? Buffer{} : (p.one_block() ? kept : Buffer::tiles(p.depth * p.cols, map.dtype));
    };
    cb.squares = squares_buffer(p);
    cb.scale = per_row(p);
    cb.weight = vector(p.weight);
    cb.bias = vector(p.bias);
    // In bfloat16, a bias that cancels the product would leave mostly its rounding.
    cb.normal = p.has_weight() || p.has_bias() ? Buffer::tiles(p.block().tiles(), DataType::float32) : Buffer{};
    add_sum_buffers(p, cb);
}

/// Turns a row's sum of squares into the factor that normalizes it.
template <const RowParams& p>
struct ToScale {
    Number eps;

    template <class Tile>
    SLUICE_INLINE constexpr void operator()(Tile sum) const {
        // The cuts to TF32 ahead shrink the product by 0.12% on average, which shows where a bias cancels it.
        constexpr float shrinkage = p.has_bias() ? 0.0012F : 0;
        constexpr float factor = (1 - 2 * shrinkage) / static_cast<float>(p.input.width);
        sum.mul(factor).add(eps).rsqrt();
    }
};

/// Pops a block of `in`, and pushes `in * scale * weight + bias` to the output. The scale stays.
template <const RowParams& p, class Cb, class In>
SLUICE_INLINE constexpr void normalize_block(Cb cb, In in) {
    using Vector = std::conditional_t<p.one_block(), Persistent, Consumed>;
    if constexpr (!p.has_weight() && !p.has_bias()) {
        mul<COL, Consumed, Persistent, Untilize<p>>(in, cb.scale, cb.out, p.block());
    } else if constexpr (!p.has_bias()) {
        mul<COL, Consumed, Persistent, OutputPerChunk>(in, cb.scale, cb.normal, p.block());
        mul<ROW, StreamingBatched, Vector, Untilize<p>>(cb.normal, cb.weight, cb.out, p.block());
    } else {
        mul<COL, Consumed, Persistent, OutputPerChunk>(in, cb.scale, cb.normal, p.block());
        if constexpr (p.has_weight()) {
            mul<ROW, StreamingBatched, Vector, OutputPerChunk>(cb.normal, cb.weight, cb.normal, p.block());
        }
        add<ROW, StreamingBatched, Vector, Untilize<p>>(cb.normal, cb.bias, cb.out, p.block());
    }
}

/// Pops the rows in `in`, and pushes them to the output with a root mean square of one, times weight, plus bias.
template <const RowParams& p, class Cb, class In>
SLUICE_INLINE constexpr void normalize_rows(Cb cb, In in, Number eps) {
    sum_squares(cb, in, cb.scale, p.real(), ToScale<p>{eps});
    repeat(cb, p.blocks, [=] { normalize_block<p>(cb, in); });
    pop(cb.scale, p.rows);
}

struct LayerNormKernels : RowKernels<LayerNormKernels> {
    SLUICE_BUFFERS(in, tiled, scaler, mean, centered, squares, scale, normal, weight, bias, out, term, cut, total);

    static constexpr std::uint32_t reads = 3;

    static constexpr Buffers buffers(const Params& p) {
        auto cb = ends<Buffers>(p, DataType::float32);
        cb.mean = per_row(p);
        cb.centered = own_buffer(p, DataType::float32);
        add_norm_buffers(p, cb);
        return cb;
    }

    template <const Params& p, class Cb>
    static constexpr void kept(Cb cb, Number eps) {
        const auto centered = own_or_in_place<p>(cb, cb.centered);
        tilize_input<p>(cb);
        center<p>(cb, cb.tiled, centered);
        // A few values may lie so close that what the cut to TF32 left of their mean is large beside their spread.
        if constexpr (p.input.width <= tile_side) {
            center<p>(cb, centered, centered);
        }
        normalize_rows<p>(cb, centered, eps);
    }

    template <const Params& p, class Cb>
    static constexpr void streamed(Cb cb, Number eps) {
        mean_of_blocks<p>(cb);
        deviations_of_blocks<p>(cb, cb.scale, ToScale<p>{eps});
        for_each_block<p>(cb, [=] {
            sub<COL, Consumed, Persistent, OutputBulk>(cb.tiled, cb.mean, cb.centered, p.block());
            normalize_block<p>(cb, cb.centered);
        });
        pop(cb.mean, 1);
        pop(cb.scale, 1);
    }
};

struct RmsNormKernels : RowKernels<RmsNormKernels> {
    SLUICE_BUFFERS(in, tiled, scaler, squares, scale, normal, weight, bias, out, term, cut, total);

    static constexpr std::uint32_t reads = 2;

    static constexpr Buffers buffers(const Params& p) {
        auto cb = ends<Buffers>(p, p.plain_dtype());
        add_norm_buffers(p, cb);
        return cb;
    }

    template <const Params& p, class Cb>
    static constexpr void kept(Cb cb, Number eps) {
        tilize_input<p>(cb);
        normalize_rows<p>(cb, cb.tiled, eps);
    }

    template <const Params& p, class Cb>
    static constexpr void streamed(Cb cb, Number eps) {
        const auto squares = [=](TileShape real) {
            sum_squares(cb, cb.tiled, cb.term, real);
            release<p>(cb.tiled);
        };
        sum_of_blocks<p>(cb, cb.scale, squares, ToScale<p>{eps});
        for_each_block<p>(cb, [=] { normalize_block<p>(cb, cb.tiled); });
        pop(cb.scale, 1);
    }
};

}  // namespace sluice::detail::rows
