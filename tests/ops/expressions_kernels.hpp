// A user's vector function, each member of DestTile, typed arguments, and the transposes.
#pragma once

#include <sluice/kernel.hpp>

#if SLUICE_COMPUTE_KERNEL && __has_include("api/compute/eltwise_unary/relu.h")
#include "api/compute/eltwise_unary/relu.h"
#elif SLUICE_COMPUTE_KERNEL
#include "compute_kernel_api/eltwise_unary/relu.h"
#endif

namespace expressions {

SLUICE_USING_NAMES;

// [function]
struct CappedRelu {
    SLUICE_FUNCTION(1, 1);  // one tile and one number

    static void init() { SLUICE_ON_COMPUTE(relu_max_tile_init()); }
    static void call([[maybe_unused]] std::uint32_t slot, [[maybe_unused]] std::uint32_t cap) {
        SLUICE_ON_COMPUTE(relu_max_tile(slot, cap));
    }
};
// [/function]

struct MemberKernels {
    struct Params {
        TensorMap input, output;
        std::uint32_t first, count;
        bool fp32_dest;
    };

    // [arguments]
    struct Bounds {
        SLUICE_ARGUMENTS((Number)low, (Number)high);
    };
    struct Span {
        SLUICE_ARGUMENTS(first, count);
    };
    SLUICE_ARGUMENTS((std::uint32_t[2])tensors, (Bounds)bounds, (Span[1])pages);
    // [/arguments]
    SLUICE_BUFFERS(in, out);

    static constexpr ComputeConfig compute_config(const Params& p) { return {p.fp32_dest}; }
    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::tiles(3), Buffer::tiles(1, DataType::float32)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.in, 3, TensorAccessor<p, &Params::input>(args.tensors[0]), args.pages[0].first);
    }

    template <std::uint32_t Which, std::uint32_t End, class Cb>
    static constexpr void each([[maybe_unused]] Cb cb, [[maybe_unused]] Number low, [[maybe_unused]] Number high) {
        if constexpr (Which != End) {
            in_dest(cb.out, 1, [=](auto dest) {
                const auto x = dest.load(0, cb.in, 0);
                [[maybe_unused]] const auto y = dest.load(1, cb.in, 1);
                // clang-format off
                if constexpr (Which == 0) { x.exp(); }
                if constexpr (Which == 1) { x.gelu(); }
                if constexpr (Which == 2) { x.silu(); }
                if constexpr (Which == 3) { x.sigmoid(); }
                if constexpr (Which == 4) { x.tanh(); }
                if constexpr (Which == 5) { x.erf(); }
                if constexpr (Which == 6) { x.relu(); }
                if constexpr (Which == 7) { x.neg(); }
                if constexpr (Which == 8) { x.div(4.0F); }
                if constexpr (Which == 9) { x.min(high); }
                if constexpr (Which == 10) { x.clamp(low, high); }
                if constexpr (Which == 11) { x.lt(high); }
                if constexpr (Which == 12) { x.le(high); }
                if constexpr (Which == 13) { x.gt(high); }
                if constexpr (Which == 14) { x.ge(high); }
                if constexpr (Which == 15) { x.eq(high); }
                if constexpr (Which == 16) { x.ne(high); }
                if constexpr (Which == 17) { x.lt(y); }
                if constexpr (Which == 18) { x.le(y); }
                if constexpr (Which == 19) { x.gt(y); }
                if constexpr (Which == 20) { x.ge(y); }
                if constexpr (Which == 21) { x.eq(y); }
                if constexpr (Which == 22) { x.ne(y); }
                if constexpr (Which == 23) { x.min(y); }
                if constexpr (Which == 24) { x.max(y); }
                if constexpr (Which == 25) { x.div(y); }
                if constexpr (Which == 26) { x.sub(y); }
                if constexpr (Which == 27) { x.where(y, dest.load(2, cb.in, 2)); }
                if constexpr (Which == 28) { x.apply(CappedRelu{}, high); }
                if constexpr (Which == 29) { x.fast_exp2(high); }
                if constexpr (Which == 30) { x.apply(functions::ShortExp{}); }
                if constexpr (Which == 31) { x.apply(functions::ExactReciprocal{}); }
                if constexpr (Which == 32) { x.apply(functions::MaxOrNan{}, dest.load_exact(1, cb.in, 1)); }
                if constexpr (Which == 33) { x.per_row().abs().add(high).rsqrt().log(); }
                if constexpr (Which == 34) { x.per_row().max(high).sqrt().mul(low).reciprocal(); }
                if constexpr (Which == 35) { x.per_row().add(y).max(y).fast_exp2(low); }
                if constexpr (Which == 36) { x.per_row().add(y.per_row().max(x)); }
                // clang-format on
            });
            each<Which + 1, End>(cb, low, high);
        }
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        wait(cb.in, 3);
        each<p.first, p.first + p.count>(cb, args.bounds.low, args.bounds.high);
        pop(cb.in, 3);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.tensors[1]);
        repeat(cb, p.count, [=](auto i) { write_pages(cb.out, 1, output, args.pages[0].count - p.count + i); });
    }
};

struct TransposeKernels {
    struct Params {
        TensorMap a, b, turned, product;
        MatmulShape shape;

        constexpr bool sticks() const { return turned.layout == Layout::row_major; }
    };

    SLUICE_BUFFERS(a, b, turned, product);
    SLUICE_ARGUMENTS(a, b, turned, product);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    static constexpr Buffers buffers(const Params& p) {
        return {Buffer::tiles(p.shape.rows * p.shape.inner, p.a.dtype),
                Buffer::tiles(p.shape.cols * p.shape.inner, p.b.dtype),
                (p.sticks() ? Buffer::row_major : Buffer::tiles)(p.shape.cols, DataType::bfloat16), Buffer::tiles(1)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_pages(cb.a, p.shape.rows * p.shape.inner, TensorAccessor<p, &Params::a>(args.a), 0);
        read_pages(cb.b, p.shape.cols * p.shape.inner, TensorAccessor<p, &Params::b>(args.b), 0);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        using To = std::conditional_t<p.sticks(), OutputRowMajor<p.shape.cols>, OutputPerTile>;
        transpose<Persistent, To>(cb.b, cb.turned, TileShape::grid(p.shape.cols, p.shape.inner));
        matmul<Consumed, LastUse>(cb.a, cb.b, cb.product, p.shape.with_b_transposed());
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::turned> turned(args.turned);
        const TensorAccessor<p, &Params::product> product(args.product);
        repeat(cb, p.shape.inner, [=](auto row) {
            if constexpr (p.sticks()) {
                write_sticks(cb.turned, p.shape.cols, turned, row * tile_side);
            } else {
                write_pages(cb.turned, p.shape.cols, turned, row * p.shape.cols);
            }
        });
        repeat(cb, p.shape.rows * p.shape.cols, [=](auto i) { write_pages(cb.product, 1, product, i); });
    }
};

}  // namespace expressions
