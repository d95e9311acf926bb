// The vector functions that Sluice ships. Each is a type that `DestTile::apply` takes, and most also have a member of
// `DestTile` and a function in the patterns. They work on tiles in DEST, and touch no buffer.
// Cost: one init a call, and one run of the function's program on the vector unit a tile.
// Example: x.apply(functions::ExactRsqrt{});
#pragma once

#include <sluice/kernel/functions/function.hpp>
#include <sluice/kernel/port/port.hpp>

#include <cstdint>

namespace sluice::detail {

/// `Port` has the calls for this generation of tt-metal. Only a compute kernel defines it.
template <class Port, std::uint32_t Tiles, std::uint32_t Floats>
struct BuiltIn {
    SLUICE_FUNCTION(Tiles, Floats);
    using IsBuiltIn = void;

    SLUICE_INLINE static void init() { Port::init(); }
    template <class... Operands>
    SLUICE_INLINE static void call(Operands... operands) {
        Port::call(operands...);
    }
};

}  // namespace sluice::detail

// NOLINTBEGIN(bugprone-macro-parentheses): it declares types
#define SLUICE_DETAIL_BUILT_IN(Name, tiles, floats)                      \
    namespace sluice::detail::port {                                     \
    struct Name;                                                         \
    }                                                                    \
    namespace sluice::functions {                                        \
    struct Name : detail::BuiltIn<detail::port::Name, tiles, floats> {}; \
    }                                                                    \
    static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)

// Each line gives a type in `sluice::functions`, and how many tiles and numbers it takes. A comparison gives one or
// zero.
SLUICE_DETAIL_BUILT_IN(Exp, 1, 0);
SLUICE_DETAIL_BUILT_IN(ShortExp, 1, 0);  ///< `Exp` to 13 bits, which is enough for a result that is then cut to TF32.
SLUICE_DETAIL_BUILT_IN(Log, 1, 0);
SLUICE_DETAIL_BUILT_IN(Reciprocal, 1, 0);
SLUICE_DETAIL_BUILT_IN(Sqrt, 1, 0);
SLUICE_DETAIL_BUILT_IN(Rsqrt, 1, 0);
// These three are slower, and right for zero, infinity, NaN and a negative number too.
SLUICE_DETAIL_BUILT_IN(ExactReciprocal, 1, 0);
SLUICE_DETAIL_BUILT_IN(ExactSqrt, 1, 0);
SLUICE_DETAIL_BUILT_IN(ExactRsqrt, 1, 0);
SLUICE_DETAIL_BUILT_IN(Abs, 1, 0);
SLUICE_DETAIL_BUILT_IN(Square, 1, 0);
SLUICE_DETAIL_BUILT_IN(Gelu, 1, 0);  ///< The exact one, with the error function.
SLUICE_DETAIL_BUILT_IN(Silu, 1, 0);
SLUICE_DETAIL_BUILT_IN(Sigmoid, 1, 0);
SLUICE_DETAIL_BUILT_IN(Tanh, 1, 0);
SLUICE_DETAIL_BUILT_IN(Erf, 1, 0);
SLUICE_DETAIL_BUILT_IN(RoundToBfloat16, 1, 0);  ///< To nearest, and ties to even.

SLUICE_DETAIL_BUILT_IN(Fill, 1, 1);
SLUICE_DETAIL_BUILT_IN(Power, 1, 1);       ///< NaN for a negative base.
SLUICE_DETAIL_BUILT_IN(WholePower, 1, 1);  ///< Of any base. The number's bits are the exponent itself.
SLUICE_DETAIL_BUILT_IN(FastExp2, 1, 1);    ///< Two to the power of the product with the number, within 0.5%.
SLUICE_DETAIL_BUILT_IN(AddNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(MulNumber, 1, 1);
/// Takes the divisor and its reciprocal. Unlike a plain product, it finds a quotient that float32 holds exactly.
SLUICE_DETAIL_BUILT_IN(DivNumber, 1, 2);
SLUICE_DETAIL_BUILT_IN(MaxNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(MinNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(LtNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(LeNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(GtNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(GeNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(EqNumber, 1, 1);
SLUICE_DETAIL_BUILT_IN(NeNumber, 1, 1);

SLUICE_DETAIL_BUILT_IN(Add, 2, 0);
SLUICE_DETAIL_BUILT_IN(Sub, 2, 0);
SLUICE_DETAIL_BUILT_IN(Mul, 2, 0);
SLUICE_DETAIL_BUILT_IN(Div, 2, 0);
SLUICE_DETAIL_BUILT_IN(Max, 2, 0);
SLUICE_DETAIL_BUILT_IN(MaxOrNan, 2, 0);  ///< Keeps any NaN of the second tile. `Max` drops a negative NaN.
SLUICE_DETAIL_BUILT_IN(Min, 2, 0);
SLUICE_DETAIL_BUILT_IN(Lt, 2, 0);
SLUICE_DETAIL_BUILT_IN(Le, 2, 0);
SLUICE_DETAIL_BUILT_IN(Gt, 2, 0);
SLUICE_DETAIL_BUILT_IN(Ge, 2, 0);
SLUICE_DETAIL_BUILT_IN(Eq, 2, 0);
SLUICE_DETAIL_BUILT_IN(Ne, 2, 0);

SLUICE_DETAIL_BUILT_IN(Where, 3, 0);  ///< The second tile where the first is not zero, and else the third.

// These move elements within a tile of a float32 DEST.
SLUICE_DETAIL_BUILT_IN(SpreadRow, 1, 0);     ///< Every row becomes row 0.
SLUICE_DETAIL_BUILT_IN(SpreadColumn, 1, 0);  ///< Every column becomes column 0.
/// Fills a tile with the second number, from a column on. The first number's bits are that column, as an integer.
SLUICE_DETAIL_BUILT_IN(PadColumns, 1, 2);
/// `PadColumns` for one tile of a longer row. It takes the row's width, the tile's first column, and the fill value.
SLUICE_DETAIL_BUILT_IN(PadRow, 1, 3);
SLUICE_DETAIL_BUILT_IN(Split, 1, 0);  ///< See `DestTile::split`.
SLUICE_DETAIL_BUILT_IN(Join, 1, 0);   ///< Undoes `Split`.

#undef SLUICE_DETAIL_BUILT_IN
