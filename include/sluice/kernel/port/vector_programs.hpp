// Sluice's own programs for the vector unit, for both chips and both generations of tt-metal.
//
// A program takes its first operand in register 0 and leaves its result there. A second operand is in register 7, which
// it leaves alone.
#pragma once

#include <sluice/kernel/port/vector_instructions.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs {

inline constexpr Register second = 7;

template <class Program>
inline void alone(std::uint32_t slot) {
    over_tile(slot, []() SLUICE_INLINE { load<0>(), Program::run(), store<0>(); });
}

template <class Program>
inline void with_number(std::uint32_t slot, std::uint32_t number) {
    set<second>(number);
    alone<Program>(slot);
}

template <class Program>
inline void with_tile(std::uint32_t slot, std::uint32_t other) {
    over_tile(0, [=]() SLUICE_INLINE { load<0>(slot), load<second>(other), Program::run(), store<0>(slot); });
}

inline void fill(std::uint32_t slot, std::uint32_t number) {
    set<second>(number);
    over_tile(slot, []() SLUICE_INLINE { store<second>(); });
}

inline void where(std::uint32_t slot, std::uint32_t if_true, std::uint32_t if_false) {
    over_tile(0, [=]() SLUICE_INLINE {
        load<0>(slot), load<1>(if_true), load<2>(if_false);
        magnitude<0, 0>();
        only_where<0, Is::nonzero>([]() SLUICE_INLINE { move<2, 1>(); });
        store<2>(slot);
    });
}

inline void max_or_nan(std::uint32_t slot, std::uint32_t other) {
    set<second, infinity>();
    over_tile(0, [=]() SLUICE_INLINE {
        load<0>(slot), load<1>(other);
        only_where_nan<1, second, 2>([]() SLUICE_INLINE { set<1, not_a_number>(); });
        sort<1, 0>(), store<0>(slot);
    });
}

/// Multiplies by the reciprocal, and corrects the product by what it leaves of the dividend.
inline void divide(std::uint32_t slot, std::uint32_t divisor, std::uint32_t reciprocal) {
    set<5>(reciprocal), set<6>(divisor), negate<6, 6>(), set<second, infinity>();
    over_tile(slot, []() SLUICE_INLINE {
        load<0>(), multiply_add<1, 0, 5>(), multiply_add<0, 1, 6, 0>(), multiply_add<0, 0, 5, 1>();
        only_where_nan<0, second, 2>([]() SLUICE_INLINE { move<0, 1>(); });
        store<0>();
    });
}

inline void round_to_bfloat16(std::uint32_t slot) {
    set<5, 0x7fff>(), set<6, 0xffff0000>(), set<second, infinity>();
    over_tile(slot, []() SLUICE_INLINE {
        load<0>(), only_where_nan<0, second, 1>([]() SLUICE_INLINE { set<0, not_a_number>(); });
        move<1, 0>(), shift_left<1, 15>(), shift_right<1, 31>();  // a tie goes to the even neighbour
        add_bits<0, 1>(), add_bits<0, 5>(), and_bits<0, 6>(), store<0>();
    });
}

/// A float from 512 to 1024 has its whole part and its fraction `f` side by side, and a shift turns those into the
/// exponent and the mantissa `m = 1 + f` of another. A parabola in `m` then corrects that mantissa to 2^f, within 0.4%.
/// Two vectors take turns, so that neither waits for its last result.
inline void fast_exp2(std::uint32_t slot, std::uint32_t number) {
    constexpr Register offset = 6;
    constexpr Register vertex = 5;
    constexpr Register lowest = 4;
    set<second>(number);
    // 512, the exponent's bias, and the logarithm of the parabola's factor. With these, 2^0 is one as TF32.
    set<offset, bits(512 + 127 - 34454 / 16384.0F)>();
    set<vertex, bits(-1.484375F)>(), set<lowest, bits(4.046875F)>();
    over_tile<2>(slot, []() SLUICE_INLINE {
        load<0, 0>(), load<1, 1>();
        start_multiply_add<0, 0, second, offset>(), start_multiply_add<1, 1, second, offset>();
        set<2, bits(512)>(), set<3, bits(512)>(), sort<2, 0>(), sort<3, 1>();
        shift_left<0, 9>(), shift_left<1, 9>();
        set_exponent<2, 127, 0>(), set_exponent<3, 127, 1>();
        start_multiply_add<2, 2, one, vertex>(), start_multiply_add<3, 3, one, vertex>();
        start_multiply_add<2, 2, 2, lowest>(), start_multiply_add<3, 3, 3, lowest>();
        start_multiply_add<0, 0, 2>(), start_multiply_add<1, 1, 3>();
        store<0, 0>(), store<1, 1>();
    });
}

