// Sluice's logarithm, power and roots. Each is good to a few parts in ten million, and gives
// what IEEE 754 does for zero, infinity, NaN and a negative number. tt-metal's differ there from chip to chip.
#pragma once

#include <sluice/kernel/port/exponential_programs.hpp>
#include <sluice/kernel/port/vector_programs.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs {

/// Register 0 takes these results where register 4 is infinite or NaN, negative, and zero. It uses the registers 2
/// and 3.
template <class NotFinite, class Zero>
SLUICE_INLINE inline void at_the_edges(const NotFinite& not_finite, const Zero& at_zero) {
    set<2, infinity>(), set<3, infinity>(), and_bits<3, 4>(), xor_bits<2, 3>();
    only_where<2, Is::all_zeros>(not_finite);
    only_where<4, Is::negative>([]() SLUICE_INLINE { set<0, not_a_number>(); });
    only_where<3, Is::all_zeros>(at_zero);
}

/// The logarithm of register 0, as that of a power of two and of a number near one. It uses the registers up to 4.
SLUICE_INLINE inline void logarithm() {
    constexpr std::uint32_t lowest = bits(0.70710678F);
    move<4, 0>(), set<1, bits(1) - lowest>(), add_bits<1, 0>();
    set<3, 0x7fffff>(), and_bits<3, 1>(), set<2, lowest>(), add_bits<3, 2>();
    set<2, bits(-1)>(), multiply_add<3, 3, one, 2>();
    shift_right<1, 23>(), set<2, bits(0x1p23F)>(), or_bits<1, 2>();
    set<2, bits(-0x1p23F - 127)>(), multiply_add<1, 1, one, 2>();
    polynomial<0, 3, bits(-0.101885865F), bits(0.15984096F), bits(-0.171323873F), bits(0.199290571F),
               bits(-0.249824512F), bits(0.333341136F), bits(-0.500000912F), bits(1), bits(0)>();
    set<2, bits(0.69314718F)>(), multiply_add<0, 1, 2, 0>();
    at_the_edges([]() SLUICE_INLINE { move<0, 4>(); }, []() SLUICE_INLINE { set<0, 0xff800000>(); });
}

struct Log {
    SLUICE_INLINE static void run() { logarithm(), round_for_dest(); }
};

/// Leaves the logarithm of a base in DEST and in register 0. Minus infinity has the powers of infinity.
template <std::uint32_t Vector>
SLUICE_INLINE inline void logarithm_of_base() {
    load<0, Vector>(), set<1, 0xff800000>(), xor_bits<1, 0>();
    only_where<1, Is::all_zeros>([]() SLUICE_INLINE { set<0, infinity>(); });
    logarithm(), store<0, Vector>();
}

inline void power(std::uint32_t slot, std::uint32_t exponent) {
    using At = pairs::Place<WholeTile>;
    pairs::Exp::prepare();
    over_tile<WholeTile, 2>(slot, [=]() SLUICE_INLINE {
        set<6>(exponent);
        logarithm_of_base<1>(), multiply_add<5, 0, 6>();
        logarithm_of_base<0>(), multiply_add<0, 0, 6>(), move<1, 5>();
        pairs::Exp::of_a(), At::load<pairs::a>(), pairs::keep_nans<pairs::c, pairs::a>();
        pairs::round_result(), At::put<pairs::c>();
    });
}

/// Register 0 becomes one over its root. Halving its bits comes within 4%, and each of Newton's steps squares the
/// error. Register 4 keeps the operand, and register 5 holds a half.
SLUICE_INLINE inline void inverse_root() {
    move<4, 0>(), negate<3, 0>(), shift_right<0, 1>(), set<2, 0x5f3759df>(), subtract_bits_from<0, 2>();
    set<5, bits(0.5F)>();
    const auto refine = []() SLUICE_INLINE {
        start_multiply_add<1, 3, 0>(), start_multiply_add<2, 5, 0>();
        multiply_add<1, 1, 0, one>(), multiply_add<0, 2, 1, 0>();
    };
    refine(), refine(), refine();
}

struct Rsqrt {
    SLUICE_INLINE static void run() {
        inverse_root();
        at_the_edges([]() SLUICE_INLINE { set<0, 0>(); },
                     []() SLUICE_INLINE { set<2, infinity>(), move<0, 4>(), take_magnitude<0, 2>(); });
        set<3, infinity>(), only_where_nan<4, 3, 2>([]() SLUICE_INLINE { set<0, not_a_number>(); });
        round_for_dest();
    }
};

struct Sqrt {
    SLUICE_INLINE static void run() {
        inverse_root(), start_multiply_add<1, 4, 0>(), multiply_add<5, 5, 0>();
        negate<2, 1>(), multiply_add<2, 2, 1, 4>(), multiply_add<0, 2, 5, 1>();  // which makes a whole root whole
        const auto itself = []() SLUICE_INLINE { move<0, 4>(); };
        at_the_edges(itself, itself), round_for_dest();
    }
};

}  // namespace sluice::detail::port::programs

#endif
