// Step 6: cores that share their operands over channels, and a first pass that differs.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace ladder {

SLUICE_USING_NAMES;

struct GridMatmulKernels {
    struct Params {
        TensorMap a;
        TensorMap b;
        TensorMap output;
        TileShape block;  // of the result, on each core
    };

    SLUICE_BUFFERS(a, b, sum, out);
    // [channel]
    SLUICE_ARGUMENTS(a, b, output, first_row, first_col, inner, (Multicast)row, (Multicast)column);

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::a> a(args.a);
        repeat(cb, args.inner, [=](auto k) {
            multicast(args.row, cb.a, p.block.rows, [=](auto address) {  // Only the row's sender runs this.
                for (std::uint32_t r = 0; r < p.block.rows; ++r) {
                    a.read((args.first_row + r) * p.a.columns + k, address + r * p.a.page_bytes);
                }
            });
        });
    }
    // [/channel]

    // [compute]
    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
        range.inner = ValueRange::at_least(1);  // With no pass, nothing would start the sum.
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        constexpr MatmulShape step{p.block.rows, 1, p.block.cols};
        repeat(cb, args.inner, [=](auto k) {
            when(
                cb, k == 0, [=] { matmul(cb.a, cb.b, cb.sum, step); },
                [=] { matmul(cb.a, cb.b, cb.sum, step, accumulate(cb.sum)); });
        });
        copy(cb.sum, cb.out, p.block);
    }
    // [/compute]

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::b> b(args.b);
        repeat(cb, args.inner, [=](auto k) {
            multicast(args.column, cb.b, p.block.cols, [=](auto address) {
                for (std::uint32_t c = 0; c < p.block.cols; ++c) {
                    b.read(k * p.b.columns + args.first_col + c, address + c * p.b.page_bytes);
                }
            });
        });
        const TensorAccessor<p, &Params::output> output(args.output);
        write_tiles(cb.out, p.block, output, args.first_row, p.block.rows, args.first_col);
    }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.a = Buffer::tiles(2 * p.block.rows, p.a.dtype);
        cb.b = Buffer::tiles(2 * p.block.cols, p.b.dtype);
        cb.sum = Buffer::tiles(p.block.tiles(), DataType::float32);
        cb.out = Buffer::tiles(p.block.tiles(), p.output.dtype);
        return cb;
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }
};

}  // namespace ladder
