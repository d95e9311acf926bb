// Buffers whose layout, format or size does not suit their use.
#pragma once

#include "common.hpp"

namespace user::row_major_input {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, tiled, out);
    SLUICE_ARGUMENTS(input, output);

    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb;
        cb.in = cb.out = Buffer::row_major(2);
#ifdef TOO_LARGE
        // [l1-budget]
        // TOO_LARGE [l1-budget]: the buffers do not fit L1, and `tiled` is the largest (bytes 2105344, limit 1499136).
        // Fix: stream through it in more steps
        cb.tiled = Buffer::tiles(1024);
        // [/l1-budget]
#else
        // [l1-budget-fix]
        cb.tiled = Buffer::tiles(2);
        // [/l1-budget-fix]
#endif
#if defined(TILES_FOR_STICKS)
        cb.in = Buffer::tiles(2);
#elif defined(STICK_PAGES)
        cb.in = Buffer::sticks(32, 128);
#elif defined(OTHER_DTYPE)
        cb.in = Buffer::row_major(2, DataType::float32);
#elif defined(DTYPE_BY_HAND)
        cb.tiled.dtype = DataType::float32;
#elif defined(BLOCK_FORMAT_ROWS)
        cb.in = Buffer::row_major(2, DataType::bfloat8_b);
#endif
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
#ifdef TILED_TENSOR
        // TILED_TENSOR [layout]: reader moves sticks between `in` and a tensor that holds tiles. Fix: read_pages
        read_sticks(cb.in, 2, Tiles<p>(args.input), 0);
#else
        // TILES_FOR_STICKS [layout]: reader works on row-major blocks here, and `in` holds tiles.
        // Fix: declare it with Buffer::row_major
        // STICK_PAGES [page-unit]: reader moves units of another size than the pages of `in`
        // (needed bytes 2048, page bytes 128). Fix: Buffer::row_major
        // OTHER_DTYPE [page-unit]: reader moves a tensor of another format than `in` has
        // (needed bytes 2048, page bytes 4096). Fix: give the buffer the tensor's dtype
        // BLOCK_FORMAT_ROWS [layout]: reader keeps rows in `in`, whose format shares exponents and so exists only in
        // tiles. Fix: declare the row-major buffer as bfloat16
        read_sticks(cb.in, 2, Sticks<p>(args.input), 0);
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#ifdef OTHER_WIDTH
        tilize(cb.in, 2, cb.tiled);
        // OTHER_WIDTH [page-unit]: compute packs rows into `out` that are not a whole number of blocks
        // (cols 2, width 3). Fix: give OutputRowMajor a width that divides
        square<Streaming, OutputRowMajor<3>>(cb.tiled, cb.out, TileShape::row(2));
#else
#ifdef NO_TILIZE
        // [layout]
        // NO_TILIZE [layout]: compute works on tiles here, and `in` is row-major. Fix: tilize or untilize in between
        square<Streaming, OutputRowMajor<2>>(cb.in, cb.out, TileShape::row(2));
        // [/layout]
#else
        // DTYPE_BY_HAND [page-unit]: compute moves units of another size than the pages of `tiled`
        // (needed bytes 4096, page bytes 2048). Fix: declare it with Buffer::tiles
        // [layout-fix]
        tilize(cb.in, 2, cb.tiled);
        square<Streaming, OutputRowMajor<2>>(cb.tiled, cb.out, TileShape::row(2));
        // [/layout-fix]
#endif
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
#ifdef NOT_SCRATCH
        // NOT_SCRATCH [push-without-reserve]: writer takes the address of `out` as scratch memory.
        // Fix: declare it with Buffer::scratch
        scratch_address(cb.out);
#endif
        write_sticks(cb.out, 2, Sticks<p>(args.output), 0);
    }
};
}  // namespace user::row_major_input

namespace user::exact_float32 {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(output);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(1, DataType::float32).exact(), Buffer::tiles(1)};
    }

#ifndef EXACT_IN_NARROW_DEST
    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }
