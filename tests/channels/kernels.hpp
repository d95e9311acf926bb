// Kernels on channels that are right on any one core. Their arguments choose what they get wrong between cores.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace launches {

SLUICE_USING_NAMES;

struct NoParams {};

template <class Cb>
constexpr void make(Cb buffer, std::uint32_t pages = 1) {
    reserve(buffer, pages);
    push(buffer, pages);
}

template <class Cb>
constexpr void drop(Cb buffer, std::uint32_t pages = 1) {
    wait(buffer, pages);
    pop(buffer, pages);
}

/// The traffic of a matmul on a grid, in one kernel.
struct Grid {
    using Params = NoParams;
    SLUICE_BUFFERS(a, b);
    SLUICE_ARGUMENTS(rounds, column_first, ahead, (Multicast)row, (Multicast)column);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto along_row = [=] { multicast(args.row, cb.a, 1, [](auto /*address*/) {}); };
        const auto down_column = [=] { multicast(args.column, cb.b, 1, [](auto /*address*/) {}); };
        repeat(cb, args.ahead, [=] { make(cb.a); });
        repeat(cb, args.rounds, [=] {
            when(cb, args.column_first, down_column);
            along_row();
            when(cb, !args.column_first, down_column);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.ahead, [=] { drop(cb.a); });
        repeat(cb, args.rounds, [=] {
            drop(cb.a);
            drop(cb.b);
        });
    }
};

struct Ring {
    using Params = NoParams;
    SLUICE_BUFFERS(own, got);
    SLUICE_ARGUMENTS(rounds, sends_first, (Link)next);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(1), Buffer::tiles(1)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const auto in_turn = [=] {
            send(args.next, cb.own, 1);
            receive(args.next, cb.got, 1);
        };
        repeat(cb, args.rounds, [=] {
            make(cb.own);
            when(cb, args.sends_first, in_turn, [=] { shift(args.next, cb.own, cb.got, 1); });
            drop(cb.got);
        });
    }
};

/// The sender sends all its data and then a sign. The receiver's compute kernel waits for the sign first.
struct DataThenSign {
    using Params = NoParams;
    SLUICE_PROVED_AT_LAUNCH;
    SLUICE_BUFFERS(own, data, sign);
    SLUICE_ARGUMENTS(pages, pair, (Link)bulk, (Link)done);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(4), Buffer::tiles(1)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto give = [=](auto channel, std::uint32_t pages) {
            make(cb.own, pages);
            send(channel, cb.own, pages);
        };
        when(cb, args.bulk.sends(), [=] {
            repeat(cb, args.pages, [=] { give(args.bulk, 1); });
            when(
                cb, args.pair, [=] { give(args.done, 2); }, [=] { give(args.done, 1); });
        });
        when(cb, args.bulk.receives(), [=] { repeat(cb, args.pages, [=] { receive(args.bulk, cb.data, 1); }); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        when(cb, args.done.receives(), [=] { receive(args.done, cb.sign, 1); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        when(cb, args.done.receives(), [=] {
            drop(cb.sign);
            repeat(cb, args.pages, [=] { drop(cb.data); });
        });
    }
};

struct Sum {
    using Params = NoParams;
    SLUICE_BUFFERS(own, parts);
    SLUICE_ARGUMENTS((Gather)all);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(1), Buffer::tiles(3).constant()}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        make(cb.own);
        gather(args.all, cb.own, cb.parts, 1, 3);
    }
};

/// It has no channel, and is right only where the plan makes `all` the product of the other two.
struct Related {
    using Params = NoParams;
    SLUICE_PROVED_AT_LAUNCH;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(rows, cols, all);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.rows, [=] { repeat(cb, args.cols, [=] { make(cb.in); }); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.all, [=] { drop(cb.in); });
    }
};

struct CountOfData {
    using Params = NoParams;
    SLUICE_BUFFERS(count, got);
    SLUICE_ARGUMENTS((Link)next);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::counts().constant(), Buffer::tiles(1)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto count = give_count(cb.count, [] { return 3; });
        repeat(cb, count.value(), [=] {
            receive(args.next, cb.got, 1);
            drop(cb.got);
        });
    }
};

/// Its fault shows on one core, at compile time.
struct Unpopped {
    using Params = NoParams;
    SLUICE_BUFFERS(got);
    SLUICE_ARGUMENTS((Link)next);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(1)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        receive(args.next, cb.got, 1);
    }
};

}  // namespace launches