/// A store to a 16-bit DEST cuts the lower half off, so half of its last place is added first.
template <Register Value = 0>
SLUICE_INLINE inline void round_for_dest() {
    if constexpr (!DST_ACCUM_MODE) {
        set<1, 0x8000>();
        add_bits<Value, 1>();
    }
}

template <Register Value, std::uint32_t Limit>
SLUICE_INLINE inline void at_most() {
    set<2, Limit>();
    sort<Value, 2>();
}
template <Register Value, std::uint32_t Limit>
SLUICE_INLINE inline void at_least() {
    set<2, Limit>();
    sort<2, Value>();
}

/// Horner's rule, from the highest power of register `X` down. It uses register 2.
template <Register To, Register X, std::uint32_t Highest, std::uint32_t... Rest>
SLUICE_INLINE inline void polynomial() {
    set<To, Highest>();
    ((set<2, Rest>(), multiply_add<To, To, X, 2>()), ...);
}

/// e to the power of register 0, to three parts in a million, from zero up to 2^126. It uses the registers up to 3.
SLUICE_INLINE inline void exponential() {
    set<1, bits(1.44269504F)>(), set<2, bits(127)>(), multiply_add<0, 0, 1, 2>();
    at_least<0, bits(0)>(), at_most<0, bits(253)>();
    // Adding 2^23 rounds to a whole number, and leaves that in the lowest bits, from where it becomes an exponent.
    set<2, bits(0x1p23F)>(), multiply_add<1, 0, one, 2>();
    negate<3, 1>(), multiply_add<3, 3, one, 2>(), multiply_add<3, 3, one, 0>();
    shift_left<1, 23>();
    polynomial<0, 3, bits(0.00133336F), bits(0.00961813F), bits(0.05550411F), bits(0.24022651F), bits(0.69314718F),
               bits(1)>();
    multiply_add<0, 0, 1>();
}

/// Register 1 becomes one over register 0, which is positive and at most 2^126. Subtracting its bits from a constant
/// comes within an eighth, and each of Newton's steps squares the error. It uses the registers up to 2.
SLUICE_INLINE inline void reciprocal() {
    set<2, 0x7ef311c7>(), move<1, 0>(), subtract_bits_from<1, 2>();
    negate<0, 0>();
    const auto refine = []() SLUICE_INLINE { multiply_add<2, 0, 1, one>(), multiply_add<1, 2, 1, 1>(); };
    refine(), refine(), refine();
}

/// Register 1 becomes 1 / (1 + e^-x) of register 0.
SLUICE_INLINE inline void logistic() { negate<0, 0>(), exponential(), multiply_add<0, 0, one, one>(), reciprocal(); }

/// The complementary error function of register 4, which is from 0 to 10, by formula 7.1.26 of Abramowitz and Stegun.
/// It uses the registers up to 5.
SLUICE_INLINE inline void erfc() {
    negate<0, 4>(), multiply_add<0, 0, 4>(), exponential(), move<5, 0>();
    set<0, bits(0.3275911F)>(), multiply_add<0, 0, 4, one>(), reciprocal();
    polynomial<0, 1, bits(1.061405429F), bits(-1.453152027F), bits(1.421413741F), bits(-0.284496736F),
               bits(0.254829592F), bits(0)>();
    multiply_add<0, 0, 5>();
}

/// Where register 6 is within a quarter of zero, replaces the result with it times a series in its square. The general
/// forms of the odd functions subtract nearly equal numbers there.
template <std::uint32_t... Series>
SLUICE_INLINE inline void near_zero() {
    multiply_add<3, 6, 6>();
    polynomial<1, 3, Series...>();
    multiply_add<1, 1, 6>();
    set<2, bits(-0.0625F)>(), multiply_add<3, 3, one, 2>();
    only_where<3, Is::negative>([]() SLUICE_INLINE { move<0, 1>(); });
}