#endif

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args /*args*/) {
        produce(cb.in, 1, [](auto address) { l1::start_zeroing(address, 4096); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#ifdef EXACT_IN_MATRIX_UNIT
        // EXACT_IN_MATRIX_UNIT [layout]: compute reads `in` with the matrix unit, but .exact() sends it past the source
        // registers. Fix: drop .exact()
        square(cb.in, cb.out, TileShape::single());
#else
        // EXACT_IN_NARROW_DEST [layout]: compute takes `in`, which is .exact() or holds integers, through a 16-bit
        // DEST. Fix: set fp32_dest
        copy(cb.in, cb.out, TileShape::single(), [](auto tile) { tile.square(); });
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.out, 1, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::exact_float32

namespace user::exact_helpers {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, mean, out);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(6), Buffer::tiles(2, DataType::float32), Buffer::tiles(6)};
    }

#ifndef EXACT_HELPER_IN_NARROW_DEST
    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }
#endif

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 6, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        constexpr TileShape shape = TileShape::grid(2, 3);
        wait(cb.in, 6);
        // EXACT_HELPER_IN_NARROW_DEST [layout]: compute loads `in` for float32 arithmetic, and DEST is 16 bits wide.
        // Fix: set fp32_dest
        exact::reduce_rows<SUM>(cb.mean, shape, [=](auto dest) { dest.load(0, cb.in); });
        wait(cb.mean, 2);
#ifdef EXACT_BODY_BY_REFERENCE
        std::uint32_t chunk = 0;
        // EXACT_BODY_BY_REFERENCE [undecidable]: compute has a body that captures by reference, so its passes could
        // differ. Fix: capture plain values
        exact::map(cb.out, shape, [&](auto dest) { dest.load(0, cb.in, chunk++ == 0 ? COL : NONE); });
#elif defined(EXACT_BROADCAST_PAST_THE_WAIT)
        // EXACT_BROADCAST_PAST_THE_WAIT [use-without-wait]: compute reads or pops pages of `mean` that it has not
        // waited for (pages 3, waited 2). Fix: wait for all of them first
        exact::map(cb.out, shape, [=](auto dest) { dest.load(0, cb.in).sub(dest.operand(1, cb.mean, ROW)); });
#else
        exact::map(cb.out, shape, [=](auto dest) { dest.load(0, cb.in).sub(dest.operand(1, cb.mean, COL)); });
#endif
        pop(cb.in, 6), pop(cb.mean, 2);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_pages(cb.out, 6, Tiles<p>(args.output), 0);
    }
};
}  // namespace user::exact_helpers

namespace user::integer_tiles {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(none);
    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }
    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb{Buffer::tiles(1, DataType::uint32), Buffer::tiles(1, DataType::int32).constant()};
#if defined(INTEGERS_TO_FLOATS)
        cb.out = Buffer::tiles(1).constant();
#elif defined(NARROW_INTEGERS)
        cb.in = Buffer::tiles(1, DataType::uint16);
#endif
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args /*args*/) {
        produce(cb.in, 1, [](auto address) { l1::start_zeroing(address, 2048); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
#if defined(INTEGER_PRODUCT)
        // INTEGER_PRODUCT [layout]: compute reads `in` with the matrix unit, which takes no integers.
        // Fix: give the buffer a float format
        square(cb.in, cb.out, TileShape::single());
#elif defined(INTEGER_POST_OP)
        // INTEGER_POST_OP [layout]: compute applies a function of floats to tiles of integers. Fix: work on a float
        copy(cb.in, cb.out, TileShape::single(), [](auto tile) { tile.add(1.0F); });
#else
        // INTEGERS_TO_FLOATS [layout]: compute packs floats into `out` as integers, or integers as floats, and the
        // packer converts neither. Fix: give the output a format of the same kind
        // NARROW_INTEGERS [layout]: compute computes with `in`, which holds uint16. Fix: move uint16 in a reader
        copy(cb.in, cb.out, TileShape::single());
#endif
    }
};
}  // namespace user::integer_tiles
