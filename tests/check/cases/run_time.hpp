// Kernels that would fool a careless proof, and others that the checker cannot follow.
#pragma once

#include "common.hpp"

// Each faulty body pops on its first 100 passes only, so one pass looks right.
namespace user::counter {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input, tiles);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.tiles, [=](auto tile) { read_pages(cb.in, 1, Tiles<p>(args.input), tile); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        [[maybe_unused]] const auto take = [=](bool pops) {
            wait(cb.in, 1);
            pop(cb.in, pops ? 1 : 0);
        };
        [[maybe_unused]] std::uint32_t passes = 0;
#if defined(COUNTER_BY_REFERENCE)
        // COUNTER_BY_REFERENCE [undecidable]: compute has a body that captures by reference, so its passes could
        // differ. Fix: capture plain values, with [=]
        repeat(cb, args.tiles, [&] { take(passes++ < 100); });
#elif defined(COUNTER_IN_THE_BODY)
        // COUNTER_IN_THE_BODY [undecidable]: compute has a body that is mutable, or takes more than an index, so its
        // passes could differ. Fix: drop `mutable`
        repeat(cb, args.tiles, [=]() mutable { take(passes++ < 100); });
#elif defined(COUNTER_BY_POINTER)
        // COUNTER_BY_POINTER [undecidable]: this body captures a pointer or a reference, so its passes could differ.
        // Fix: capture plain values
        repeat(cb, args.tiles, [=, counter = &passes] { take((*counter)++ < 100); });
#elif defined(COUNTER_AS_INDEX)
        repeat(cb, args.tiles, [=](auto pass) {
            wait(cb.in, 1);
            // COUNTER_AS_INDEX [undecidable]: at or just before this call, compute needs a run-time value for a branch,
            // a loop or a plain integer. Fix: loop with repeat()
            pop(cb.in, pass < 100 ? 1 : 0);
        });
#else
        repeat(cb, args.tiles, [=] { take(true); });
#endif
    }
};
}  // namespace user::counter

namespace user::first_core {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, bias);
    SLUICE_ARGUMENTS(input, start_row, rows);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(1).constant()}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
#ifdef PUSH_UNDER_IF
        // [undecidable]
        if (args.start_row == 0) {
            // PUSH_UNDER_IF [undecidable]: at or just before this call, reader needs the run-time argument `start_row`
            // for a branch, a loop or a plain integer. Fix: put ordinary code inside produce() or consume()
            read_pages(cb.bias, 1, input, 0);
        }
        // [/undecidable]
#else
        // [undecidable-fix]
        produce(cb.bias, 1, [=](auto address) {
            if (args.start_row == 0) {
                input.read(0, address);
            } else {
                l1::start_zeroing(address, 2048);
            }
        });
        // [/undecidable-fix]
#endif
#if defined(FOR_LOOP)
        for (std::uint32_t row = 0; row < args.rows; ++row) {
            // FOR_LOOP [undecidable]: at or just before this call, reader needs the run-time argument `rows` for a
            // branch, a loop or a plain integer. Fix: loop with repeat()
            read_pages(cb.in, 1, input, args.start_row + row);
        }
#elif defined(DERIVED_COUNT)
        // DERIVED_COUNT [undecidable]: reader uses a buffer under a count or a condition that may be negative, exceed
        // 32 bits, divide by zero or shift too far, or whose expression is too long. Fix: give a divisor a range from 1
        repeat(cb, args.rows / args.start_row, [=](auto row) { read_pages(cb.in, 1, input, row); });
#elif defined(HIDDEN_PUSH)
        // HIDDEN_PUSH [undecidable]: reader has a post-op or a body of ordinary code that captures a buffer, a
        // reference or a pointer. Fix: use `cb` only outside that body
        repeat(cb, args.rows, [=] { produce(cb.in, 1, [=](auto /*address*/) { push(cb.in, 1); }); });
