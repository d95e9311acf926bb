// Sluice's own programs for the vector unit, for both chips and both generations of tt-metal.
//
// A program takes its first operand in register 0 and leaves its result there. A second operand is in register 7, which
// it leaves alone.
#pragma once

#include <sluice/kernel/port/vector_walks.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <sluice/kernel/port/compute.hpp>

#include <cstdint>

namespace sluice::detail::port::programs {

inline constexpr Register second = 7;

template <class Program, class Walk = WholeTile>
inline void alone(std::uint32_t slot) {
    over_tile<Walk>(slot, []() SLUICE_INLINE { load<0>(), Program::run(), Walk::template put<0, 0>(); });
}

template <class Program, class Walk = WholeTile>
inline void with_number(std::uint32_t slot, std::uint32_t number) {
    set<second>(number);
    alone<Program, Walk>(slot);
}

template <class Program>
inline void with_tile(std::uint32_t slot, std::uint32_t other) {
    over_tile(0, [=]() SLUICE_INLINE { load<0>(slot), load<second>(other), Program::run(), store<0>(slot); });
}

/// `other` comes after `slot`.
template <class Program>
inline void with_tile_on_rows(std::uint32_t slot, std::uint32_t other) {
    over_tile<EachRow>(slot, [ahead = other - slot]()
                                 SLUICE_INLINE { load<0>(), load<second>(ahead), Program::run(), EachRow::put<0>(); });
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

/// A positive NaN sorts above all numbers, so each NaN of the second tile is made positive. Blackhole's multiply-add
/// does that by itself.
inline void max_or_nan(std::uint32_t slot, std::uint32_t other) {
    set<second, on_blackhole ? bits(-0.0F) : infinity>();
    over_tile<InOneRun, 4>(0, [=]() SLUICE_INLINE {
        for_each_vector<0, 1, 2, 3>([=](auto vector) SLUICE_INLINE {
            constexpr std::uint32_t at = decltype(vector)::value;
            load<1, at>(other);
            if constexpr (on_blackhole) {
                start_multiply_add<1, 1, one, second>();
            } else {
                only_where_nan<1, second, 2>([]() SLUICE_INLINE { set<1, not_a_number>(); });
            }
            load<0, at>(slot), sort<1, 0>(), store<0, at>(slot);
        });
    });
}

/// Multiplies by the reciprocal, and corrects the product by what it leaves of the dividend.
template <class Walk = WholeTile>
inline void divide(std::uint32_t slot, std::uint32_t divisor, std::uint32_t reciprocal) {
    set<5>(reciprocal), set<6>(divisor), negate<6, 6>(), set<second, infinity>();
    over_tile<Walk>(slot, []() SLUICE_INLINE {
        load<0>(), multiply_add<1, 0, 5>(), multiply_add<0, 1, 6, 0>(), multiply_add<0, 0, 5, 1>();
        only_where_nan<0, second, 2>([]() SLUICE_INLINE { move<0, 1>(); });
        Walk::template put<0, 0>();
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

/// Horner's rule, from the highest power of register `X` down. It uses register 2.
template <Register To, Register X, std::uint32_t Highest, std::uint32_t... Rest>
SLUICE_INLINE inline void polynomial() {
    set<To, Highest>();
    ((set<2, Rest>(), multiply_add<To, To, X, 2>()), ...);
}

struct Sum {
    SLUICE_INLINE static void run() { multiply_add<0, 0, one, second>(); }
};
struct Product {
    SLUICE_INLINE static void run() { multiply_add<0, 0, second>(), round_for_dest(); }
};
struct Larger {
    SLUICE_INLINE static void run() { move<1, second>(), sort<1, 0>(); }
};
struct Smaller {
    SLUICE_INLINE static void run() { move<1, second>(), sort<0, 1>(); }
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