struct Sigmoid {
    SLUICE_INLINE static void run() { logistic(), move<0, 1>(), round_for_dest(); }
};

struct Silu {
    SLUICE_INLINE static void run() {
        at_least<0, bits(-88)>();  // the sigmoid stops falling there
        move<4, 0>(), logistic(), multiply_add<0, 4, 1>(), round_for_dest();
    }
};

struct Tanh {
    SLUICE_INLINE static void run() {
        move<6, 0>(), multiply_add<0, 0, one, 0>(), logistic();
        polynomial<0, 1, bits(2), bits(-1)>();
        near_zero<bits(-17.0F / 315), bits(2.0F / 15), bits(-1.0F / 3), bits(1)>(), round_for_dest();
    }
};

struct Erf {
    SLUICE_INLINE static void run() {
        constexpr float slope = 1.12837917F;  // 2 / sqrt(pi)
        move<6, 0>(), magnitude<4, 0>(), at_most<4, bits(10)>(), erfc();
        negate<1, 0>(), multiply_add<1, 1, one, one>(), move<0, 6>(), take_magnitude<0, 1>();
        near_zero<bits(-slope / 42), bits(slope / 10), bits(-slope / 3), bits(slope)>(), round_for_dest();
    }
};

/// max(x, 0) - |x| erfc(|x| / sqrt(2)) / 2, which is x times the normal distribution's function with no cancellation.
struct Gelu {
    SLUICE_INLINE static void run() {
        move<6, 0>(), magnitude<4, 0>(), set<1, bits(0.70710678F)>(), multiply_add<4, 4, 1>();
        at_most<4, bits(10)>(), erfc();
        set<1, bits(-0.70710678F)>(), multiply_add<4, 4, 1>();
        at_least<6, bits(0)>(), multiply_add<0, 0, 4, 6>(), round_for_dest();
    }
};

struct Sum {
    SLUICE_INLINE static void run() { multiply_add<0, 0, one, second>(); }
};
struct Product {
    SLUICE_INLINE static void run() { multiply_add<0, 0, second>(); }
};
struct Larger {
    SLUICE_INLINE static void run() { move<1, second>(), sort<1, 0>(); }
};
struct Smaller {
    SLUICE_INLINE static void run() { move<1, second>(), sort<0, 1>(); }
};

/// The divisor's mantissa and its exponent are inverted apart, so that every size of it works, and zero and infinity.
struct Quotient {
    SLUICE_INLINE static void run() {
        move<4, 0>(), magnitude<0, second>(), set_exponent<0, 126>(), reciprocal();
        set<0, infinity>(), and_bits<0, second>();
        set<2, 253U << 23U>(), move<3, 0>(), subtract_bits_from<3, 2>();
        only_where<3, Is::negative>([]() SLUICE_INLINE { set<3, 0>(); });
        only_where<0, Is::all_zeros>([]() SLUICE_INLINE { set<3, infinity>(); });
        move<0, second>(), take_magnitude<0, 3>();
        multiply_add<0, 0, 1>(), multiply_add<0, 0, 4>(), set<3, infinity>();
        only_where_nan<second, 3, 2>([]() SLUICE_INLINE { set<0, not_a_number>(); });
        round_for_dest();
    }
};

/// Sorts the two operands into registers 1 and 2, and tests whether the bits of registers `A` and `B` differ. The first
/// operand stays in register 0. Unlike a subtraction, that is right for infinities too.
template <Register A, Register B, Is Difference>
struct Comparison {
    SLUICE_INLINE static void run() {
        multiply_add<0, 0, one>(), multiply_add<2, second, one>();  // which turns -0 into 0
        move<1, 0>(), sort<1, 2>(), xor_bits<B, A>(), set<0, bits(0)>();
        only_where<B, Difference>([]() SLUICE_INLINE { set<0, bits(1)>(); });
    }
};
using Lt = Comparison<0, 2, Is::nonzero>;
using Ge = Comparison<0, 2, Is::all_zeros>;
using Gt = Comparison<0, 1, Is::nonzero>;
using Le = Comparison<0, 1, Is::all_zeros>;
using Ne = Comparison<1, 2, Is::nonzero>;
using Eq = Comparison<1, 2, Is::all_zeros>;

}  // namespace sluice::detail::port::programs

#endif
