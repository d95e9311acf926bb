// Step 1: a reader, a writer, and the circular buffer between them.
#pragma once

#include <sluice/kernel.hpp>

namespace ladder {

SLUICE_USING_NAMES;

struct CopyKernels {
    // Fixed when the kernels compile.
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    SLUICE_BUFFERS(data);
    SLUICE_ARGUMENTS(input, output, first, count);  // given to each core at run time

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.data = Buffer::tiles(2, p.input.dtype);  // one being read while the other is written
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.count, [=](auto i) { read_pages(cb.data, 1, input, args.first + i); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.count, [=](auto i) { write_pages(cb.data, 1, output, args.first + i); });
    }
};

}  // namespace ladder
