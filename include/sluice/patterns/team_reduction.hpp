// A reduction along a row that is spread over a team of cores.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/row_params.hpp>

#include <cstdint>

namespace sluice::patterns {

SLUICE_USING_NAMES;

/// The place of a core that has whole rows. `width` counts the real columns from the present block or part on, and may
/// be negative. Only kernels for any width use it.
template <class Value>
struct Alone {
    Value width;
};

/// A core's place in its team.
template <class Value>
struct Member {
    Value width;  ///< As in `Alone`.
    Value leads;
    Value is_last;  ///< Its part ends the row, and may be shorter.
};

/// Each core calls `reduce_part(real, post)` to reduce its own part into `cb.part`. The writers bring those to the
/// leader, which finishes the result with `post`, and bring that back. Each core then pushes it to `out`.
template <const RowParams& p, ReduceOp Op, class Cb, class Value, class Out, class ReducePart, class Post>
SLUICE_INLINE constexpr void reduce_in_team(const Cb& cb, const Member<Value>& member, Out out,
                                            const ReducePart& reduce_part, const Post& post) {
    // A part's sum is cut to TF32 on its way. That leaves a sum of equal values whole if their number is a power of
    // two. Any other travels as its mean, rounded up.
    constexpr float elements = p.held().width();
    constexpr bool scales = Op == SUM && __builtin_popcount(p.held().cols) != 1;
    const auto to_mean = [](auto x) { return scales ? x.mul((1 + 0x1p-22F) / elements) : x; };
    when(
        cb, member.is_last, [=]() SLUICE_INLINE { reduce_part(p.real_in_last_part(), to_mean); },
        [=]() SLUICE_INLINE { reduce_part(p.held(), to_mean); });
    when(cb, member.leads, [=]() SLUICE_INLINE {
        if constexpr (Op == MAX) {
            fold_slots<MAX>(cb.parts, cb.total, p.across, p.across, post);
        } else {  // a part is zero past its first column
            reduce<SUM, REDUCE_ROW, STREAMING_BATCHED>(
                cb.parts, buffer_at<p.scaler>(cb), cb.total, TileShape::row(p.across),
                [=](auto x) SLUICE_INLINE { post(scales ? x.mul(elements) : x); });
        }
    });
    copy(cb.shared, out, TileShape::single());
}

}  // namespace sluice::patterns