#else
        repeat(cb, args.rows, [=](auto row) { read_pages(cb.in, 1, input, args.start_row + row); });
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        wait(cb.bias, 1);
        repeat(cb, args.rows, [=] {
            wait(cb.in, 1);
            pop(cb.in, 1);
        });
    }
};
}  // namespace user::first_core

namespace user::table {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(table, out);
    SLUICE_ARGUMENTS(input, output, entry);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(4).constant(), Buffer::tiles(1)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.table, 4, Tiles<p>(args.input), 0);
#ifdef UNROLLED
        for (std::uint32_t i = 0; i < 3000; ++i) {
            // UNROLLED [undecidable]: the kernels have over 2048 steps, 16 nested loops and branches, or counts too
            // intricate to write down. Fix: write long `for` loops as repeat(cb, count, body)
            read_barrier(cb.table);
        }
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        wait(cb.table, 4);
#ifdef POP_IN_POST_OP
        // POP_IN_POST_OP [undecidable]: compute has a post-op or a body of ordinary code that captures a buffer, a
        // reference or a pointer. Fix: use `cb` only outside that body
        copy<Preloaded>(cb.table, cb.out, TileShape::row(4), [=](auto /*tile*/) { pop(cb.table, 1); });
#endif
#ifdef UNBOUNDED_INDEX
        // UNBOUNDED_INDEX [undecidable]: compute indexes `table` with a run-time value that has no bound, or may be
        // negative. Fix: bound it with % or smaller()
        in_dest(cb.out, 1, [=](auto dest) { dest.load(0, cb.table, args.entry); });
#elif defined(SIGNED_INDEX)
        // SIGNED_INDEX [undecidable]: compute indexes `table` with a run-time value that has no bound, or may be
        // negative. Fix: on unsigned numbers
        in_dest(cb.out, 1, [=](auto dest) { dest.load(0, cb.table, (args.entry - std::int64_t{1}) % 4); });
#else
        in_dest(cb.out, 1, [=](auto dest) { dest.load(0, cb.table, ((args.entry - 1) + std::int64_t{1}) % 4); });
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
#ifdef RAW_CALL
        // RAW_CALL [undecidable]: is not declared `constexpr`, or outside its loops it makes a raw call.
        // Fix: use the helpers
        noc_async_write_barrier();
#endif
        write_pages(cb.out, 1, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::table

namespace user::own_shard {
inline constexpr TensorMap shards = [] {
    TensorMap map = TensorMap::in_dram(Layout::tile, 32);
    map.home = TensorMap::Home::shards;
    map.rows = map.shard_rows = map.shard_columns = map.shards = 1;
    return map;
}();

struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input, other);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2).constant()}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const std::uint32_t here = TensorAccessor<shards>(args.input).local_address(0);
#if defined(BRANCH_ON_ADDRESS)
        if (here != 0) {
#elif defined(TWO_ADDRESSES)
        if (here != TensorAccessor<shards>(args.other).local_address(0)) {
#else
        {
#endif
            // BRANCH_ON_ADDRESS [undecidable]: at or just before this call, what reader does depends on a tensor's
            // address. Fix: use local_address() only inside produce()
            // TWO_ADDRESSES [undecidable]: at or just before this call, what reader does depends on a tensor's
            // address. Fix: tell an absent tensor by a field of Params
            produce(cb.in, 1, [=](auto address) { l1::start_copy(here, address, 2048); });
        }
    }
};
}  // namespace user::own_shard

// With the proof off, a loop may do as it likes.
namespace user::opted_out {
struct Kernels {
    using Params = Tensors;
    // [unproved]
    SLUICE_UNPROVED("the number of pages is worked out from the data");
    // [/unproved]
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input, tiles);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        for (std::uint32_t tile = 0; tile < args.tiles % 3; ++tile) {
            read_pages(cb.in, 1, Tiles<p>(args.input), tile);
        }
    }
};
}  // namespace user::opted_out
