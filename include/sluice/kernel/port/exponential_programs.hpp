// Sluice's exponentials, and the activations that are built on them.
#pragma once

#include <sluice/kernel/port/reciprocal_programs.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs::pairs {

/// A float from 512 to 1024 has its whole part `k` and its fraction `f` side by side, and a shift turns those into the
/// exponent and the mantissa `m = 1 + f` of another. Then 2^k (m^2 / 2 + 1) is 1.5 times 2^(k + f), within 0.3%.
///
/// The shift drops the sign, so the power is computed as a negative number. Only so can one instruction clamp it.
template <class Walk>
inline void fast_exp2(std::uint32_t slot, std::uint32_t number) {
    constexpr Register factor = 7;
    constexpr Register lowest_power = 12;
    constexpr Register offset = 13;
    set<factor>(number ^ 0x80000000U);
    over_tile_unrolled<Walk, 2>(slot, [](auto first) SLUICE_INLINE {
        using At = Place<Walk, decltype(first)::value>;
        At::template load<a>(), multiply_add<a, a, factor, offset>(), sort<a, lowest_power>(), shift_left<a, 9>();
        set_exponent<b, 126, a>(), drop_mantissa<c, a>(), multiply_add<c, a, b, c>(), At::template put<c>();
    });
}

/// The constants of that program. With the fraction of this offset, 2^0 is one as TF32.
SLUICE_INLINE inline void fast_exp2_init() {
    set_constant<12, bits(-512)>(), set_constant<13, bits(-(512 + 126 + 6790 / 16384.0F))>();
}

/// What is left of x when a whole power of two, `k`, is taken out of e^x.
enum class Remainder : std::uint8_t {
    binary,   ///< x log2(e) - k, in one step. The rounding of that product costs up to two parts in a million.
    natural,  ///< x - k ln(2), in two steps with short parts of ln(2), whose products are exact (Cody and Waite).
};

/// e^x is 2^(k - 1) times a number near two, where `k` is the whole number nearest to x log2(e). That product overflows
/// by itself. The number is a polynomial in the remainder `f` that starts with `2 + Slope f`, and `Higher` are its
/// other coefficients, from the highest down.
template <Remainder Kind, std::uint32_t Slope, std::uint32_t... Higher>
struct Exponential {
    static constexpr Register slope = 7;
    static constexpr Register log2_e = 12;
    static constexpr Register rounder = 13;
    static constexpr Register highest = 14;

    SLUICE_INLINE static void set_slope() { set<slope, Slope>(); }

    SLUICE_INLINE static void prepare() {
        // Adding 2^23 rounds to a whole number, and leaves that in the lowest bits, from where it becomes an exponent.
        set_constant<log2_e, bits(1.44269504F)>(), set_constant<rounder, bits(0x1p23F + 126)>();
        set_constant<highest, bits(0x1p23F + 254)>(), set_slope();
    }

    /// `c` becomes e to the power of `a`. A NaN stays one only if the multiply-adds leave it positive.
    SLUICE_INLINE static void of_a() {
        constexpr Register two = 6;
        multiply_add<b, a, log2_e, rounder>(), set_both<c, bits(0x1p23F)>(), sort<b, highest>(), sort<c, b>();
        multiply_add<c, b, minus_one, rounder>();
        if constexpr (Kind == Remainder::binary) {
            multiply_add<a, a, log2_e, c>();
        } else {
            constexpr Register part = 6;
            set<part, bits(0x1.63p-1F)>(), multiply_add<a, c, part, a>();
            set<part, bits(-0x1.bdp-13F)>(), multiply_add<a, c, part, a>();
        }
        shift_left<b, 23>(), sort<minus_one, a>();
        polynomial<c, a, Higher...>();
        multiply_add<c, c, a, slope>(), set<two, bits(2)>(), multiply_add<c, c, a, two>(), multiply_add<c, c, b>();
    }

    template <class At>
    SLUICE_INLINE static void run() {
        At::template load<a>(), of_a();
#ifndef ARCH_BLACKHOLE  // whose multiply-add makes every NaN positive
        At::template load<a>(), keep_nans<c, a>();
#endif
    }
};

// Most coefficients are float16 numbers, which take one instruction to load, and the others are fitted around those.

/// It is good to two parts in ten million near zero, and to five at the ends of its range.
using Exp = Exponential<Remainder::natural, bits(2.00000164F), bits(0x1.1b8p-6F), bits(0x1.578p-4F), bits(0x1.554p-2F),
                        bits(0.999975389F)>;
