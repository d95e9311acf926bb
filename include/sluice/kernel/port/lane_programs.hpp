// Sluice's programs for the vector unit that move elements within a tile of a float32 DEST.
#pragma once

#include <sluice/kernel/port/vector_walks.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs {

/// Gives each lane of register 0 the combination of the eight in its row. `combine` folds register 1 into register 0.
template <class Combine>
SLUICE_INLINE inline void fold_lanes(const Combine& combine) {
    rotate<1, 0>(), rotate<1, 1>(), rotate<1, 1>(), rotate<1, 1>(), combine();
    rotate<1, 0>(), rotate<1, 1>(), combine();
    rotate<1, 0>(), combine();
}

// A reduction along rows keeps a tile of subtotals, which comes after the tiles that it takes in. It uses only one
// vector for each four rows, and so has eight subtotals for a row.

/// Loads four rows of a tile to the registers from `To` on.
template <Register To, std::uint32_t First>
SLUICE_INLINE inline void load_rows() {
    load<To, First>(), load<To + 1, First + right>(), load<To + 2, First + odd>(), load<To + 3, First + right + odd>();
}

/// Adds the elements of tile `slot`, or their squares, to the subtotals. Two sets of four rows take turns.
template <bool Squares>
inline void add_to_subtotals(std::uint32_t subtotals, std::uint32_t slot) {
    over_tile_unrolled<EachRow, 2>(slot, [ahead = subtotals - slot](auto first) SLUICE_INLINE {
        constexpr std::uint32_t upper = decltype(first)::value;
        constexpr std::uint32_t lower = upper + EachRow::next;
        load_rows<0, upper>(), load_rows<4, lower>();
        if constexpr (Squares) {
            start_multiply_add<0, 0, 0>(), start_multiply_add<4, 4, 4>();
            start_multiply_add<0, 1, 1, 0>(), start_multiply_add<4, 5, 5, 4>();
            start_multiply_add<0, 2, 2, 0>(), start_multiply_add<4, 6, 6, 4>();
            start_multiply_add<0, 3, 3, 0>(), start_multiply_add<4, 7, 7, 4>();
        } else {
            start_multiply_add<0, 0, one, 1>(), start_multiply_add<2, 2, one, 3>();
            start_multiply_add<4, 4, one, 5>(), start_multiply_add<6, 6, one, 7>();
            start_multiply_add<0, 0, one, 2>(), start_multiply_add<4, 4, one, 6>();
        }
        load<1, upper>(ahead), load<5, lower>(ahead);
        start_multiply_add<0, 0, one, 1>(), start_multiply_add<4, 4, one, 5>();
        store<0, upper>(ahead), store<4, lower>(ahead);
    });
}

/// A positive NaN sorts above all numbers and so wins by itself. A negative one sorts below, and is found there.
inline void raise_subtotals(std::uint32_t subtotals, std::uint32_t slot) {
    set<5, infinity>();
    over_tile_unrolled<EachRow>(slot, [ahead = subtotals - slot](auto first) SLUICE_INLINE {
        constexpr std::uint32_t rows = decltype(first)::value;
        load_rows<0, rows>(), load<4, rows>(ahead);
        sort<0, 1>(), sort<2, 3>(), sort<0, 2>(), sort<1, 3>(), sort<3, 4>();
        only_where_nan<0, 5, 0>([]() SLUICE_INLINE { set<4, not_a_number>(); });
        store<4, rows>(ahead);
    });
}

/// Fills each row of tile `slot` with the sum or the maximum of its subtotals.
template <bool Maximum>
inline void total_of_subtotals(std::uint32_t slot, std::uint32_t subtotals) {
    over_tile<EachRow>(slot, [ahead = subtotals - slot]() SLUICE_INLINE {
        load<0>(ahead), fold_lanes([]() SLUICE_INLINE { Maximum ? sort<1, 0>() : multiply_add<0, 0, one, 1>(); });
        EachRow::put<0>();
    });
}

/// Each lane gets its column in a face's vector of even columns.
template <Register To>
SLUICE_INLINE inline void even_columns() {
    set<To, 14>(), and_bits<To, lane_numbers>();
}

/// Moves column 0, which has four values in each of eight vectors, into the first vector alone.
inline void collect_column(std::uint32_t slot) {
    even_columns<2>();
    over_tile<FirstVector>(slot, []() SLUICE_INLINE {
        load<0, below + 6>();
        for_each_vector<below + 4, below + 2, below, 6, 4, 2, 0>([](auto vector) SLUICE_INLINE {
            rotate<0, 0>();
            only_where<2, Is::all_zeros>([]() SLUICE_INLINE { load<0, decltype(vector)::value>(); });
        });
        store<0>();
    });
}

/// Puts it back, and leaves other values in the other columns.
inline void restore_column(std::uint32_t slot) {
    over_tile<FirstVector>(slot, []() SLUICE_INLINE {
        load<0>();
        for_each_vector<below + 6, below + 4, below + 2, below, 6, 4, 2>(
            [](auto vector) SLUICE_INLINE { rotate<0, 0>(), store<0, decltype(vector)::value>(); });
    });
}

inline void spread_column(std::uint32_t slot) {
    even_columns<2>();
    over_tile<EachRow>(slot, []() SLUICE_INLINE {
        load<0>(), only_where<2, Is::nonzero>([]() SLUICE_INLINE { set<0, 0>(); });
        fold_lanes([]() SLUICE_INLINE { or_bits<0, 1>(); }), EachRow::put<0>();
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
    over_tile<EachRow>(slot, []() SLUICE_INLINE {
        pad_vector<0, 0>(), pad_vector<odd, 1>(), pad_vector<right, 16>(), pad_vector<right + odd, 17>();
    });
}

/// The odd columns of the left face get the low 13 bits, just above the cut, in a number that cannot be denormal.
inline void split(std::uint32_t slot) {
    set<1, bits(2)>();
    over_tile<EachRow>(slot, []() SLUICE_INLINE {
        load<0>(), shift_left<0, 19>(), shift_right<0, 6>(), or_bits<0, 1>(), store<0, odd>();
    });
}

inline void join(std::uint32_t slot) {
    over_tile_unrolled<EachRow>(slot, [](auto first) SLUICE_INLINE {
        constexpr std::uint32_t rows = decltype(first)::value;
        load<0, rows>(), load<1, rows + odd>(), shift_left<1, 6>(), shift_right<1, 19>(), or_bits<0, 1>();
        EachRow::put<0, rows>();
    });
}

}  // namespace sluice::detail::port::programs

#endif
