// The rules of one buffer: its capacity, its end, and the order of the four verbs.
#pragma once

#include "common.hpp"

// Legal as it stands: a reserve larger than its push.
namespace user::reserve_ahead {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input);

    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb;
#ifndef NO_PAGES
        cb.in = Buffer::tiles(2);
#endif
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args /*args*/) {
#if defined(RESERVE_THREE)
        // [over-capacity]
        // RESERVE_THREE [over-capacity]: reader asks for more pages at once than `in` has (pages 3, capacity 2).
        // Fix: make the buffer larger
        reserve(cb.in, 3);
        // [/over-capacity]
#elif !defined(NO_RESERVE)
        // NO_PAGES [over-capacity]: reader uses `in`, which has no pages. Fix: give it a size in buffers()
        // [over-capacity-fix]
        // [push-without-reserve-fix]
        reserve(cb.in, 2);
        // [/push-without-reserve-fix]
        // [/over-capacity-fix]
#endif
        // [push-without-reserve]
        // NO_RESERVE [push-without-reserve]: reader writes or pushes pages of `in` that it has not reserved
        // (pages 1, reserved 0). Fix: reserve them first
        // [push-without-reserve-fix]
        push(cb.in, 1);
        // [/push-without-reserve-fix]
        // [/push-without-reserve]
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#ifndef NO_WAIT
        wait(cb.in, 1);
#endif
        // NO_WAIT [use-without-wait]: compute reads or pops pages of `in` that it has not waited for
        // (pages 1, waited 0). Fix: wait for all of them first
        pop(cb.in, 1);
    }
};
}  // namespace user::reserve_ahead

namespace user::steps_of_three {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input, output, steps);

    static constexpr Buffers buffers(const Params& /*p*/) {
#ifdef STEPS_OF_THREE
        // [ring-end]
        return {Buffer::tiles(4)};
        // [/ring-end]
#else
        // [ring-end-fix]
        return {Buffer::tiles(6)};
        // [/ring-end-fix]
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);

        // [ring-end]
        // STEPS_OF_THREE [ring-end]: reader runs past the end of `in`, and only a step that lands on the end wraps
        // (pages 3, from page 3, capacity 4, when steps = 2). Fix: make the capacity a multiple
        repeat(cb, args.steps, [=](auto step) { read_pages(cb.in, 3, input, step * 3); });
        // [/ring-end]
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.steps, [=](auto step) { write_pages(cb.in, 3, Tiles<p>(args.output), step * 3); });
    }
};
}  // namespace user::steps_of_three

namespace user::one_then_block {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input, output);

    static constexpr Buffers buffers(const Params& /*p*/) {
#ifdef BLOCK_AFTER_ONE
        return {Buffer::tiles(8)};
#else
        return {Buffer::tiles(9)};
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
        // BLOCK_AFTER_ONE [ring-end]: reader runs past the end of `in`, and only a step that lands on the end wraps
        // (pages 8, from page 1, capacity 8). Fix: make the capacity a multiple of what one round pushes
        read_pages(cb.in, 8, Tiles<p>(args.input), 1);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.in, 1, Tiles<p>(args.output), 0);
        write_pages(cb.in, 8, Tiles<p>(args.output), 1);
    }
};
}  // namespace user::one_then_block

// Legal: steps that do not divide the capacity, and land on its end.
namespace user::five_and_seven {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(input, output, rounds);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(12)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.rounds, [=](auto round) {
            read_pages(cb.in, 5, Tiles<p>(args.input), round * 12);
            read_pages(cb.in, 7, Tiles<p>(args.input), round * 12 + 5);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.rounds, [=](auto round) {
            write_pages(cb.in, 7, Tiles<p>(args.output), round * 12);
            write_pages(cb.in, 5, Tiles<p>(args.output), round * 12 + 7);
        });
    }
};
}  // namespace user::five_and_seven

// Legal as it stands: waits of 8, 16, 24 and 32.
namespace user::cumulative_waits {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(32), Buffer::tiles(1)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, 4, [=](auto part) { read_pages(cb.in, 8, Tiles<p>(args.input), part * 8); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#ifdef WAITS_DO_NOT_ADD
        // [use-without-wait]
        repeat(cb, 4, [=] { wait(cb.in, 8); });
        // [/use-without-wait]
#else
        // [use-without-wait-fix]
        for (std::uint32_t part = 1; part <= 4; ++part) {
            wait(cb.in, 8 * part);
        }
        // [/use-without-wait-fix]
#endif
        // [use-without-wait]
        // WAITS_DO_NOT_ADD [use-without-wait]: compute reads or pops pages of `in` that it has not waited for
        // (pages 32, waited 8). Fix: the last must name the total
        in_dest(cb.out, 1, [=](auto dest) { dest.load(0, cb.in, 31); });
        // [/use-without-wait]
        pop(cb.in, 32);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.out, 1, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::cumulative_waits
