// Ordinary slips, whose first error must be at their line and name their cause.
#pragma once

#include "common.hpp"

#ifdef STD_MIN
#include <algorithm>
#endif

namespace user::calls {
struct Kernels {
    using Params = Tensors;
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output, tiles, scale);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        [[maybe_unused]] const Tiles<p> input(args.input);
#if defined(ACCESSOR_OUTSIDE)
        // ACCESSOR_OUTSIDE [undecidable]: reader calls a TensorAccessor's own read or write outside produce(),
        // consume() and transfer(). Fix: move the call into the body of one of those
        repeat(cb, args.tiles, [=](auto i) { reserve(cb.in, 1), input.read(i, 0), push(cb.in, 1); });
#elif defined(ADDRESS_FOR_ACCESSOR)
        // ADDRESS_FOR_ACCESSOR [usage]: the third argument of read_pages is a TensorAccessor, and not a tensor's
        // address. Fix: make one
        repeat(cb, args.tiles, [=](auto i) { read_pages(cb.in, 1, args.input, i); });
#elif defined(TENSOR_FIRST)
        // TENSOR_FIRST [usage]: the tensor and the buffer have changed places. Fix: read_sticks takes the buffer first
        repeat(cb, args.tiles, [=](auto i) { read_sticks(input, 1, cb.in, i); });
#elif defined(COUNT_FOR_PAGE)
        // COUNT_FOR_PAGE [usage]: the second argument of read_pages is how many pages to move, which must be a
        // constant, and this is a run-time value. Fix: put the count before the tensor
        repeat(cb, args.tiles, [=](auto i) { read_pages(cb.in, i, input, 1); });
#elif defined(STD_MIN)
        repeat(cb, args.tiles, [=](auto i) { read_pages(cb.in, 1, input, std::min(i, 3U)); });
#elif defined(TYPED_INDEX)
        // TYPED_INDEX [undecidable]: reader has a body of repeat whose index is a plain integer, and the checker's
        // index is no number. Fix: write the parameter as `auto i`
        repeat(cb, args.tiles, [=](std::uint32_t i) { read_pages(cb.in, 1, input, i); });
#elif defined(FILL_WITHOUT_ADDRESS)
        // FILL_WITHOUT_ADDRESS [usage]: reader has a post-op or a body that takes no parameter. Fix: write it as
        repeat(cb, args.tiles, [=] { produce(cb.in, 1, [] {}); });
#elif defined(COPY_IN_READER)
        // COPY_IN_READER [usage]: reader calls a helper that only the compute kernel can. Fix: move the call
        copy(cb.in, cb.out, TileShape::single());
#else
        repeat(cb, args.tiles, [=](auto i) { read_pages(cb.in, 1, input, i); });
#endif
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
#if defined(REPEAT_ON_BUFFER)
        // REPEAT_ON_BUFFER [usage]: repeat takes all the handles, and not one buffer's. Fix: write repeat(cb, count
        repeat(cb.in, args.tiles, [] {});
#elif defined(DIVISOR_IS_ZERO)
        // DIVISOR_IS_ZERO [undecidable]: the checker cannot run this body of compute, which divides by zero, makes a
        // raw call or uses a global; the next errors say which. Fix: check each divisor
        repeat(cb, args.tiles, [=] { copy(cb.in, cb.out, TileShape::row(integers::ceil_div(4U, p.tiles.shards))); });
#endif
        repeat(cb, args.tiles, [=] {
            [[maybe_unused]] constexpr TileShape one = TileShape::single();
#if defined(OUTPUT_FIRST)
            // OUTPUT_FIRST [two-owners]: compute uses the wrong end of `out`, as if an input and an output had changed
            // places. Fix: give a helper its inputs first
            copy(cb.out, cb.in, one);
#elif defined(POP_BEFORE_WAIT)
            // [usage]
            // POP_BEFORE_WAIT [usage]: compute gives `in` a policy that is not a wait and then a pop.
            // Fix: write InputPolicy<Wait..., Pop...> in that order
            copy<InputPolicy<PopAtEnd, WaitUpfront>>(cb.in, cb.out, one);
            // [/usage]
#elif defined(INPUT_POLICY_FOR_OUTPUT)
            // INPUT_POLICY_FOR_OUTPUT [usage]: compute gives `out`, which is an output, a policy that is not for
            // outputs. Fix: give each input's policy first
            copy<Streaming, Streaming>(cb.in, cb.out, one);
#elif defined(POST_OP_WITHOUT_TILE)
            // POST_OP_WITHOUT_TILE [usage]: compute has a post-op or a body that takes no parameter. Fix: write it as
            copy(cb.in, cb.out, one, [] {});
#elif defined(INTEGER_SCALE)
            // INTEGER_SCALE [usage]: this run-time argument is an integer, and a vector function takes a float.
            // Fix: declare it as `(Number) name`
            copy(cb.in, cb.out, one, [=](auto x) { x.mul(args.scale); });
#elif defined(READ_IN_COMPUTE)
            // READ_IN_COMPUTE [usage]: compute calls a helper that only a reader or a writer can. Fix: move the call
            read_barrier(cb.in);
#else
            copy(cb.in, cb.out, one);
#endif
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.tiles, [=](auto i) { write_pages(cb.out, 1, Tiles<p>(args.output), i); });
    }
};
}  // namespace user::calls

namespace user::declarations {
struct Kernels {
    using Params = Tensors;
    // CONFIG_AS_TEMPLATE [usage]: compute_config cannot be called with the parameters, and so would be ignored.
    // Fix: with no template
    // NO_ARGUMENTS [usage]: compute cannot be called as a kernel, and so would never run. Fix: make it public, as
    // NOT_CONSTEXPR [undecidable]: compute is not declared `constexpr`, or outside its loops it makes a raw call, uses
    // a global or divides by zero; the next errors have the line. Fix: declare it `static constexpr`
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(input, output);
    static constexpr Buffers buffers(const Params& /*p*/) { return {Buffer::tiles(2), Buffer::tiles(2)}; }

#ifdef CONFIG_AS_TEMPLATE
    template <const Params& p>
    static constexpr ComputeConfig compute_config() {
        return {/*fp32_dest=*/true};
    }
#endif

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 1, Tiles<p>(args.input), 0);
    }

    template <const Params& p, class Cb, class Args>
#if defined(NOT_STATIC)
    constexpr void compute(Cb cb, Args /*args*/) {
#elif defined(NOT_CONSTEXPR)
    static void compute(Cb cb, Args /*args*/) {
#elif defined(NO_ARGUMENTS)
    static constexpr void compute(Cb cb) {
#else
    static constexpr void compute(Cb cb, Args /*args*/) {
#endif
        // NOT_STATIC [usage]: compute is not declared `static`, and so would never run. Fix: declare it `static
        // MISSPELT_WRITER [imbalance]: compute pushes pages of `out` that nothing pops, and the op has no kernel called
        // `writer`. Fix: correct the spelling
        copy(cb.in, cb.out, TileShape::single());
    }

    template <const Params& p, class Cb, class Args>
#ifdef MISSPELT_WRITER
    static constexpr void write(Cb cb, Args args){
#else
    static constexpr void writer(Cb cb, Args args) {
#endif
        write_pages(cb.out, 1, Tiles<p>(args.output), 0);
}
};  // namespace user::declarations
}  // namespace user::declarations
