// Loops whose counts are computed.
#pragma once

#include "common.hpp"

#include <cstdint>

namespace protocols {

/// Row `q` takes `q + 1` blocks. The slip leaves out the diagonal in the reader.
struct Causal {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, n);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n, [=](auto q) { repeat(cb, q + (p.is_faulty() ? 0 : 1), [=] { read<p>(cb.in, args); }); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=](auto q) { repeat(cb, q + 1, [=] { copy(cb.in, cb.out, one); }); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=](auto q) { repeat(cb, q + 1, [=] { write<p>(cb.out, args); }); });
    }
};

/// Blocks of four and then the rest. The slip rounds the blocks up in the writer.
struct BlocksAndRest {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, n);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n / 4, [=] { repeat(cb, 4, [=] { read<p>(cb.in, args); }); });
        repeat(cb, args.n % 4, [=] { read<p>(cb.in, args); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=] { copy(cb.in, cb.out, one); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, p.is_faulty() ? integers::ceil_div(args.n, 4U) : args.n / 4,
               [=] { repeat(cb, 4, [=] { write<p>(cb.out, args); }); });
        repeat(cb, args.n % 4, [=] { write<p>(cb.out, args); });
    }
};

/// Two nested loops against one over their product, which may wrap. The slip adds the two.
struct Product {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, n, cols);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.n = range.cols = p.range(ValueRange::at_most(65535));
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n, [=] { repeat(cb, args.cols, [=] { read<p>(cb.in, args); }); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n * args.cols, [=] { copy(cb.in, cb.out, one); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, p.is_faulty() ? args.n + args.cols : args.cols * args.n, [=] { write<p>(cb.out, args); });
    }
};

/// A parameter chooses the count. The slip chooses the other in the writer.
struct ChosenCount {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, n, cols);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, choose(p.map.width != 0, args.n, args.cols), [=] { read<p>(cb.in, args); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, choose(p.map.width != 0, args.n, args.cols), [=] { copy(cb.in, cb.out, one); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, choose(!p.is_faulty(), args.n, args.cols), [=] { write<p>(cb.out, args); });
    }
};

/// Logic, shifts, a table and function templates, in a page's number and in a count. The slip rounds a count down.
struct IndexArithmetic {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, n, rows);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

    static constexpr std::uint32_t order[] = {3, 1, 2, 0};

    template <class Row, class Col>
    static constexpr auto page_of(Row row, Col col) {
        return row << 2U | col;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, tiles_in(args.n), [=](auto i) {
            const auto row = choose(i > 0 && (i < args.rows || !args.rows), i, 0);
            read<p>(cb.in, args, 1, page_of(row, lookup(cb, order, i % 4)));
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, tiles_in(args.n), [=] { copy(cb.in, cb.out, one); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, p.is_faulty() ? args.n >> 5U : tiles_in(args.n), [=] { write<p>(cb.out, args); });
    }
};

/// Results stay in a buffer on the output's shard. The slip pushes one more.
struct OnOutputShard {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, n);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(4), Buffer::tiles(4).constant()}; }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.n = p.range({0, 4});
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n + (p.is_faulty() ? 1 : 0), [=] {
            reserve(cb.in, 1);
            push(cb.in, 1);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n + (p.is_faulty() ? 1 : 0), [=] { copy(cb.in, cb.out, one); });
    }
};

/// A sum along rows whose width is an argument. The slip reads whole pairs of tiles.
struct RowOfRunTimeWidth {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, scaler, out);
    SLUICE_ARGUMENTS(input, output, n, cols);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(64), Buffer::scaler(), Buffer::tiles(2)};
    }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.cols = p.range({1, 64});
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, one);
        repeat(cb, args.n, [=] {
            repeat(cb, integers::round_up(args.cols, p.is_faulty() ? 2U : 1U), [=] { read<p>(cb.in, args); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=] { reduce<SUM, REDUCE_ROW>(cb.in, cb.scaler, cb.out, RunTimeRow(args.cols)); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=] { write<p>(cb.out, args); });
    }
};

/// The reader finds the count in the data. The slip lets the writer go by an argument.
struct TokensOfAnExpert {
    using Params = protocols::Params;
    SLUICE_BUFFERS(ids, for_compute, for_writer, in, out);
    SLUICE_ARGUMENTS(input, output, n);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::scratch(2048), Buffer::counts(), Buffer::counts(), Buffer::tiles(2), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto ids = scratch_address(cb.ids);
        transfer(cb, [=] { TensorAccessor<p, &Params::map>(args.input).read(0, ids); });
        const auto tokens = give_count(cb.for_compute, cb.for_writer, [=] { return *l1::pointer<std::uint32_t>(ids); });
        repeat(cb, tokens.value(), [=] { read<p>(cb.in, args); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        const auto tokens = take_count(cb.for_compute);
        repeat(cb, tokens.value(), [=] { copy(cb.in, cb.out, one); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const auto tokens = take_count(cb.for_writer);
        repeat(cb, choose(p.is_faulty(), args.n, tokens.value()), [=] { write<p>(cb.out, args); });
    }
};

}  // namespace protocols
