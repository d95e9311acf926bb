// Counts that are computed, branches, ranges, tables, rows of run-time width, and counts from the data.
#pragma once

#include "common.hpp"

#include <cstdint>

namespace user::blocks {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, sum, out);
    SLUICE_ARGUMENTS(input, output, blocks);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(1), Buffer::tiles(2)};
    }

#ifndef NO_RANGE
    // [ranges]
    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
        range.blocks = ValueRange::at_least(2);
        return range;
    }
    // [/ranges]
#endif

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.blocks, [=](auto i) { read_pages(cb.in, 1, Tiles<p>(args.input), i); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        constexpr TileShape one = TileShape::single();
        // [when]
        repeat(cb, args.blocks, [=](auto i) {
            const auto later = [=] {
                when(
                    cb, i + 1 < args.blocks, [=] { add(cb.in, cb.sum, cb.sum, one); },
                    [=] { add(cb.in, cb.sum, cb.out, one); });
            };
            when(
                cb, i == 0, [=] { copy(cb.in, cb.sum, one); }, later);
        });
        // [/when]
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
#if defined(POP_AFTER_AND)
        // POP_AFTER_AND [undecidable]: near this call, writer has code on the right of && or || that a run-time value
        // may skip. Fix: put calls on buffers under when()
        args.blocks > 2 && (write_pages(cb.out, 1, Tiles<p>(args.output), 0), true);
#elif defined(POP_AFTER_OR)
        // POP_AFTER_OR [undecidable]: near this call, writer has code on the right of && or || that a run-time value
        // may skip. Fix: put calls on buffers under when()
        const auto store = [=] { return write_pages(cb.out, 1, Tiles<p>(args.output), 0), 1; };
        args.blocks > 2 || store();
#else
        // NO_RANGE [imbalance]: writer waits for more pages of `out` than are ever pushed (pushed 0, needed 1, short by
        // 1, when blocks = 1). Fix: give the producer and the consumer the same counts
        write_pages(cb.out, 1, Tiles<p>(args.output), 0);
#endif
    }
};
}  // namespace user::blocks

namespace user::halves {
inline constexpr std::uint32_t order[] = {2, 0, 1};

struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, scaler, out);
    SLUICE_ARGUMENTS(input, tiles, cols);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::scaler(), Buffer::tiles(1).constant()};
    }

    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
#ifndef NO_LIMIT
        range.tiles = ValueRange::at_most(1'000'000);
#endif
#ifndef MAY_BE_EMPTY
        range.cols = {1, 8};
#endif
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
        write_scaler<SUM, REDUCE_ROW>(cb.scaler, TileShape::single());
#ifdef PAST_TABLE
        // PAST_TABLE [out-of-bounds]: reader looks up an index that may lie outside its table (index 3, size 3).
        // Fix: bound it with %
        repeat(cb, args.cols, [=](auto i) { read_pages(cb.in, 1, input, lookup(cb, order, i % 4)); });
#else
        repeat(cb, args.cols, [=](auto i) { read_pages(cb.in, 1, input, lookup(cb, order, i % 3)); });
#endif
        // NO_LIMIT [undecidable]: reader has a count or a condition whose arithmetic may wrap at 32 bits, and the
        // checker found no proof. Fix: declare the ranges of the arguments
        repeat(cb, (args.tiles + 1) / 2, [=](auto i) { read_pages(cb.in, 1, input, 2 * i); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
#if defined(RUN_TIME_BATCH)
        // RUN_TIME_BATCH [policy]: compute gives `in` a policy that needs a width that is known at compile time.
        // Fix: stream a RunTimeRow
        copy<Consumed>(cb.in, cb.out, RunTimeRow(args.cols));
#elif defined(RUN_TIME_MEAN)
        // RUN_TIME_MEAN [policy]: compute reduces a RunTimeRow of `in` with AVG or REDUCE_COL. Fix: use SUM
        reduce<AVG, REDUCE_ROW>(cb.in, cb.scaler, cb.out, RunTimeRow(args.cols));
#else
        // MAY_BE_EMPTY [unwritten]: compute reduces a RunTimeRow of `in` that may have no tiles, and so would push a
        // result that nothing wrote. Fix: let the range of the width start at 1
        reduce<SUM, REDUCE_ROW>(cb.in, cb.scaler, cb.out, RunTimeRow(args.cols));
#endif
        repeat(cb, args.tiles, [=](auto i) {
            when(cb, i % 2 == 0, [=] {
                wait(cb.in, 1);
                pop(cb.in, 1);
            });
        });
    }
};
}  // namespace user::halves

