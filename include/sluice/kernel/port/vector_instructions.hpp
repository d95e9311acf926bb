// The vector unit's instructions, as Sluice's programs use them. They are the same under every release of tt-metal
// and of its compiler, which SFPI's C++ interface is not. Each works on 32 elements, in the registers 0 to 7.
#pragma once

#include <sluice/kernel/port/target.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include "llk_math_eltwise_unary_sfpu_params.h"

#include <cstdint>

namespace sluice::detail::port::programs {

using Register = std::uint32_t;
inline constexpr Register zero = 9;  // these four are constants
inline constexpr Register one = 10;
inline constexpr Register minus_one = 11;
inline constexpr Register lane_numbers = 15;  // the integers 0, 2, 4 and so on

inline constexpr std::uint32_t infinity = 0x7f800000;
inline constexpr std::uint32_t not_a_number = 0x7fc00000;

#ifdef ARCH_BLACKHOLE
inline constexpr std::uint32_t stay = 7;  // the address mode that moves no counter
#else
inline constexpr std::uint32_t stay = 3;
#endif

inline constexpr std::uint32_t rows_in_tile = 64;
inline constexpr std::uint32_t rows_in_vector = 2;

constexpr std::uint32_t bits(float value) { return __builtin_bit_cast(std::uint32_t, value); }

template <Register To, std::uint32_t Vector = 0>
SLUICE_INLINE inline void load() {
    TTI_SFPLOAD(To, 0, stay, Vector * rows_in_vector);
}
template <Register To, std::uint32_t Vector = 0>
SLUICE_INLINE inline void load(std::uint32_t slot) {
    TT_SFPLOAD(To, 0, stay, slot * rows_in_tile + Vector * rows_in_vector);
}
template <Register From, std::uint32_t Vector = 0>
SLUICE_INLINE inline void store() {
    TTI_SFPSTORE(From, 0, stay, Vector * rows_in_vector);
}
template <Register From, std::uint32_t Vector = 0>
SLUICE_INLINE inline void store(std::uint32_t slot) {
    TT_SFPSTORE(From, 0, stay, slot * rows_in_tile + Vector * rows_in_vector);
}

inline constexpr std::uint32_t upper_half = 8;
inline constexpr std::uint32_t lower_half = 10;

/// It takes one instruction for a number that bfloat16 or float16 holds, and two for any other.
template <Register To, std::uint32_t Bits>
SLUICE_INLINE inline void set() {
    constexpr std::uint32_t half_exponent = (Bits >> 23U & 0xffU) - 112;
    if constexpr ((Bits & 0xffffU) == 0) {
        TTI_SFPLOADI(To, 0, Bits >> 16U);
    } else if constexpr ((Bits & 0x1fffU) == 0 && half_exponent >= 1 && half_exponent <= 30) {
        TTI_SFPLOADI(To, 1, (Bits >> 16U & 0x8000U) | half_exponent << 10U | (Bits >> 13U & 0x3ffU));
    } else {
        TTI_SFPLOADI(To, 0, Bits >> 16U);
        TTI_SFPLOADI(To, lower_half, Bits & 0xffffU);
    }
}
template <Register To>
SLUICE_INLINE inline void set(std::uint32_t number) {
    TT_SFPLOADI(To, upper_half, number >> 16U);
    TT_SFPLOADI(To, lower_half, number & 0xffffU);
}

/// Sets one of the registers 12 to 14, which other instructions cannot change. It uses register 0.
template <Register To, std::uint32_t Bits>
SLUICE_INLINE inline void set_constant() {
    set<0, Bits>();
    TTI_SFPCONFIG(0, To, 0);
}

/// `To = A * B + C`. Wormhole does not wait for the result, so the next instruction must not read it.
template <Register To, Register A, Register B, Register C = zero>
SLUICE_INLINE inline void start_multiply_add() {
    TTI_SFPMAD(A, B, C, To, 0);
}
template <Register To, Register A, Register B, Register C = zero>
SLUICE_INLINE inline void multiply_add() {
    start_multiply_add<To, A, B, C>();
    TTI_SFPNOP;
}

/// Swaps the elements that are out of order, in two cycles. A constant register stays as it is, and so clamps the
/// other.
template <Register Low, Register High>
SLUICE_INLINE inline void sort() {
    TTI_SFPSWAP(0, High, Low, 1);
}

template <Register To, Register From>
SLUICE_INLINE inline void move() {
    TTI_SFPMOV(0, From, To, 0);
}
template <Register To, Register From>
SLUICE_INLINE inline void negate() {
    TTI_SFPMOV(0, From, To, 1);
}
template <Register To, Register From>
SLUICE_INLINE inline void magnitude() {
    TTI_SFPSETSGN(0, From, To, 1);
}
/// `To` keeps its sign, and takes the rest from `From`.
template <Register To, Register From>
SLUICE_INLINE inline void take_magnitude() {
    TTI_SFPSETSGN(0, From, To, 0);
}
template <Register To, std::uint32_t Biased, Register From = To>
SLUICE_INLINE inline void set_exponent() {
    TTI_SFPSETEXP(Biased, From, To, 1);
}
template <Register To, Register From>
SLUICE_INLINE inline void drop_mantissa() {
    TTI_SFPSETMAN(0, From, To, 1);
}

// On the registers' bits, as integers.
template <Register To, Register Term>
SLUICE_INLINE inline void add_bits() {
    TTI_SFPIADD(0, Term, To, 4);
}
/// `To = From - To`.
template <Register To, Register From>
SLUICE_INLINE inline void subtract_bits_from() {
    TTI_SFPIADD(0, From, To, 6);
}
template <Register To, std::uint32_t Places>
SLUICE_INLINE inline void shift_left() {
    TTI_SFPSHFT(Places, 0, To, 1);
}
template <Register To, std::uint32_t Places>
SLUICE_INLINE inline void shift_right() {
    TTI_SFPSHFT(0x1000 - Places, 0, To, 1);
}
template <Register To, Register Other>
SLUICE_INLINE inline void or_bits() {
    TTI_SFPOR(0, Other, To, 0);
}
template <Register To, Register Mask>
SLUICE_INLINE inline void and_bits() {
    TTI_SFPAND(0, Mask, To, 0);
}
template <Register To, Register Other>
SLUICE_INLINE inline void xor_bits() {
    TTI_SFPXOR(0, Other, To, 0);
}

// A vector is four rows of eight lanes.

/// Each lane takes the one before it in its row, and the first takes the last.
template <Register To, Register From>
SLUICE_INLINE inline void rotate() {
    TTI_SFPSHFT2(0, From, To, 3);
    TTI_SFPNOP;
}

/// Row `j` of register `i` changes places with row `i` of register `j`, in the registers 0 to 3 and in 4 to 7.
SLUICE_INLINE inline void transpose_rows() { TTI_SFPTRANSP(0, 0, 0, 0); }

enum class Is : std::uint32_t { negative = 0, nonzero = 2, not_negative = 4, all_zeros = 6 };

/// The instructions of `body` change only the elements in which `Tested` is so.
template <Register Tested, Is Condition, class Body>
SLUICE_INLINE inline void only_where(const Body& body) {
    TTI_SFPSETCC(0, Tested, 0, static_cast<std::uint32_t>(Condition));
    body();
    TTI_SFPENCC(0, 0, 0, 0);
}

/// The same where `Tested` is a NaN. The register `Infinity` must hold that.
template <Register Tested, Register Infinity, Register Scratch, class Body>
SLUICE_INLINE inline void only_where_nan(const Body& body) {
    magnitude<Scratch, Tested>();
    TTI_SFPIADD(0, Infinity, Scratch, 2);  // the difference of their bits, and a test for a negative one
    body();
    TTI_SFPENCC(0, 0, 0, 0);
}

/// A store to a 16-bit DEST cuts the lower half off, so half of its last place is added first. It uses register 1.
template <Register Value = 0>
SLUICE_INLINE inline void round_for_dest() {
    if constexpr (!DST_ACCUM_MODE) {
        set<1, 0x8000>();
        add_bits<Value, 1>();
    }
}

}  // namespace sluice::detail::port::programs

#endif
