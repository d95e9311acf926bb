// A matmul on a grid of cores, whose operands travel on channels alone.
#pragma once

#include "common.hpp"

#include <cstdint>

namespace protocols {

/// Each block of `a` goes along a row of cores, and each of `b` down a column. The slip forgets that compute makes its
/// last pass outside the loop.
struct MulticastMatmul {
    using Params = protocols::Params;
    static constexpr MatmulShape shape{2, 2, 3};
    SLUICE_BUFFERS(a, b, partial, out);
    SLUICE_ARGUMENTS(input, output, blocks, (Multicast)row, (Multicast)column);

    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(8), Buffer::tiles(12), Buffer::tiles(6, DataType::float32).exact(), Buffer::tiles(6)};
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.blocks = p.range(ValueRange::at_least(2));
        return range;
    }

    template <const Params& p, class Cb, class Args, class Channel, class Operand>
    static constexpr void share(Cb cb, Args args, Channel channel, Operand operand, std::uint32_t tiles) {
        const TensorAccessor<p, &Params::map> input(args.input);
        repeat(cb, args.blocks, [=](auto block) {
            multicast(channel, operand, tiles, [=](auto address) {
                for (std::uint32_t i = 0; i < tiles; ++i) {
                    input.read(block * tiles + i, address + i * p.map.page_bytes);
                }
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        share<p>(cb, args, args.row, cb.a, shape.rows * shape.inner);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        matmul(cb.a, cb.b, cb.partial, shape);
        repeat(cb, args.blocks - (p.is_faulty() ? 1 : 2),
               [=] { matmul(cb.a, cb.b, cb.partial, shape, accumulate(cb.partial)); });
        matmul(cb.a, cb.b, cb.out, shape, accumulate(cb.partial));
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        share<p>(cb, args, args.column, cb.b, shape.inner * shape.cols);
        write<p>(cb.out, args, shape.rows * shape.cols);
    }
};

}  // namespace protocols
