// The vector unit's instructions on two vectors at a time.
//
// A multiply-add has its result only two cycles later. Two vectors that take turns fill that gap for each other, and
// share the instructions that load each constant.
#pragma once

#include <sluice/kernel/port/vector_walks.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs::pairs {

/// Two registers, one for each vector. Where an instruction takes a plain `Register` instead, both vectors use that.
enum class Pair : Register {};
inline constexpr Pair a{0};
inline constexpr Pair b{2};
inline constexpr Pair c{4};
inline constexpr Pair d{6};

constexpr Register of(Pair pair, std::uint32_t which) { return static_cast<Register>(pair) + which; }
constexpr Register of(Register shared, std::uint32_t /*which*/) { return shared; }

template <auto To, auto A, auto B, auto C = zero>
SLUICE_INLINE inline void multiply_add() {
    start_multiply_add<of(To, 0), of(A, 0), of(B, 0), of(C, 0)>();
    start_multiply_add<of(To, 1), of(A, 1), of(B, 1), of(C, 1)>();
}

#define SLUICE_DETAIL_ON_PAIRS(name)                                                        \
    template <auto To, auto From>                                                           \
    SLUICE_INLINE inline void name() {                                                      \
        programs::name<of(To, 0), of(From, 0)>(), programs::name<of(To, 1), of(From, 1)>(); \
    }                                                                                       \
    static_assert(true)
SLUICE_DETAIL_ON_PAIRS(sort);
SLUICE_DETAIL_ON_PAIRS(move);
SLUICE_DETAIL_ON_PAIRS(negate);
SLUICE_DETAIL_ON_PAIRS(magnitude);
SLUICE_DETAIL_ON_PAIRS(take_magnitude);
SLUICE_DETAIL_ON_PAIRS(drop_mantissa);
SLUICE_DETAIL_ON_PAIRS(subtract_bits_from);
#undef SLUICE_DETAIL_ON_PAIRS

template <Pair To, std::uint32_t Bits>
SLUICE_INLINE inline void set_both() {
    set<of(To, 0), Bits>(), set<of(To, 1), Bits>();
}
template <Pair To, std::uint32_t Biased, Pair From>
SLUICE_INLINE inline void set_exponent() {
    programs::set_exponent<of(To, 0), Biased, of(From, 0)>(), programs::set_exponent<of(To, 1), Biased, of(From, 1)>();
}
template <Pair To, std::uint32_t Places>
SLUICE_INLINE inline void shift_left() {
    programs::shift_left<of(To, 0), Places>(), programs::shift_left<of(To, 1), Places>();
}

/// Horner's rule, from the highest power of `X` down. It uses register 6.
template <Pair To, Pair X, std::uint32_t Highest, std::uint32_t Next, std::uint32_t... Rest>
SLUICE_INLINE inline void polynomial() {
    constexpr Register coefficient = 6;
    set<of(To, 1), Highest>(), set<coefficient, Next>(), multiply_add<To, of(To, 1), X, coefficient>();
    ((set<coefficient, Rest>(), multiply_add<To, To, X, coefficient>()), ...);
}

/// `Result` becomes a NaN where `Tested` is one, which is lost. It uses register 6.
template <Pair Result, Pair Tested>
SLUICE_INLINE inline void keep_nans() {
    set<6, infinity>();
    only_where_nan<of(Tested, 0), 6, of(Tested, 0)>([]() SLUICE_INLINE { set<of(Result, 0), not_a_number>(); });
    only_where_nan<of(Tested, 1), 6, of(Tested, 1)>([]() SLUICE_INLINE { set<of(Result, 1), not_a_number>(); });
}

/// The two vectors of DEST that a step of a walk has reached. With a `slot`, the walk must have started at slot 0.
template <class Walk, std::uint32_t First = 0>
struct Place {
    template <Pair To, class... Slot>
    SLUICE_INLINE static void load(Slot... slot) {
        programs::load<of(To, 0), First>(slot...), programs::load<of(To, 1), First + Walk::next>(slot...);
    }

    template <Pair From>
    SLUICE_INLINE static void put() {
        Walk::template put<of(From, 0), First>(), Walk::template put<of(From, 1), First + Walk::next>();
    }
};

/// Rounds `c` for a 16-bit DEST.
SLUICE_INLINE inline void round_result() { round_for_dest<of(c, 0)>(), round_for_dest<of(c, 1)>(); }

template <class Program, class At>
SLUICE_INLINE inline void step_of() {
    Program::template run<At>(), round_result(), At::template put<c>();
}

/// Runs a program on a tile. It has a `prepare()`, and a `run<Place>()` that leaves its result in `c`.
template <class Program, class Walk = WholeTile>
inline void alone(std::uint32_t slot) {
    Program::prepare();
    over_tile<Walk, 2>(slot, []() SLUICE_INLINE { step_of<Program, Place<Walk>>(); });
}

/// The same in four times the code, for a program that is short and hot.
template <class Program>
inline void alone_unrolled(std::uint32_t slot) {
    Program::prepare();
    over_tile_unrolled<WholeTile, 2>(
        slot, [](auto first) SLUICE_INLINE { step_of<Program, Place<WholeTile, decltype(first)::value>>(); });
}

}  // namespace sluice::detail::port::programs::pairs

#endif
