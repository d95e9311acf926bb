// Kernels that call the helpers which the other programs here do not.
#pragma once

#include <sluice/kernel.hpp>

// Each header that could be included by itself.
#include <sluice/kernel/buffer.hpp>
#include <sluice/kernel/declare.hpp>
#include <sluice/kernel/dest.hpp>
#include <sluice/kernel/eltwise.hpp>
#include <sluice/kernel/format.hpp>
#include <sluice/kernel/matmul.hpp>
#include <sluice/kernel/names.hpp>
#include <sluice/kernel/noc.hpp>
#include <sluice/kernel/operations.hpp>
#include <sluice/kernel/pages.hpp>
#include <sluice/kernel/policy.hpp>
#include <sluice/kernel/processor.hpp>
#include <sluice/kernel/reduce.hpp>
#include <sluice/kernel/repeat.hpp>
#include <sluice/kernel/rules.hpp>
#include <sluice/kernel/scaler.hpp>
#include <sluice/kernel/shape.hpp>
#include <sluice/kernel/squares.hpp>
#include <sluice/kernel/tensor_accessor.hpp>
#include <sluice/kernel/tensor_map.hpp>
#include <sluice/kernel/tilize.hpp>
#include <sluice/kernel/transfer.hpp>
#include <sluice/kernel/transfer_tiles.hpp>

namespace released {

SLUICE_USING_NAMES;

// Names of a user's own, which a later release must not take from them.
using Whole = InputPolicy<WaitUpfront, PopAtEnd>;
using Consumed = InputPolicy<WaitUpfront, PopAtEnd>;
using LastUse = InputPolicy<WaitCallerManaged, PopAtEnd>;
inline constexpr std::uint32_t transpose = 1;

/// From the tiles `a` and `b`, it makes a product, a chain of post-ops and a sum of squares.
struct HelperKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    SLUICE_BUFFERS(a, b, scaler, so_far, squares, out, stage);
    SLUICE_ARGUMENTS(input, output, number);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {true, false, Fidelity::hifi4, false}; }

    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb;
        cb.a = cb.b = Buffer::tiles(transpose);
        cb.scaler = Buffer::scaler();
        cb.so_far = Buffer::tiles(1, DataType::float32).exact();
        cb.squares = cb.out = Buffer::tiles(1, DataType::float32);
        cb.stage = Buffer::scratch(64);
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, TileShape::single());
        const auto stage = scratch_address(cb.stage);
        transfer(cb, [=] { l1::start_zeroing(stage, 64); });
        produce(cb.a, 1, [=](auto address) { input.read(0, address); });
        reserve(cb.b, 1);
        start_read(cb.b, 0, input, choose(args.number == 0, 0, smaller(args.number, 1)));
        read_barrier(cb.b);
        push(cb.b, 1);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        const Number number = Number::from_bits(args.number);
        matmul<Persistent, Persistent>(cb.a, cb.b, cb.so_far, {1, 1, 1});
        matmul<Preloaded, Preloaded, OutputBulk>(cb.a, cb.b, cb.out, MatmulShape{1, 1, 1}, accumulate(cb.so_far));
        in_dest(cb.out, 1, [=](auto dest) {
            const auto x = dest.load(0, cb.a).max(dest.load(1, cb.b, 0)).abs().add(number).log().square();
            x.sub(dest[1].fill(1.0F)).power(2).add(dest[1]).rsqrt().max(0.5F).mul(dest[1]);
            x.apply([]([[maybe_unused]] auto index) { SLUICE_ON_COMPUTE(square_tile_init(); square_tile(index);) });
        });
        pop(cb.b, 1);
        const TileShape folded = fold_squares<LastUse>(cb.a, cb.squares, TileShape::single());
        reduce<SUM, REDUCE_ROW, STREAMING_BATCHED>(cb.squares, cb.scaler, cb.out, folded);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        consume(cb.out, 1, [=](auto address) { output.write(0, address); });
        wait(cb.out, 1);
        start_write(cb.out, 0, output, 1);
        write_flush(cb.out);
        pop(cb.out, 1);
        write_tiles(cb.out, TileShape::single(), output, 2, 1);
    }
};

}  // namespace released
