// The kernels of flash attention. A unit of work is a band of one head's queries, which meets the keys block by block.
// For each query it keeps the largest score so far, `top`, and relative to that the `sum` of the weights and of the
// `weighted` values. If a team of cores has split a unit's keys, they agree on one `top`, and their leader adds up.
#pragma once

#include <sluice/ops/products/stack.hpp>

namespace sluice::ops::products {

struct AttentionKernels {
    struct Params {
        TensorMap q, k, v, mask, output;
        TileShape block, masked, edged;  ///< Of scores, and the same or empty for each of the two masks.
        TileShape mask_block;
        std::uint32_t team;  ///< The most cores that split a unit's keys. With several, a block is one row.
        Broadcast mask_kind;
        bool causal, scales_scores;
        Fidelity fidelity;
    };

    SLUICE_BUFFERS(q, k, v, mask, edge, scaler, scores, weights, top, old, factor, sum, weighted, out, part, slots,
                   agreed, shared);
    SLUICE_ARGUMENTS((Stack)q, (Stack)k, (Stack)v, (Stack)mask, output, (Number)scale, (Number)to_base_2, bands,
                     first_unit, units, first_block, blocks, members, (Gather)inward, (Multicast)outward);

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
        range.bands = range.blocks = ValueRange::at_least(1);
        return range;
    }

    /// A unit's head, first row of tiles and last block. A head's bands come from both ends in turn, so that two causal
    /// units together always cost the same.
    template <class Args, class Index>
    static constexpr auto unit_of(const Args& args, const Index& i, TileShape block, bool causal) {
        const auto turn = (args.first_unit + i) % args.bands;
        const auto band = choose(turn % 2 == 0, turn / 2, args.bands - 1 - turn / 2);
        const auto last = causal ? smaller(args.blocks - 1, band / (block.cols / block.rows)) : args.blocks - 1;
        return Unit<decltype(turn)>{(args.first_unit + i) / args.bands, band * block.rows, last};
    }
    template <class Value>
    struct Unit {
        Value head, row, last;
    };

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.units, [=](auto i) {
            const auto at = unit_of(args, i, p.block, p.causal);
            read_matrix<p, &Params::q>(cb.q, {p.block.rows, p.q.columns}, args.q, at.head, at.row, 0U);
            repeat(cb, at.last + 1, [=](auto j) {
                const auto key = (args.first_block + j) * p.block.cols;
                read_matrix<p, &Params::k, by_columns>(cb.k, {p.block.cols, p.k.columns}, args.k, at.head, key, 0U);
                read_matrix<p, &Params::mask>(cb.mask, p.mask_block, args.mask, at.head,
                                              at.row * (args.mask.height > 1), key * (args.mask.width > 1));
                read_matrix<p, &Params::v>(cb.v, {p.block.cols, p.v.columns}, args.v, at.head, key, 0U);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        const auto scale = [n = args.scale](auto x) { return p.scales_scores ? x.mul(n) : x; };
        const auto exp = [n = args.to_base_2](auto x) { x.fast_exp2(n); };
        const auto finite = [](auto x) { x.max(Number::from_bits(0xff7f0000)); };  // or hidden scores could be the top
        // The product and the next load cut a sum toward zero, on average by this much, and old keys would fade.
        const auto exp_uncut = [=](auto x) { exp(x), x.mul(1 + 0x1p-10F); };
        const auto fade = [=](auto old, auto top, auto sum, auto weighted) {
            sub<NONE, Consumed, Persistent>(old, top, cb.factor, TileShape::column(p.block.rows), exp_uncut);
            mul<COL, Streaming, Persistent>(cb.sum, cb.factor, sum, TileShape::column(p.block.rows));
            mul<COL, Streaming, LastUse>(cb.weighted, cb.factor, weighted, TileShape{p.block.rows, p.v.columns});
        };
        const auto add_up = [=](auto... from) {
            sub<COL, LastUse, Persistent, OutputBulk>(cb.scores, cb.top, cb.weights, p.block, exp);
            reduce<SUM, REDUCE_ROW, PERSISTENT>(cb.weights, cb.scaler, cb.sum, p.block, from(cb.sum)...);
            matmul<LastUse>(cb.weights, cb.v, cb.weighted, {p.block.rows, p.block.cols, p.v.columns},
                            from(cb.weighted)...);
        };
        const auto start = [=] {
            reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.scores, cb.scaler, cb.top, p.block, finite), add_up();
        };
        const auto go_on = [=] {
            copy<Persistent>(cb.top, cb.old, TileShape::column(p.block.rows));
            reduce<MAX, REDUCE_ROW, PERSISTENT>(cb.scores, cb.scaler, cb.top, p.block, accumulate(cb.top));
            fade(cb.old, cb.top, cb.sum, cb.weighted);
            add_up([](auto buffer) { return accumulate(buffer); });
        };
        repeat(cb, args.units, [=](auto i) {
            const auto last = unit_of(args, i, p.block, p.causal).last;
            repeat(cb, last + 1, [=](auto j) {
                constexpr MatmulShape product{p.block.rows, p.q.columns, p.block.cols};
                matmul<Persistent>(cb.q, cb.k, cb.scores, product.with_tiles_transposed(), scale);
                add<p.mask_kind>(cb.scores, cb.mask, cb.scores, p.masked);
                when(cb, j == last, [=] { add(cb.scores, cb.edge, cb.scores, p.edged); });
                when(cb, j == 0, start, go_on);
            });
            pop(cb.q, p.block.rows * p.q.columns);
            if constexpr (p.team > 1) {
                copy<Persistent>(cb.top, cb.part, TileShape::single());
                when(cb, args.inward.receives(), [=] { fold_slots<MAX>(cb.slots, cb.agreed, p.team, args.members); });
                fade(cb.top, cb.shared, cb.part, cb.part);
                const auto add_slots = [=](auto to) { fold_slots<SUM>(cb.slots, to, p.team, args.members); };
                when(cb, args.inward.receives(),
                     [=] { add_slots(cb.sum), repeat(cb, p.v.columns, [=] { add_slots(cb.weighted); }); });
            }
            p.team > 1 ? pop(cb.shared, 1) : pop(cb.top, p.block.rows);
            when(cb, p.team == 1 || args.inward.receives(), [=] {
                copy(cb.sum, cb.factor, TileShape::column(p.block.rows), [](auto x) { x.max(0.5F).reciprocal(); });
                mul<COL>(cb.weighted, cb.factor, cb.out, TileShape{p.block.rows, p.v.columns});
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, p.block);
        repeat(cb, args.units, [=](auto i) {
            const auto at = unit_of(args, i, p.block, p.causal);
            produce(cb.edge, p.edged.tiles(), [=](auto to) {
                const std::uint32_t key = (args.first_block + at.last) * p.block.cols;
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
