// Kernels that run a list of helper calls, one after another and on the same operands, so that one compilation tries
// many combinations. tests/python/harness/helper_cases.py writes the list.
#pragma once

#include <sluice/check/entry.hpp>
#include <sluice/kernel.hpp>

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace helper_cases {

SLUICE_USING_NAMES;

enum class Helper : std::uint8_t { add, sub, mul, square, copy, reduce, matmul, in_dest };

struct Case {
    Helper helper;
    std::uint8_t variant;  // a broadcast, a reduce mode, or how in_dest combines
    std::uint8_t wait_a, pop_a, wait_b, pop_b, output;
    std::uint8_t post;
    std::uint8_t accumulates;
};

template <int I, class First, class... Rest>
constexpr auto pick() {
    if constexpr (I == 0) {
        return First{};
    } else {
        return pick<I - 1, Rest...>();
    }
}

template <int Wait, int Pop>
using Policy = InputPolicy<decltype(pick<Wait, WaitPerTile, WaitPerChunk, WaitUpfront, WaitCallerManaged>()),
                           decltype(pick<Pop, PopPerTile, PopPerChunk, PopAtEnd, PopNever, PopCallerManaged>())>;

template <int Which, class Bits>
constexpr auto post_op([[maybe_unused]] Bits bits) {
    return [=]([[maybe_unused]] auto tile) {
        // clang-format off
        if constexpr (Which == 1) { tile.exp(); }
        if constexpr (Which == 2) { tile.abs().add(0.5F).log(); }
        if constexpr (Which == 3) { tile.abs().add(0.5F).reciprocal(); }
        if constexpr (Which == 4) { tile.abs().sqrt(); }
        if constexpr (Which == 5) { tile.abs().add(0.25F).rsqrt(); }
        if constexpr (Which == 6) { tile.square(); }
        if constexpr (Which == 7) { tile.power(3); }
        if constexpr (Which == 8) { tile.abs().add(0.5F).power(0.75F); }
        if constexpr (Which == 9) { tile.mul(-0.5F).add(3.0F); }
        if constexpr (Which == 10) { tile.fill(1.5F); }
        if constexpr (Which == 11) { tile.max(Number::from_bits(bits)).mul(Number::from_bits(bits)); }
        if constexpr (Which == 12) {
            tile.apply([]([[maybe_unused]] std::uint32_t index) { SLUICE_ON_COMPUTE(abs_tile_init(); abs_tile(index);) });
        }
        if constexpr (Which == 13) { tile.mul(0.25F).fast_exp2(0.5F).apply(functions::DivNumber{}, 4.0F, 0.25F).add(1.0F); }
        // clang-format on
    };
}

struct Kernels {
    static constexpr std::uint32_t max_cases = 32;

    struct Params {
        TensorMap a, b, result;
        TileShape shape;  // of `a`
        std::uint32_t tiles_b, cols_b;
        TileShape shape_out;  // of each result
        std::uint32_t count;
        ComputeConfig config;
        DataType tiled_dtype;  // what a row-major `a` is tilized to
        bool exact;
        bool reduces;
        ReduceOp op;
        ReduceAxis axis;
        std::array<Case, max_cases> cases;

        constexpr bool tilizes() const { return a.layout == Layout::row_major; }
        constexpr bool untilizes() const { return result.layout == Layout::row_major; }
    };

    SLUICE_BUFFERS(rows_in, a, b, scaler, so_far, tiles_out, out);
    SLUICE_ARGUMENTS(a, b, result, bits);

    static constexpr ComputeConfig compute_config(const Params& p) { return p.config; }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.rows_in = p.tilizes() ? Buffer::row_major(p.shape.cols, p.a.dtype) : Buffer{};
        cb.a = Buffer::tiles(p.shape.tiles(), p.tilizes() ? p.tiled_dtype : p.a.dtype);
        cb.a = p.exact ? cb.a.exact() : cb.a;
        cb.b = Buffer::tiles(p.tiles_b, p.b.dtype);
        cb.scaler = p.reduces ? Buffer::scaler() : Buffer{};
        cb.so_far = Buffer::tiles(p.shape_out.tiles(), p.config.fp32_dest ? DataType::float32 : DataType::bfloat16);
        cb.tiles_out = p.untilizes() ? Buffer::tiles(p.shape_out.tiles(), p.result.dtype) : Buffer{};
        cb.out = (p.untilizes() ? Buffer::row_major : Buffer::tiles)(p.shape_out.tiles(), p.result.dtype);
        return cb;
    }

    /// The plain variant of these kernels has no `repeat`.
    template <class Cb, class Body>
    static constexpr void times(Cb cb, std::uint32_t count, const Body& body) {
        if constexpr (std::is_integral_v<decltype(cb.a)>) {
            for (std::uint32_t i = 0; i < count; ++i) {
                body(i);
            }
        } else {
            repeat(cb, count, body);
        }
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::a> a(args.a);
        const TensorAccessor<p, &Params::b> b(args.b);
        if constexpr (p.reduces) {
            write_scaler<p.op, p.axis>(cb.scaler, p.shape);
        }
        times(cb, p.count, [=](auto /*case*/) {
            if constexpr (p.tilizes()) {
                times(cb, p.shape.rows, [=](auto row) {
                    read_sticks(cb.rows_in, p.shape.cols, a, row * tile_side, p.shape.height() - row * tile_side);
                });
            } else {
                read_pages(cb.a, p.shape.tiles(), a, 0);
            }
            read_pages(cb.b, p.tiles_b, b, 0);
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::result> result(args.result);
        times(cb, p.count, [=](auto which) {
            times(cb, p.shape_out.rows, [=](auto row) {
                if constexpr (p.untilizes()) {
                    write_sticks(cb.out, p.shape_out.cols, result, which * p.shape_out.height() + row * tile_side,
                                 p.shape_out.height() - row * tile_side);
                } else {
                    write_pages(cb.out, p.shape_out.cols, result, (which * p.shape_out.rows + row) * p.shape_out.cols);
                }
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        each_case<p>(cb, args, std::make_index_sequence<p.count>{});
    }

    template <const Params& p, class Cb, class Args, std::size_t... I>
    static constexpr void each_case(Cb cb, Args args, std::index_sequence<I...> /*cases*/) {
        (one_case<p, I>(cb, args), ...);
    }

    /// Does for an operand what its policy leaves to the caller, and drops the tiles that the helper had no use for.
    template <class Cb>
    static constexpr void finish(Cb cb, std::uint32_t tiles, std::uint32_t popped) {
        if (tiles != popped) {
            wait(cb, tiles - popped);
            pop(cb, tiles - popped);
        }
    }

    template <const Params& p, std::size_t I, class Cb, class Args>
    static constexpr void one_case(Cb cb, Args args) {
        constexpr Case c = p.cases[I];
        constexpr bool binary = c.helper <= Helper::mul;
        constexpr auto kind = static_cast<Broadcast>(c.variant);
        constexpr std::uint32_t broadcast = kind == ROW ? p.shape.cols : (kind == COL ? p.shape.rows : 1);
        constexpr std::uint32_t used_b = binary && kind != NONE ? broadcast : p.tiles_b;
        if constexpr (p.tilizes()) {
            tilize(cb.rows_in, p.shape.cols, cb.a, p.shape.rows);
        }
        if constexpr (c.wait_a == 3) {
            wait(cb.a, p.shape.tiles());
        }
        if constexpr (c.wait_b == 3) {
            wait(cb.b, used_b);
        }
        if constexpr (p.untilizes() && c.output != 3) {
            call<p, I>(cb, cb.tiles_out, post_op<c.post>(args.bits));
            untilize<p.shape_out.cols>(cb.tiles_out, cb.out, p.shape_out.rows);
        } else {
            call<p, I>(cb, cb.out, post_op<c.post>(args.bits));
        }
        finish(cb.a, p.shape.tiles(), c.pop_a < 3 ? p.shape.tiles() : 0);
        finish(cb.b, p.tiles_b, c.pop_b < 3 ? used_b : 0);
    }

    template <const Params& p, std::size_t I, class Cb, class Out, class Post>
    static constexpr void call(Cb cb, Out out, const Post& post) {
        constexpr Case c = p.cases[I];
        using A = Policy<c.wait_a, c.pop_a>;
        using B = Policy<c.wait_b, c.pop_b>;
        using To =
            decltype(pick<c.output, OutputPerTile, OutputPerChunk, OutputBulk, OutputRowMajor<p.shape_out.cols>>());
        [[maybe_unused]] constexpr auto kind = static_cast<Broadcast>(c.variant);
        [[maybe_unused]] constexpr auto mode = static_cast<ReduceMode>(c.variant);
        [[maybe_unused]] constexpr MatmulShape product{p.shape.rows, p.shape.cols, p.cols_b};
        if constexpr (c.helper == Helper::add) {
            add<kind, A, B, To>(cb.a, cb.b, out, p.shape, post);
        } else if constexpr (c.helper == Helper::sub) {
            sub<kind, A, B, To>(cb.a, cb.b, out, p.shape, post);
        } else if constexpr (c.helper == Helper::mul) {
            mul<kind, A, B, To>(cb.a, cb.b, out, p.shape, post);
        } else if constexpr (c.helper == Helper::square) {
            square<A, To>(cb.a, out, p.shape, post);
        } else if constexpr (c.helper == Helper::copy) {
            copy<A, To>(cb.a, out, p.shape, post);
        } else if constexpr (c.helper == Helper::reduce && c.accumulates == 0) {
            reduce<p.op, p.axis, mode>(cb.a, cb.scaler, out, p.shape, post);
        } else if constexpr (c.helper == Helper::reduce) {
            copy<Persistent>(cb.b, cb.so_far, TileShape::row(p.shape_out.tiles()));
            reduce<p.op, p.axis, mode>(cb.a, cb.scaler, out, p.shape, accumulate(cb.so_far), post);
        } else if constexpr (c.helper == Helper::matmul && c.accumulates == 0) {
            matmul<A, B, To>(cb.a, cb.b, out, product, post);
        } else if constexpr (c.helper == Helper::matmul) {
            matmul<Persistent, Persistent>(cb.a, cb.b, cb.so_far, product);
            matmul<A, B, To>(cb.a, cb.b, out, product, accumulate(cb.so_far), post);
        } else {
            times(cb, p.shape.tiles(), [=](auto i) {
                in_dest(out, 1, [=](auto dest) {
                    // Nothing holds this step back while the other two processors are still starting up.
                    const auto one = dest[0].fill(1.0F);
                    // The result goes to the higher slot, which tt-metal 0.59's own calls cannot do.
                    const auto x = dest.load(2, cb.a, i);
                    const auto y = dest.load(1, cb.b, i);
                    post(c.variant == 0 ? x.add(y) : c.variant == 1 ? x.sub(y) : c.variant == 2 ? x.mul(y) : x.max(y));
                    one.mul(x);
                });
            });
        }
    }
};

/// The same buffers as a plain `kernel_main()` knows them.
struct Indices {
    static constexpr std::uint32_t rows_in = 0, a = 1, b = 2, scaler = 3, so_far = 4, tiles_out = 5, out = 6;
};

template <const Kernels::Params& p, Processor On, class Cb = Indices>
void plain_main() {
    const auto args = sluice::detail::run_time_arguments<Kernels>();
    if constexpr (On == Processor::compute) {
        start_compute(Cb{}.a, Cb{}.out);
    }
    sluice::detail::call_kernel<Kernels, p, On>(Cb{}, args);
}

}  // namespace helper_cases