namespace user::tokens {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(word, count, in);
    SLUICE_ARGUMENTS(input, experts);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::scratch(2048), Buffer::counts(), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
        const auto word = scratch_address(cb.word);
        repeat(cb, args.experts, [=](auto expert) {
            // [give]
            transfer(cb, [=] { input.read(expert, word); });
            const auto tokens = give_count(cb.count, [=] { return *l1::pointer<std::uint32_t>(word); });
            repeat(cb, tokens.value(), [=](auto i) { read_pages(cb.in, 1, input, i); });
            // [/give]
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        [[maybe_unused]] const auto drop = [=] {
            wait(cb.in, 1);
            pop(cb.in, 1);
        };
#if defined(TAKEN_ONCE)
        // TAKEN_ONCE [undecidable]: compute gives or takes a count of `count` in a second place, or in other loops than
        // the other end. Fix: give in one place and take in one
        const auto tokens = take_count(cb.count);
        repeat(cb, args.experts, [=] { repeat(cb, tokens.value(), drop); });
#elif defined(TAKEN_FROM_TILES)
        // TAKEN_FROM_TILES [usage]: compute passes a count through `in`, which is not meant for counts. Fix: declare it
        // with Buffer::counts()
        take_count(cb.in);
#else
        repeat(cb, args.experts, [=] {
            // [take]
            const auto tokens = take_count(cb.count);
            repeat(cb, tokens.value(), drop);
            // [/take]
        });
#endif
    }
};
}  // namespace user::tokens

namespace user::shared_row {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(own, all, wide);
    SLUICE_ARGUMENTS(input, output, (Multicast)row);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1), Buffer::tiles(1), Buffer::tiles(1, DataType::float32)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        when(cb, args.row.sends(), [=] { read_pages(cb.own, 1, Tiles<p>(args.input), 0); });
#ifdef OTHER_FORMAT
        // [channel]
        // OTHER_FORMAT [channel]: reader receives pages into `wide` that have another size, format or layout (sent page
        // bytes 2048, page bytes 4096). Fix: declare the buffers at both ends alike
        multicast(args.row, cb.own, cb.wide, 1);
        // [/channel]
#else
        multicast(args.row, cb.own, cb.all, 1);
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
#ifdef SECOND_SENDER
        // SECOND_SENDER [two-owners]: writer is a second one of its core at the same end of a channel. Fix: declare a
        // channel for each
        send(args.row, cb.all, 1);
#else
        write_pages(cb.all, 1, Tiles<p>(args.output), 0);
#endif
    }
};
}  // namespace user::shared_row

namespace user::collected {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(part, all, sum);
    SLUICE_ARGUMENTS(input, output, (Gather)inward);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1), Buffer::tiles(2), Buffer::tiles(1)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.part, 1, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        // ONE_SLOT [imbalance]: compute waits for more pages of `all` than are ever pushed (pushed 1, needed 2, short
        // by 1, when inward.receives = 1). Fix: from a gather is its slots times its pages
        when(cb, args.inward.receives(), [=] { fold_slots<SUM>(cb.all, cb.sum, 2, 2); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
#if defined(ONE_SLOT)
        gather(args.inward, cb.part, cb.all, 1, 1);
#elif defined(ONLY_THE_RECEIVER)
        // ONLY_THE_RECEIVER [imbalance]: writer leaves pages in `part` that are never popped (pushed 1, popped 0, when
        // inward.receives = 0). Fix: Make that call on every core that has pages to send
        when(cb, args.inward.receives(), [=] { gather(args.inward, cb.part, cb.all, 1, 2); });
#else
        gather(args.inward, cb.part, cb.all, 1, 2);
#endif
        when(cb, args.inward.receives(), [=] { write_pages(cb.sum, 1, Tiles<p>(args.output), 0); });
    }
};
}  // namespace user::collected
