// Steps of compute over a row that L1 cannot hold. Each takes the whole row in once, block by block.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/rows/steps.hpp>

namespace sluice::detail::rows {

/// Calls `step()` with each block in `cb.tiled`.
template <const RowParams& p, class Cb, class Step>
constexpr void for_each_block(Cb cb, const Step& step) {
    repeat(cb, p.blocks, [=] {
        tilize_input<p>(cb);
        step();
    });
}

/// Gives `sum_of_blocks` its buffers.
template <class Buffers>
constexpr void add_sum_buffers(const RowParams& p, Buffers& cb) {
    if (p.streams) {
        cb.term = cb.cut = per_row(p);
        cb.total = Buffer::tiles(2, DataType::float32);
    }
}

/// Adds the total so far and the next term, in `slot` and with the help of the one after it.
template <class Cb, class Registers>
SLUICE_INLINE constexpr auto add_term(Cb cb, Registers dest, std::uint32_t slot) {
    wait(cb.total, 2);
    wait(cb.term, 1);
    const auto sum = dest.load(slot, cb.total, 1).add(dest.load(slot + 1, cb.term));
    return sum.add(dest.load(slot + 1, cb.total, 0));
}

/// Pushes to `out` the sum of what `term(real)` pushes to `cb.term` for each block, after `post`.
///
/// A tile that comes back from L1 is cut to TF32, so a plain running total would sink a little with each block. This
/// one is two tiles: what survives the cut, and what the cut took.
template <const RowParams& p, class Cb, class Out, class Term, class Post>
constexpr void sum_of_blocks(Cb cb, Out out, const Term& term, const Post& post) {
    in_dest(cb.total, 2, [](auto dest) {
        dest[0].fill(0.0F);
        dest[1].fill(0.0F);
    });
    repeat(cb, p.blocks - 1, [=] {
        tilize_input<p>(cb);
        term(p.block());
        in_dest(cb.cut, 1, [=](auto dest) { add_term(cb, dest, 0); });
        in_dest(cb.total, 2, [=](auto dest) {
            wait(cb.cut, 1);
            add_term(cb, dest, 1).sub(dest.load(0, cb.cut));
            pop(cb.cut, 1);
            pop(cb.term, 1);
            pop(cb.total, 2);
        });
    });
    tilize_input<p>(cb);
    term(p.real_in_last_block());
    in_dest(out, 1, [=](auto dest) {
        post(add_term(cb, dest, 0));
        pop(cb.term, 1);
        pop(cb.total, 2);
    });
}

/// Pushes the row's mean to `cb.mean`.
template <const RowParams& p, class Cb>
constexpr void mean_of_blocks(Cb cb) {
    const auto sum = [=](TileShape real) {
        reduce<SUM, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.term, real);
        release<p>(cb.tiled);
    };
    sum_of_blocks<p>(cb, cb.mean, sum, ToMean<p>{});
}

/// Pushes to `out` the sum of the squared distances from `cb.mean`, after `post`. The mean stays.
template <const RowParams& p, class Cb, class Out, class Post>
constexpr void deviations_of_blocks(Cb cb, Out out, const Post& post) {
    const auto squares = [=](TileShape real) {
        sub<COL, Consumed, Persistent, OutputBulk>(cb.tiled, cb.mean, cb.centered, p.block());
        sum_squares(cb, cb.centered, cb.term, real);
        release<p>(cb.centered);
    };
    sum_of_blocks<p>(cb, out, squares, post);
}

}  // namespace sluice::detail::rows
