// The kernels of flash attention. A unit of work is a band of one head's queries, which meets the keys block by block.
// For each query it keeps the largest score so far, `top`, and relative to that the `sum` of the weights and of the
// `weighted` values. If a team of cores has split a unit's keys, they agree on one `top`, and their leader adds up.
#pragma once

#include <sluice/ops/products/bands.hpp>
#include <sluice/ops/products/stack.hpp>

namespace sluice::ops::products {

struct AttentionKernels {
    struct Params {
        StackMap q, k, v, mask;
        TensorMap output;
        TileShape block, masked, edged, mask_block;  ///< The middle two are `block`, or empty if nothing is added.
        std::uint32_t team;  ///< The most cores that split a unit's keys. With several, a block is one row.
        Broadcast mask_kind;
        bool causal, scales_scores;
        Fidelity fidelity;
    };

    SLUICE_BUFFERS(q, k, v, mask, edge, scaler, scores, weights, top, old, factor, sum, weighted, out, part, slots,
                   agreed, shared);
    SLUICE_ARGUMENTS((Stack)q, (Stack)k, (Stack)v, (Stack)mask, output, (Number)scale, (Number)to_base_2, (Bands)work,
                     (Gather)inward, (Multicast)outward);

    static constexpr ComputeConfig compute_config(const Params& p) { return {/*fp32_dest=*/true, false, p.fidelity}; }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.q = Buffer::tiles(2 * p.block.rows * p.q.columns, p.q.dtype);
        cb.k = Buffer::tiles(2 * p.block.cols * p.k.columns, p.k.dtype);
        cb.v = Buffer::tiles(2 * p.block.cols * p.v.columns, p.v.dtype);
        cb.mask = Buffer::tiles(2 * p.mask_block.tiles(), p.mask.dtype);
        cb.edge = cb.weights = Buffer::tiles(p.block.tiles());
        cb.scaler = Buffer::scaler();
        cb.scores = Buffer::tiles(p.block.tiles(), DataType::float32);
        cb.top = cb.old = cb.factor = cb.sum = cb.agreed = cb.shared = Buffer::tiles(p.block.rows, DataType::float32);
        cb.weighted = Buffer::tiles(p.block.rows * p.v.columns, DataType::float32);
        cb.out = Buffer::tiles(p.block.rows * p.v.columns, p.output.dtype);
        cb.part = Buffer::tiles(1 + p.v.columns, DataType::float32);
        cb.slots = Buffer::tiles(2 * p.team, DataType::float32);
        return cb;
    }

    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
        range.work.bands = range.work.blocks = ValueRange::at_least(1);
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.work.units, [=](auto i) {
            const auto at = band_of(args.work, i, p.block, p.causal);
            read_matrix<p, &Params::q>(cb.q, {p.block.rows, p.q.columns}, args.q, at.head, at.row, 0U);
            repeat(cb, at.last + 1, [=](auto j) {
                const auto key = (args.work.first_block + j) * p.block.cols;
                read_matrix<p, &Params::k, by_columns>(cb.k, {p.block.cols, p.k.columns}, args.k, at.head, key, 0U);
                read_matrix<p, &Params::mask>(cb.mask, p.mask_block, args.mask, at.head,
                                              at.row * (args.mask.height > 1), key * (args.mask.width > 1));
                read_matrix<p, &Params::v>(cb.v, {p.block.cols, p.v.columns}, args.v, at.head, key, 0U);
            });
        });
    }

    /// Rescales the sums to a new top. On average they lose 2^-10 on their way through, which the factor makes up for.
    template <const Params& p, class Cb, class Old, class Top, class Sum, class Weighted>
    SLUICE_INLINE static constexpr void fade(Cb cb, Number n, Old old, Top top, Sum sum, Weighted weighted) {
        constexpr TileShape column = TileShape::column(p.block.rows);
        sub<NONE, Consumed, Persistent>(old, top, cb.factor, column,
                                        [n](auto x) { x.per_row().fast_exp2(n).mul(1 + 0x1p-10F); });
        mul<COL, Streaming, Persistent>(cb.sum, cb.factor, sum, column);
        mul<COL, Streaming, LastUse>(cb.weighted, cb.factor, weighted, TileShape{p.block.rows, p.v.columns});
    }

    template <const Params& p, class Cb, class... From>
    SLUICE_INLINE static constexpr void add_up(Cb cb, Number n, From... from) {
        sub<COL, LastUse, Persistent, OutputBulk>(cb.scores, cb.top, cb.weights, p.block,
                                                  [n](auto x) { x.fast_exp2(n); });
        reduce<SUM, REDUCE_ROW, PERSISTENT>(cb.weights, cb.scaler, cb.sum, p.block, from(cb.sum)...);
        matmul<LastUse>(cb.weights, cb.v, cb.weighted, {p.block.rows, p.block.cols, p.v.columns}, from(cb.weighted)...);
    }

    template <const Params& p, class Cb, class Args>
    SLUICE_INLINE static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.work.units, [=](auto i) SLUICE_INLINE {
            const auto last = band_of(args.work, i, p.block, p.causal).last;
            repeat(cb, last + 1, [cb, last, scale = args.scale, n = args.to_base_2](auto j) SLUICE_INLINE {
                constexpr MatmulShape product{p.block.rows, p.q.columns, p.block.cols};
                matmul<Persistent>(cb.q, cb.k, cb.scores, product.with_tiles_transposed(),
                                   [scale](auto x) { return p.scales_scores ? x.mul(scale) : x; });
                add<p.mask_kind, StreamingBatched, Consumed, OutputPerChunk>(cb.scores, cb.mask, cb.scores, p.masked);
                when(cb, j == last, [=] {
                    add<NONE, StreamingBatched, Consumed, OutputPerChunk>(cb.scores, cb.edge, cb.scores, p.edged);
                });
                when(cb, j == 0, [=] {  // If a mask hides all scores, the top stays above them.
                    reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.scores, cb.scaler, cb.top, p.block, [](auto x) {
                        return p.masked.rows != 0 ? x.max(-0x1.fep127F) : x;
                    });
                    add_up<p>(cb, n);
                });
                when(cb, j != 0, [=] {
                    copy<Persistent>(cb.top, cb.old, TileShape::column(p.block.rows));
                    reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.scores, cb.scaler, cb.top, p.block, accumulate(cb.top));
                    fade<p>(cb, n, cb.old, cb.top, cb.sum, cb.weighted);
                    add_up<p>(cb, n, [](auto buffer) { return accumulate(buffer); });
                });
            });
            pop(cb.q, p.block.rows * p.q.columns);
            if constexpr (p.team > 1) {
                const auto members = args.work.members;
                copy<Persistent>(cb.top, cb.part, TileShape::single());
                when(cb, args.inward.receives(), [=] { fold_slots<MAX>(cb.slots, cb.agreed, p.team, members); });
                fade<p>(cb, args.to_base_2, cb.top, cb.shared, cb.part, cb.part);
                when(cb, args.inward.receives(), [=] {
                    fold_slots<SUM>(cb.slots, cb.sum, p.team, members);
                    repeat(cb, p.v.columns, [=] { fold_slots<SUM>(cb.slots, cb.weighted, p.team, members); });
                });
            }
            p.team > 1 ? pop(cb.shared, 1) : pop(cb.top, p.block.rows);
            when(cb, p.team == 1 || args.inward.receives(), [=] {
                copy(cb.sum, cb.factor, TileShape::column(p.block.rows),
                     [](auto x) { (p.masked.rows != 0 ? x.per_row().max(0.5F) : x.per_row()).reciprocal(); });
                mul<COL>(cb.weighted, cb.factor, cb.out, TileShape{p.block.rows, p.v.columns});
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, p.block);
        repeat(cb, args.work.units, [=](auto i) {
            const auto at = band_of(args.work, i, p.block, p.causal);
            produce(cb.edge, p.edged.tiles(), [=](auto to) {
                const std::uint32_t key = (args.work.first_block + at.last) * p.block.cols;
                l1::write_mask(to, p.block, args.k.height - key * tile_side, p.causal ? at.row - key : l1::no_diagonal);
            });
            if constexpr (p.team > 1) {
                all_reduce(args.inward, args.outward, cb.part, cb.slots, cb.agreed, cb.shared, p.team);
                repeat(cb, 1 + p.v.columns, [=] { gather(args.inward, cb.part, cb.slots, 1, p.team); });
            }
            when(cb, p.team == 1 || args.inward.receives(), [=] {
                write_tiles(cb.out, {p.block.rows, p.v.columns}, TensorAccessor<p, &Params::output>(args.output),
                            at.head * tiles_in(args.q.height) + at.row, tiles_in(args.q.height) - at.row);
            });
        });
    }
};

}  // namespace sluice::ops::products
