// Kernels whose loops and branches are decided at run time, with results that show each decision.
#pragma once

#include <sluice/kernel.hpp>

#include <array>
#include <cstdint>

namespace count_probes {

SLUICE_USING_NAMES;

struct TilesParams {
    TensorMap input;
    TensorMap other;
    TensorMap output;
    std::array<std::uint32_t, 4> order{2, 0, 3, 1};
};

/// Each row of `other` says how many tiles to double, and the rest of a row of tiles is copied.
struct DoubleSomeKernels {
    using Params = TilesParams;
    SLUICE_BUFFERS(word, for_compute, for_writer, in, doubled, kept);
    SLUICE_ARGUMENTS(input, other, output, rows, cols);

    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::scratch(64), Buffer::counts(), Buffer::counts(1),
                Buffer::tiles(2),    Buffer::tiles(2), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const TensorAccessor<p, &Params::other> counts(args.other);
        const auto word = scratch_address(cb.word);
        repeat(cb, args.rows, [=](auto row) {
            transfer(cb, [=] { counts.read(row, word); });
            give_count(cb.for_compute, cb.for_writer, [=] { return *l1::pointer<volatile std::uint32_t>(word); });
            repeat(cb, args.cols, [=](auto col) { read_pages(cb.in, 1, input, row * args.cols + col); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.rows, [=] {
            const auto count = take_count(cb.for_compute);
            const auto some = smaller(count.value(), args.cols);
            copy(cb.in, cb.doubled, RunTimeRow(some), [](auto x) { x.mul(2.0F); });
            repeat(cb, args.cols - some, [=] { copy(cb.in, cb.kept, TileShape::single()); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.rows, [=](auto row) {
            const auto count = take_count(cb.for_writer);
            const auto some = smaller(count.value(), args.cols);
            repeat(cb, some, [=](auto col) { write_pages(cb.doubled, 1, output, row * args.cols + col); });
            repeat(cb, args.cols - some,
                   [=](auto col) { write_pages(cb.kept, 1, output, row * args.cols + some + col); });
        });
    }
};

/// Output tile `i` is the sum of the first `i + 1` tiles, taken in the table's order within each four.
struct PrefixSumKernels {
    using Params = TilesParams;
    SLUICE_BUFFERS(in, ping, pong, out);
    SLUICE_ARGUMENTS(input, other, output, rows, cols);

    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(1), Buffer::tiles(1), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.rows, [=](auto i) {
            repeat(cb, i + 1,
                   [=](auto j) { read_pages(cb.in, 1, input, (j >> 2U << 2U) + lookup(cb, p.order, j & 3U)); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        constexpr TileShape one = TileShape::single();
        repeat(cb, args.rows, [=](auto i) {
            copy(cb.in, cb.ping, one);
            ping_pong(
                cb, i, cb.ping, cb.pong, [=](auto from, auto to) { add(cb.in, from, to, one); },
                [=](auto sum) { copy(sum, cb.out, one); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.rows, [=](auto i) { write_pages(cb.out, 1, output, i); });
    }
};

/// Takes from each row of up to 12 tiles its sum. The width is no part of `Params`.
struct LessSumKernels {
    using Params = TilesParams;
    static constexpr std::uint32_t widest = 12;
    SLUICE_BUFFERS(in, again, scaler, sum, out);
    SLUICE_ARGUMENTS(input, other, output, rows, cols);

    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(widest), Buffer::scaler(), Buffer::tiles(1), Buffer::tiles(2)};
    }

    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
        range.cols = {1, widest};
        return range;
    }

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, TileShape::single());
        repeat(cb, args.rows, [=](auto row) {
            repeat(cb, args.cols, [=](auto col) { read_pages(cb.again, 1, input, row * args.cols + col); });
            repeat(cb, args.cols, [=](auto col) { read_pages(cb.in, 1, input, row * args.cols + col); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.rows, [=] {
            reduce<SUM, REDUCE_ROW>(cb.in, cb.scaler, cb.sum, RunTimeRow(args.cols));
            sub<COL>(cb.again, cb.sum, cb.out, RunTimeRow(args.cols));
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.rows, [=](auto row) {
            repeat(cb, args.cols, [=](auto col) { write_pages(cb.out, 1, output, row * args.cols + col); });
        });
    }
};

}  // namespace count_probes
