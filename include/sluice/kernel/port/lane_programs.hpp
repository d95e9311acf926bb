// Sluice's programs for the vector unit that move elements within a tile of a float32 DEST.
//
// A vector holds every other element of four rows of one face. So four rows of the tile are four vectors: the even and
// the odd columns of the left face, and those of the right one.
#pragma once

#include <sluice/kernel/port/vector_instructions.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs {

// In vectors, from a face's first.
inline constexpr std::uint32_t odd = 1;
inline constexpr std::uint32_t right = 8;
inline constexpr std::uint32_t below = 16;

/// Calls `step()` for each four rows of a tile. Loads and stores count from their even columns in the left face.
template <class Step>
inline void over_rows(std::uint32_t slot, const Step& step) {
    over_faces(slot, ckernel::VectorMode::C, [&] {
#pragma GCC unroll 0
        for (int i = 0; i < 4; ++i) {
            step();
            sfpi::dst_reg += 2;
        }
    });
}

SLUICE_INLINE inline void store_in_all_columns() {
    store<0>(), store<0, odd>(), store<0, right>(), store<0, right + odd>();
}

/// Gives each lane of register 0 the combination of the eight in its row. `combine` folds register 1 into register 0.
template <class Combine>
SLUICE_INLINE inline void fold_lanes(const Combine& combine) {
    rotate<1, 0>(), rotate<1, 1>(), rotate<1, 1>(), rotate<1, 1>(), combine();
    rotate<1, 0>(), rotate<1, 1>(), combine();
    rotate<1, 0>(), combine();
}

template <class Combine>
SLUICE_INLINE inline void fold_rows(std::uint32_t slot, const Combine& combine) {
    over_rows(slot, [=]() SLUICE_INLINE {
        load<0>(), load<1, odd>(), combine(), load<1, right>(), combine(), load<1, right + odd>(), combine();
        fold_lanes(combine), store_in_all_columns();
    });
}

inline void sum_rows(std::uint32_t slot) {
    fold_rows(slot, []() SLUICE_INLINE { multiply_add<0, 0, one, 1>(); });
}

inline void max_rows(std::uint32_t slot) {
    fold_rows(slot, []() SLUICE_INLINE { sort<1, 0>(); });
}

/// Each lane gets its column in a face's vector of even columns.
template <Register To>
SLUICE_INLINE inline void even_columns() {
    set<To, 14>(), and_bits<To, lane_numbers>();
}

inline void spread_column(std::uint32_t slot) {
    even_columns<2>();
    over_rows(slot, []() SLUICE_INLINE {
        load<0>(), only_where<2, Is::nonzero>([]() SLUICE_INLINE { set<0, 0>(); });
        fold_lanes([]() SLUICE_INLINE { or_bits<0, 1>(); }), store_in_all_columns();
    });
}

template <Register From, std::uint32_t First>
SLUICE_INLINE inline void store_in_face() {
    store<From, First>(), store<From, First + 2>(), store<From, First + 4>(), store<From, First + 6>();
}

inline void spread_row(std::uint32_t slot) {
    over_faces(slot, ckernel::VectorMode::R, []() SLUICE_INLINE {
        load<0>(), load<1>(), load<2>(), load<3>(), load<4, odd>(), load<5, odd>(), load<6, odd>(), load<7, odd>();
        transpose_rows();
        store_in_face<0, 0>(), store_in_face<4, odd>(), store_in_face<0, below>(), store_in_face<4, below + odd>();
    });
}

template <std::uint32_t Vector, std::uint32_t FirstColumn>
SLUICE_INLINE inline void pad_vector() {
    set<1, FirstColumn>(), add_bits<1, 2>();
    only_where<1, Is::not_negative>([]() SLUICE_INLINE { store<0, Vector>(); });
}

inline void pad_columns(std::uint32_t slot, std::uint32_t width, std::uint32_t number) {
    set<0>(number), set<1>(0 - width), even_columns<2>(), add_bits<2, 1>();
    over_rows(slot, []() SLUICE_INLINE {
        pad_vector<0, 0>(), pad_vector<odd, 1>(), pad_vector<right, 16>(), pad_vector<right + odd, 17>();
    });
}

/// The odd columns of the left face get the low 13 bits, just above the cut, in a number that cannot be denormal.
inline void split(std::uint32_t slot) {
    set<1, bits(2)>();
    over_rows(slot, []() SLUICE_INLINE {
        load<0>(), shift_left<0, 19>(), shift_right<0, 6>(), or_bits<0, 1>(), store<0, odd>();
    });
}

inline void join(std::uint32_t slot) {
    over_rows(slot, []() SLUICE_INLINE {
        load<0>(), load<1, odd>(), shift_left<1, 6>(), shift_right<1, 19>(), or_bits<0, 1>(), store_in_all_columns();
    });
}

}  // namespace sluice::detail::port::programs

#endif
