// A pipeline of single transfers. As it stands it has the legal order write, flush, pop.
#pragma once

#include "common.hpp"

namespace user::barriers {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, next);
    SLUICE_ARGUMENTS(input, output, tiles);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(1)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const Tiles<p> input(args.input);
        repeat(cb, args.tiles, [=](auto tile) {
            // [missing-barrier]
            // [missing-barrier-fix]
            reserve(cb.in, 1);
            start_read(cb.in, 0, input, tile);
            // [/missing-barrier-fix]
            // [/missing-barrier]
#ifndef NO_READ_BARRIER
            // [missing-barrier-fix]
            read_barrier(cb.in);
            // [/missing-barrier-fix]
#endif
            // [missing-barrier]
            // NO_READ_BARRIER [missing-barrier]: reader pushes pages of `in` while a read into them is in flight
            // (when tiles = 1). Fix: call read_barrier before the push
            // [missing-barrier-fix]
            push(cb.in, 1);
            // [/missing-barrier-fix]
            // [/missing-barrier]
        });
        reserve(cb.next, 1);
        // READ_AT_EXIT [missing-barrier]: reader ends while its read into `next` is in flight (when tiles = 1).
        // Fix: call read_barrier before it ends
        start_read(cb.next, 0, input, args.tiles);
#ifndef READ_AT_EXIT
        read_barrier(cb.next);
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const Tiles<p> output(args.output);
        repeat(cb, args.tiles, [=](auto tile) {
            wait(cb.in, 1);
            start_write(cb.in, 0, output, tile);
#ifndef NO_FLUSH
            write_flush(cb.in);
#endif
            // NO_FLUSH [missing-barrier]: writer pops pages of `in` while a write from them is in flight
            // (when tiles = 1). Fix: call write_flush or write_barrier before the pop
            pop(cb.in, 1);
        });
    }
};
}  // namespace user::barriers
