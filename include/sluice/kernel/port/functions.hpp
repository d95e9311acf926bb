// The calls behind each vector function of functions/built_in.hpp. Each generation's file includes this last.
#pragma once

#include <sluice/kernel/port/target.hpp>

#if SLUICE_COMPUTE_KERNEL

#include <sluice/kernel/port/arithmetic_programs.hpp>
#include <sluice/kernel/port/emulated_programs.hpp>
#include <sluice/kernel/port/exponential_programs.hpp>
#include <sluice/kernel/port/ieee_programs.hpp>
#include <sluice/kernel/port/lane_programs.hpp>
#include <sluice/kernel/port/reciprocal_programs.hpp>
#include <sluice/kernel/port/vector_programs.hpp>

#include <cstdint>

// The members are templates, so that a kernel compiles only the functions that it uses. In the last argument, the
// result's slot is `slot`, and the other slots and the numbers are `rest...`. NOLINTBEGIN(bugprone-macro-parentheses):
// it declares a type
#define SLUICE_DETAIL_PORT(Name, start, ...)                                                                 \
    struct Name {                                                                                            \
        template <class... None>                                                                             \
        SLUICE_INLINE static void init() {                                                                   \
            start;                                                                                           \
        }                                                                                                    \
        template <class... Rest>                                                                             \
        SLUICE_INLINE static void call([[maybe_unused]] std::uint32_t slot, [[maybe_unused]] Rest... rest) { \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

// tt-metal's call of that name, and its call on several tiles.
#define SLUICE_DETAIL_STOCK(Name, tile) SLUICE_DETAIL_PORT(Name, ckernel::tile##_init(), ckernel::tile(slot, rest...))
#define SLUICE_DETAIL_STOCK_ON_TILES(Name, tile) \
    SLUICE_DETAIL_PORT(Name, ckernel::tile##_init(), ckernel::tile(slot, rest..., slot))
// One of Sluice's programs. They need only the part of an init that all functions share, which is all of abs's.
#define SLUICE_DETAIL_OWN(Name, ...) \
    SLUICE_DETAIL_PORT(Name, ckernel::abs_tile_init(), MATH((programs::__VA_ARGS__(slot, rest...))))

#if SLUICE_DETAIL_CURRENT_METAL
namespace ckernel {
enum class RsqrtMode;  // declared here too, since it came with ttnn 0.80
}
#endif

namespace sluice::detail::port {

SLUICE_DETAIL_STOCK(Reciprocal, recip_tile);
SLUICE_DETAIL_STOCK(Abs, abs_tile);
SLUICE_DETAIL_STOCK(Square, square_tile);
SLUICE_DETAIL_STOCK(MaxNumber, unary_max_tile);
SLUICE_DETAIL_STOCK(MinNumber, unary_min_tile);

#if SLUICE_DETAIL_CURRENT_METAL

// ttnn 0.80 and later ask for the fast root with a mode, and earlier ones with two flags. A call with 0 takes the first
// of these that compiles.
template <class Mode, Mode Fast = Mode::Fast>
SLUICE_INLINE inline void fast_rsqrt(std::uint32_t slot, int /*preferred*/) {
    ckernel::rsqrt_tile<Fast>(slot);
}
template <class Mode, bool Fast = true>
SLUICE_INLINE inline void fast_rsqrt(std::uint32_t slot, char /*otherwise*/) {
    ckernel::rsqrt_tile</*legacy_compat=*/!Fast, Fast>(slot);
}

SLUICE_DETAIL_STOCK(WholePower, power_iterative_tile);
// The fast roots lack only a test for a negative number, in an instruction that ttsim refuses.
SLUICE_DETAIL_PORT(Sqrt, ckernel::sqrt_tile_init(), ckernel::sqrt_tile<true>(slot));
SLUICE_DETAIL_PORT(Rsqrt, ckernel::rsqrt_tile_init(), fast_rsqrt<ckernel::RsqrtMode>(slot, 0));
SLUICE_DETAIL_PORT(Fill, ckernel::fill_tile_init(), ckernel::fill_tile_bitcast(slot, rest...));
SLUICE_DETAIL_PORT(AddNumber, ckernel::binop_with_scalar_tile_init(), ckernel::add_unary_tile(slot, rest...));
SLUICE_DETAIL_PORT(MulNumber, ckernel::binop_with_scalar_tile_init(), ckernel::mul_unary_tile(slot, rest...));

/// tt-metal's own program for the larger or the smaller of two tiles, in one run and not face by face.
template <bool Larger>
SLUICE_INLINE inline void extreme([[maybe_unused]] std::uint32_t slot, [[maybe_unused]] std::uint32_t other) {
#ifdef SLUICE_EMULATOR
    Larger ? ckernel::binary_max_tile(slot, other, slot) : ckernel::binary_min_tile(slot, other, slot);
#else
    MATH((programs::over_faces(0, programs::InOneRun::faces, [=]() SLUICE_INLINE {
        ckernel::sfpu::calculate_binary_max_min<Larger, programs::InOneRun::length>(slot, other, slot);
    })));
#endif
}
SLUICE_DETAIL_PORT(Max, ckernel::binary_max_tile_init(), extreme<true>(slot, rest...));
SLUICE_DETAIL_PORT(Min, ckernel::binary_min_tile_init(), extreme<false>(slot, rest...));

#else

// tt-metal's takes 25 of Newton's steps, and still falls short above 1e8 or below 1e-8.
SLUICE_DETAIL_OWN(Rsqrt, alone<programs::Rsqrt>);
SLUICE_DETAIL_STOCK(Sqrt, sqrt_tile);
SLUICE_DETAIL_STOCK(WholePower, power_tile);
SLUICE_DETAIL_OWN(Fill, fill);
SLUICE_DETAIL_OWN(AddNumber, with_number<programs::Sum>);
SLUICE_DETAIL_OWN(MulNumber, with_number<programs::Product>);
// tt-metal's own take the lower of the two slots as the first operand and the result, whichever was named first.
SLUICE_DETAIL_OWN(Max, with_tile<programs::Larger>);
SLUICE_DETAIL_OWN(Min, with_tile<programs::Smaller>);

#endif

// tt-metal 0.59 lacks some of the rest, and ttsim's Blackhole refuses several of current tt-metal's. So the chips run
// Sluice's own programs. The emulator runs no instructions of the vector unit, and takes tt-metal's calls.
#ifdef SLUICE_EMULATOR
#define SLUICE_DETAIL_ALONE(Name, tile) SLUICE_DETAIL_STOCK(Name, tile)
#define SLUICE_DETAIL_COMPARISON(Name, name)                \
    SLUICE_DETAIL_STOCK_ON_TILES(Name, name##_binary_tile); \
    SLUICE_DETAIL_STOCK(Name##Number, unary_##name##_tile)
SLUICE_DETAIL_STOCK_ON_TILES(Add, add_binary_tile);
SLUICE_DETAIL_STOCK_ON_TILES(Sub, sub_binary_tile);
SLUICE_DETAIL_STOCK_ON_TILES(Mul, mul_binary_tile);
#define SLUICE_DETAIL_BROADCASTS(Name, Op)                                                                 \
    SLUICE_DETAIL_PORT(Name##Column, Name::init(), Name::call(slot, rest...));                             \
    SLUICE_DETAIL_PORT(Name##Row, (ckernel::abs_tile_init(), Name::init()), programs::spread_row(rest...), \
                       Name::call(slot, rest...))
#define SLUICE_DETAIL_ON_PART(Name, Part, Init, ...) \
    struct Name##Part : Name {}
SLUICE_DETAIL_PORT(CollectColumn, , );
SLUICE_DETAIL_PORT(RestoreColumn, , );
SLUICE_DETAIL_STOCK(Exp, exp_tile);
SLUICE_DETAIL_STOCK(ShortExp, exp_tile);
SLUICE_DETAIL_STOCK(Log, log_tile);
SLUICE_DETAIL_STOCK(Power, power_tile);
SLUICE_DETAIL_STOCK(ExactReciprocal, recip_tile);
SLUICE_DETAIL_STOCK(ExactSqrt, sqrt_tile);
SLUICE_DETAIL_STOCK(ExactRsqrt, rsqrt_tile);
SLUICE_DETAIL_STOCK_ON_TILES(Div, div_binary_tile);
SLUICE_DETAIL_PORT(FastExp2, , MulNumber::init(), MulNumber::call(slot, rest...),
                   MulNumber::call(slot, /*ln 2*/ 0x3f317218U), Exp::init(), Exp::call(slot));
SLUICE_DETAIL_PORT(Where, ckernel::where_tile_init(), ckernel::where_tile<DataFormat::Float32>(slot, rest..., slot));
#else
#define SLUICE_DETAIL_ALONE(Name, tile) SLUICE_DETAIL_OWN(Name, pairs::alone<programs::pairs::Name>)
#define SLUICE_DETAIL_COMPARISON(Name, name)            \
    SLUICE_DETAIL_OWN(Name, with_tile<programs::Name>); \
    SLUICE_DETAIL_OWN(Name##Number, with_number<programs::Name>)
SLUICE_DETAIL_OWN(Add, of_tiles<programs::Plus>);
SLUICE_DETAIL_OWN(Sub, of_tiles<programs::Minus>);
SLUICE_DETAIL_OWN(Mul, of_tiles<programs::Times>);
#define SLUICE_DETAIL_BROADCASTS(Name, Op)                      \
    SLUICE_DETAIL_OWN(Name##Column, with_column<programs::Op>); \
    SLUICE_DETAIL_OWN(Name##Row, with_row<programs::Op>)
#define SLUICE_DETAIL_ON_PART(Name, Part, Init, ...) \
    SLUICE_DETAIL_PORT(Name##Part, Init::init(), MATH((programs::__VA_ARGS__(slot, rest...))))
SLUICE_DETAIL_OWN(CollectColumn, collect_column);
SLUICE_DETAIL_OWN(RestoreColumn, restore_column);
SLUICE_DETAIL_OWN(Exp, pairs::alone_unrolled<programs::pairs::Exp>);
SLUICE_DETAIL_OWN(ShortExp, pairs::alone_unrolled<programs::pairs::ShortExp>);
SLUICE_DETAIL_OWN(Log, alone<programs::Log>);
SLUICE_DETAIL_OWN(Power, power);
SLUICE_DETAIL_OWN(ExactReciprocal, pairs::alone<programs::pairs::Reciprocal>);
SLUICE_DETAIL_OWN(ExactSqrt, alone<programs::Sqrt>);
SLUICE_DETAIL_OWN(ExactRsqrt, alone<programs::Rsqrt>);
SLUICE_DETAIL_OWN(Div, pairs::quotient);
SLUICE_DETAIL_OWN(Where, where);
SLUICE_DETAIL_PORT(FastExp2, ckernel::abs_tile_init();
                   MATH((programs::pairs::fast_exp2_init())),
                   MATH((programs::pairs::fast_exp2<programs::InOneRun>(slot, rest...))));
#endif

// tt-metal has no calls for these, so each program has a twin in emulated_programs.hpp.
SLUICE_DETAIL_OWN(MaxOrNan, max_or_nan);
SLUICE_DETAIL_OWN(DivNumber, divide);
SLUICE_DETAIL_OWN(RoundToBfloat16, round_to_bfloat16);
SLUICE_DETAIL_OWN(SpreadRow, spread_row);
SLUICE_DETAIL_OWN(SpreadColumn, spread_column);
SLUICE_DETAIL_OWN(AddToSubtotals, add_to_subtotals<false>);
SLUICE_DETAIL_OWN(AddSquaresToSubtotals, add_to_subtotals<true>);
SLUICE_DETAIL_OWN(RaiseSubtotals, raise_subtotals);
SLUICE_DETAIL_OWN(SumOfSubtotals, total_of_subtotals<false>);
SLUICE_DETAIL_OWN(MaxOfSubtotals, total_of_subtotals<true>);
SLUICE_DETAIL_OWN(PadColumns, pad_columns);
SLUICE_DETAIL_OWN(Split, split);
SLUICE_DETAIL_OWN(Join, join);

struct PadRow : PadColumns {
    template <class Word>
    SLUICE_INLINE static void call(std::uint32_t slot, Word width, Word first, Word number) {
        if (const auto real = static_cast<std::int32_t>(width - first); real < 32) {
            PadColumns::call(slot, static_cast<Word>(real < 0 ? 0 : real), number);
        }
    }
};

SLUICE_DETAIL_BROADCASTS(Add, Plus);
SLUICE_DETAIL_BROADCASTS(Sub, Minus);
SLUICE_DETAIL_BROADCASTS(Mul, Times);
SLUICE_DETAIL_ALONE(Gelu, gelu_tile);
SLUICE_DETAIL_ALONE(Silu, silu_tile);
SLUICE_DETAIL_ALONE(Sigmoid, sigmoid_tile);
SLUICE_DETAIL_ALONE(Tanh, tanh_tile);
SLUICE_DETAIL_ALONE(Erf, erf_tile);
SLUICE_DETAIL_COMPARISON(Lt, lt);
SLUICE_DETAIL_COMPARISON(Le, le);
SLUICE_DETAIL_COMPARISON(Gt, gt);
SLUICE_DETAIL_COMPARISON(Ge, ge);
SLUICE_DETAIL_COMPARISON(Eq, eq);
SLUICE_DETAIL_COMPARISON(Ne, ne);

// The forms that compute only a part of the tile, on one of the walks of vector_walks.hpp. The emulator computes it
// all.
#define SLUICE_DETAIL_PARTS(Walk)                                                                                 \
    SLUICE_DETAIL_ON_PART(AddNumber, Walk, Abs, with_number<programs::Sum, programs::Walk>);                      \
    SLUICE_DETAIL_ON_PART(MulNumber, Walk, Abs, with_number<programs::Product, programs::Walk>);                  \
    SLUICE_DETAIL_ON_PART(MaxNumber, Walk, Abs, with_number<programs::Larger, programs::Walk>);                   \
    SLUICE_DETAIL_ON_PART(DivNumber, Walk, Abs, divide<programs::Walk>);                                          \
    SLUICE_DETAIL_ON_PART(ExactReciprocal, Walk, Abs, pairs::alone<programs::pairs::Reciprocal, programs::Walk>); \
    SLUICE_DETAIL_ON_PART(ExactSqrt, Walk, Abs, alone<programs::Sqrt, programs::Walk>);                           \
    SLUICE_DETAIL_ON_PART(ExactRsqrt, Walk, Abs, alone<programs::Rsqrt, programs::Walk>);                         \
    SLUICE_DETAIL_ON_PART(Log, Walk, Abs, alone<programs::Log, programs::Walk>);                                  \
    SLUICE_DETAIL_ON_PART(FastExp2, Walk, FastExp2, pairs::fast_exp2<programs::Walk>)
SLUICE_DETAIL_PARTS(EachRow);
SLUICE_DETAIL_PARTS(FirstVector);
SLUICE_DETAIL_ON_PART(Add, EachRow, Abs, with_tile_on_rows<programs::Sum>);
SLUICE_DETAIL_ON_PART(Max, EachRow, Abs, with_tile_on_rows<programs::Larger>);

}  // namespace sluice::detail::port

#undef SLUICE_DETAIL_PORT
#undef SLUICE_DETAIL_STOCK
#undef SLUICE_DETAIL_STOCK_ON_TILES
#undef SLUICE_DETAIL_OWN
#undef SLUICE_DETAIL_ALONE
#undef SLUICE_DETAIL_ON_PART
#undef SLUICE_DETAIL_PARTS
#undef SLUICE_DETAIL_BROADCASTS
#undef SLUICE_DETAIL_COMPARISON

#endif
