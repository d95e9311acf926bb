// The kernels that go from tiles to tiles.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice::ops::layout {

SLUICE_USING_NAMES;

struct CopyKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
        std::uint32_t batch;  ///< Tiles for each barrier.
    };

    SLUICE_BUFFERS(tiles);
    SLUICE_ARGUMENTS(input, output, width, first, batches, rest_first, rest);

    static constexpr Buffers buffers(const Params& p) { return {Buffer::tiles(2 * p.batch, p.input.dtype)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input, args.width);
        repeat(cb, args.batches, [=](auto i) { read_pages(cb.tiles, p.batch, input, args.first + i * p.batch); });
        repeat(cb, args.rest, [=](auto i) { read_pages(cb.tiles, 1, input, args.rest_first + i); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output, args.width);
        repeat(cb, args.batches, [=](auto i) { write_pages(cb.tiles, p.batch, output, args.first + i * p.batch); });
        repeat(cb, args.rest, [=](auto i) { write_pages(cb.tiles, 1, output, args.rest_first + i); });
    }
};

/// The unpacker and the packer change the format.
struct ConvertKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, width, first, tiles);

    static constexpr Buffers buffers(const Params& p) {
        return {Buffer::tiles(2, p.input.dtype), Buffer::tiles(2, p.output.dtype)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input, args.width);
        repeat(cb, args.tiles, [=](auto i) { read_pages(cb.in, 1, input, args.first + i); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.tiles, [=] { copy(cb.in, cb.out, TileShape::row(1)); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output, args.width);
        repeat(cb, args.tiles, [=](auto i) { write_pages(cb.out, 1, output, args.first + i); });
    }
};

}  // namespace sluice::ops::layout
