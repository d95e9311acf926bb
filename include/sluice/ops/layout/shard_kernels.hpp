// The kernel that fills or empties each core's own shard, with no buffer between. The layout stays the same.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>

#include <cstdint>

namespace sluice::ops::layout {

SLUICE_USING_NAMES;

struct ShardKernels {
    struct Params {
        TensorMap own;
        TensorMap other;
        bool pulls;  ///< Whether `other` is the input.

        /// Then the rows that two shards share lie alike in both, and move as one.
        constexpr bool same_columns() const {
            return other.shard_columns == own.shard_columns && other.page_bytes == own.page_bytes &&
                   other.page_stride == own.page_stride;
        }
    };

    SLUICE_BUFFERS(none);
    SLUICE_ARGUMENTS(own, other, top, rows, left);

    static constexpr Buffers buffers(const Params& /*p*/) { return {}; }

    /// Moves the shard's part of the rows of pages from `top` up to `bottom`.
    template <const Params& p, class Cb, class Args, class Row>
    static constexpr void move_rows(Cb cb, Args args, Row top, Row bottom) {
        const TensorAccessor<p, &Params::own> own(args.own);
        const TensorAccessor<p, &Params::other> other(args.other);
        transfer(cb, [=] {
            constexpr std::uint32_t row_stride = p.own.shard_columns * p.own.page_stride;
            const auto move = [&](std::uint32_t page, std::uint32_t local, std::uint32_t bytes) {
                p.pulls ? other.read(page, local, bytes) : other.write(page, local, bytes);
            };
            const std::uint32_t left = args.left;
            const std::uint32_t end = bottom;
            std::uint32_t local = own.local_address(top * p.own.columns + left);
            for (std::uint32_t row = top, rows = 1; row < end; row += rows, local += rows * row_stride) {
                if constexpr (p.same_columns()) {
                    rows = least(end - row, p.other.shard_rows - row % p.other.shard_rows);
                    move(row * p.own.columns + left, local, rows * row_stride);
                } else if constexpr (p.own.layout == Layout::tile) {
                    for (std::uint32_t i = 0; i < least(p.own.columns - left, p.own.shard_columns); ++i) {
                        move(row * p.own.columns + left + i, local + i * p.own.page_stride, p.own.page_bytes);
                    }
                } else {
                    const std::uint32_t offset = p.own.columns == 1 ? 0 : left * p.own.page_bytes;
                    const std::uint32_t bytes = least(p.own.row_bytes() - offset, p.own.page_bytes);
                    p.pulls ? other.read_row(row, local, bytes, offset) : other.write_row(row, local, bytes, offset);
                }
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        move_rows<p>(cb, args, args.top, args.top + (args.rows + 1) / 2);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        move_rows<p>(cb, args, args.top + (args.rows + 1) / 2, args.top + args.rows);
    }
};

}  // namespace sluice::ops::layout