using ShortExp = Exponential<Remainder::binary, bits(1.3865509F), bits(0x1.c2cp-4F), bits(0x1.fp-2F)>;

/// `b` becomes 1 / (1 + e^-x) of `a`. It stops falling at -87, where the divisor would become too large.
SLUICE_INLINE inline void logistic() {
    set_both<b, bits(87)>(), negate<a, a>(), sort<a, b>(), Exp::of_a();
    multiply_add<a, c, minus_one, minus_one>(), negative_reciprocals<c>();
}

/// `a` becomes the magnitude of the operand times `Factor`, but at most ten.
template <class At, std::uint32_t Factor>
SLUICE_INLINE inline void load_distance() {
    constexpr Register factor = 6;
    At::template load<a>(), magnitude<a, a>(), set<factor, Factor>(), multiply_add<a, a, factor>();
    set_both<b, bits(10)>(), sort<a, b>();
}

/// `c` becomes the complementary error function of that distance, by formula 7.1.26 of Abramowitz and Stegun.
template <class At, std::uint32_t Factor>
SLUICE_INLINE inline void erfc() {
    constexpr Register scale = 6;
    load_distance<At, Factor>(), negate<b, a>(), multiply_add<a, a, b>(), Exp::of_a();
    load_distance<At, Factor>(), set<scale, bits(-0.3275911F)>(), multiply_add<a, a, scale, minus_one>();
    negative_reciprocals<d>(), Exp::set_slope();
    polynomial<a, b, bits(1.061405429F), bits(-1.453152027F), bits(1.421413741F), bits(-0.284496736F),
               bits(0.254829592F), bits(0)>();
    multiply_add<c, c, a>();
}

/// Where the operand is within a quarter of zero, replaces `c` with it times a series in its square. The general forms
/// of the odd functions subtract nearly equal numbers there.
template <class At, std::uint32_t... Series>
SLUICE_INLINE inline void near_zero() {
    constexpr Register limit = 6;
    At::template load<a>(), multiply_add<a, a, a>(), polynomial<b, a, Series...>();
    At::template load<a>(), multiply_add<b, b, a>(), set<limit, bits(-0.0625F)>(), multiply_add<a, a, a, limit>();
    only_where<of(a, 0), Is::negative>([]() SLUICE_INLINE { programs::move<of(c, 0), of(b, 0)>(); });
    only_where<of(a, 1), Is::negative>([]() SLUICE_INLINE { programs::move<of(c, 1), of(b, 1)>(); });
}

struct Sigmoid : Exp {
    template <class At>
    SLUICE_INLINE static void run() {
        At::template load<a>(), logistic(), move<c, b>();
    }
};

struct Silu : Exp {
    template <class At>
    SLUICE_INLINE static void run() {
        At::template load<a>(), logistic();
        At::template load<a>(), set_both<c, bits(-87)>(), sort<c, a>(), multiply_add<c, a, b>();
    }
};

struct Tanh : Exp {
    template <class At>
    SLUICE_INLINE static void run() {
        At::template load<a>(), multiply_add<a, a, one, a>(), logistic(), polynomial<c, b, bits(2), bits(-1)>();
        near_zero<At, bits(-17.0F / 315), bits(2.0F / 15), bits(-1.0F / 3), bits(1)>();
    }
};

struct Erf : Exp {
    template <class At>
    SLUICE_INLINE static void run() {
        constexpr float at_zero = 1.12837917F;  // the slope there, 2 / sqrt(pi)
        erfc<At, bits(1)>(), multiply_add<b, c, minus_one, one>(), At::template load<c>(), take_magnitude<c, b>();
        near_zero<At, bits(-at_zero / 42), bits(at_zero / 10), bits(-at_zero / 3), bits(at_zero)>();
    }
};

/// max(x, 0) - |x| erfc(|x| / sqrt(2)) / 2, which is x times the normal distribution's function with no cancellation.
struct Gelu : Exp {
    template <class At>
    SLUICE_INLINE static void run() {
        constexpr float root_half = 0.70710678F;
        constexpr Register factor = 6;
        erfc<At, bits(root_half)>(), load_distance<At, bits(root_half)>();
        set<factor, bits(-root_half)>(), multiply_add<a, a, factor>();
        At::template load<b>(), sort<zero, b>(), multiply_add<c, c, a, b>();
    }
};

}  // namespace sluice::detail::port::programs::pairs

#endif
