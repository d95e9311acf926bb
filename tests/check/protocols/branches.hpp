// Passes that differ, and buffers that are used only sometimes.
#pragma once

#include "common.hpp"

#include <cstdint>

namespace protocols {

/// An argument says whether there is a bias. The slip reads it in the other case.
struct OptionalBias {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, bias, out);
    SLUICE_ARGUMENTS(input, output, n, has_bias);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(2), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            read<p>(cb.in, args);
            when(cb, p.is_faulty() ? !args.has_bias : args.has_bias != 0, [=] { read<p>(cb.bias, args); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            when(
                cb, args.has_bias, [=] { add(cb.in, cb.bias, cb.out, one); }, [=] { copy(cb.in, cb.out, one); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=] { write<p>(cb.out, args); });
    }
};

/// A flag is the count of a loop, and the bias stays. The slip uses it in any case.
struct BiasReadOnce {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, bias, x, out);
    SLUICE_ARGUMENTS(input, output, n, has_bias);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(1).constant(), Buffer::tiles(2), Buffer::tiles(2)};
    }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.has_bias = p.range({0, 1});
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.has_bias, [=] { read<p>(cb.bias, args); });
        repeat(cb, args.n, [=] { read<p>(cb.in, args); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            copy(cb.in, cb.x, one);
            repeat(cb, choose(p.is_faulty(), 1, args.has_bias),
                   [=] { add<NONE, Streaming, Persistent>(cb.x, cb.bias, cb.x, one); });
            copy(cb.x, cb.out, one);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=] { write<p>(cb.out, args); });
    }
};

/// The first and the last block of a matmul, told by the index. The slip never comes to the last.
struct MatmulByBranches {
    using Params = protocols::Params;
    SLUICE_BUFFERS(a, b, part, out);
    SLUICE_ARGUMENTS(input, output, n, k);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(8), Buffer::tiles(8), Buffer::tiles(4, DataType::float32), Buffer::tiles(8)};
    }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.k = p.range(ValueRange::at_least(2));
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            repeat(cb, args.k, [=] {
                read<p>(cb.a, args, 4);
                read<p>(cb.b, args, 4);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            repeat(cb, args.k, [=](auto k) {
                const auto later = [=] {
                    when(
                        cb, k + (p.is_faulty() ? 0 : 1) < args.k,
                        [=] {
                            matmul(cb.a, cb.b, cb.part, {2, 2, 2}, accumulate(cb.part));
                        },
                        [=] {
                            matmul(cb.a, cb.b, cb.out, {2, 2, 2}, accumulate(cb.part));
                        });
                };
                when(
                    cb, k == 0,
                    [=] {
                        matmul(cb.a, cb.b, cb.part, {2, 2, 2});
                    },
                    later);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=] { write<p>(cb.out, args, 4); });
    }
};

/// The same with both outside the loop. The slip takes off only one.
struct MatmulPeeled {
    using Params = protocols::Params;
    SLUICE_BUFFERS(a, b, part, out);
    SLUICE_ARGUMENTS(input, output, n, k);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(8), Buffer::tiles(8), Buffer::tiles(4, DataType::float32), Buffer::tiles(8)};
    }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.k = p.range(ValueRange::at_least(2));
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            repeat(cb, args.k, [=] {
                read<p>(cb.a, args, 4);
                read<p>(cb.b, args, 4);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            matmul(cb.a, cb.b, cb.part, {2, 2, 2});
            repeat(cb, args.k - (p.is_faulty() ? 1 : 2), [=] {
                matmul(cb.a, cb.b, cb.part, {2, 2, 2}, accumulate(cb.part));
            });
            matmul(cb.a, cb.b, cb.out, {2, 2, 2}, accumulate(cb.part));
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=] { write<p>(cb.out, args, 4); });
    }
};

/// The reader makes its two further passes last. The slip makes one.
struct MatmulPeeledAtOneEnd {
    using Params = protocols::Params;
    SLUICE_BUFFERS(a, b, part, out);
    SLUICE_ARGUMENTS(input, output, n, middle);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(8), Buffer::tiles(8), Buffer::tiles(4, DataType::float32), Buffer::tiles(8)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            repeat(cb, args.middle, [=] {
                read<p>(cb.a, args, 4);
                read<p>(cb.b, args, 4);
            });
            repeat(cb, p.is_faulty() ? 1 : 2, [=] {
                read<p>(cb.a, args, 4);
                read<p>(cb.b, args, 4);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=] {
            matmul(cb.a, cb.b, cb.part, {2, 2, 2});
            repeat(cb, args.middle, [=] { matmul(cb.a, cb.b, cb.part, {2, 2, 2}, accumulate(cb.part)); });
            matmul(cb.a, cb.b, cb.out, {2, 2, 2}, accumulate(cb.part));
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=] { write<p>(cb.out, args, 4); });
    }
};

/// A running sum goes back and forth between two buffers. The slip always ends with the first.
struct PingPong {
    using Params = protocols::Params;
    SLUICE_BUFFERS(in, ping, pong, out);
    SLUICE_ARGUMENTS(input, output, n);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(2), Buffer::tiles(2), Buffer::tiles(2)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read<p>(cb.in, args);
        repeat(cb, args.n, [=] { read<p>(cb.in, args); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        copy(cb.in, cb.ping, one);
        ping_pong(
            cb, args.n, cb.ping, cb.pong, [=](auto from, auto to) { add(cb.in, from, to, one); },
            [=](auto sum) { p.is_faulty() ? copy(cb.ping, cb.out, one) : copy(sum, cb.out, one); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write<p>(cb.out, args);
    }
};

/// The reader brings the even tiles and the writer the odd. The slip lets the writer write before it reads.
struct SplitReader {
    using Params = protocols::Params;
    SLUICE_BUFFERS(even, odd, out);
    SLUICE_ARGUMENTS(input, output, n);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(2), Buffer::tiles(2), Buffer::tiles(2)};
    }

    static constexpr Arguments<ValueRange> ranges(const Params& p) {
        Arguments<ValueRange> range;
        range.n = p.range(ValueRange::at_most(1U << 31U));
        return range;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, (args.n + 1) / 2, [=] { read<p>(cb.even, args); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.n, [=](auto i) {
            when(
                cb, i % 2 == 0, [=] { copy(cb.even, cb.out, one); }, [=] { copy(cb.odd, cb.out, one); });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.n, [=](auto i) {
            when(cb, p.is_faulty(), [=] { write<p>(cb.out, args); });
            when(cb, i % 2, [=] { read<p>(cb.odd, args); });
            when(cb, !p.is_faulty(), [=] { write<p>(cb.out, args); });
        });
    }
};

}  // namespace protocols
