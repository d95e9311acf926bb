// The emulator runs no instructions of the vector unit. These loops stand in for those of Sluice's programs that no
// call of tt-metal's can, and give the same results.
#pragma once

#include <sluice/kernel/port/target.hpp>

#if SLUICE_COMPUTE_KERNEL && defined(SLUICE_EMULATOR)

#include "sluice_vector.h"

#include <sluice/kernel/movement/padding.hpp>

#include <cstdint>

namespace sluice::detail::port::programs {

using sluice_emu::cast_bits;

/// Half of a row: the 16 elements that lie together in a face.
using Floats = float __attribute__((vector_size(64), aligned(4)));
using FourWords = std::int32_t __attribute__((vector_size(16), aligned(4), may_alias));

/// The widest vector that this CPU compares at once. g++ would compare a wider one element by element.
#if defined(__AVX512F__)
inline constexpr std::uint32_t lanes = 16;
#elif defined(__AVX2__)
inline constexpr std::uint32_t lanes = 8;
#else
inline constexpr std::uint32_t lanes = 4;
#endif
using Words = std::int32_t __attribute__((vector_size(4 * lanes), aligned(4), may_alias));

inline float* values_of(std::uint32_t slot, SLUICE_SITE) { return SLUICE_CALL(dest_tile, ckernel::abs_needs, slot); }

/// Calls `visit(left, right)` with the two halves of each row.
template <class Visit>
SLUICE_INLINE inline void over_rows(std::uint32_t slot, const Visit& visit) {
    float* const tile = values_of(slot);
    for (std::uint32_t row = 0; row < tile_side; ++row) {
        visit(tile + l1::face_row(row, 0) * 16, tile + l1::face_row(row, 16) * 16);
    }
}

SLUICE_INLINE inline void fill_row(float* left, float* right, float value) {
    const auto word = cast_bits<std::int32_t>(value);
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < 16 / lanes; ++i) {
        reinterpret_cast<Words*>(left)[i] = reinterpret_cast<Words*>(right)[i] = Words{} + word;
    }
}

/// Maps the bits of floats to integers in the order in which the vector unit sorts them, and back.
template <class T>
SLUICE_INLINE inline T ordered(T bits) {
    return bits ^ (bits >> 31 & 0x7fffffff);
}

template <class T>
SLUICE_INLINE inline T larger_or_nan(T largest, T other) {
    const T magnitude = other & 0x7fffffff;
    const T next = magnitude > 0x7f800000 ? magnitude : other;
    return ordered(next) > ordered(largest) ? next : largest;
}

inline void max_or_nan(std::uint32_t slot, std::uint32_t other) {
    auto* const largest = reinterpret_cast<Words*>(values_of(slot));
    const auto* const others = reinterpret_cast<const Words*>(values_of(other));
    for (std::uint32_t i = 0; i < 1024 / lanes; ++i) {
        largest[i] = larger_or_nan(largest[i], others[i]);
    }
}

inline void divide(std::uint32_t slot, std::uint32_t divisor, std::uint32_t /*reciprocal*/) {
    over_rows(slot, [by = cast_bits<float>(divisor)](float* left, float* right) {
        *reinterpret_cast<Floats*>(left) /= by, *reinterpret_cast<Floats*>(right) /= by;
    });
}

inline void round_to_bfloat16(std::uint32_t slot, SLUICE_SITE) {
    sluice_emu::map_tile(ckernel::abs_needs, slot, site,
                         [](float x) { return __builtin_isnan(x) ? x : sluice_emu::to_bfloat16(x); });
}

// Here the subtotals of a reduction are the left half of a tile.

/// Replaces each of them by `fold(subtotal, left, right)`, with the elements at its place in both halves of tile
/// `slot`.
template <class Fold>
SLUICE_INLINE inline void into_subtotals(std::uint32_t subtotals, std::uint32_t slot, const Fold& fold, SLUICE_SITE) {
    constexpr std::uint32_t face = 256 / lanes;
    auto* const to = reinterpret_cast<Words*>(values_of(subtotals));
    const auto [values, mask] = SLUICE_CALL(dest_operand, ckernel::abs_needs, slot);
    const auto* const tile = reinterpret_cast<const Words*>(values);
    const Words kept = Words{} + static_cast<std::int32_t>(mask);
    for (std::uint32_t left = 0; left < 4 * face; left += 2 * face) {
#pragma GCC unroll 4
        for (std::uint32_t i = left; i < left + face; ++i) {
            to[i] = fold(to[i], tile[i] & kept, tile[i + face] & kept);
        }
    }
}

template <bool Squares>
inline void add_to_subtotals(std::uint32_t subtotals, std::uint32_t slot) {
    into_subtotals(subtotals, slot, [](Words sums, Words left, Words right) SLUICE_INLINE {
        using Values = float __attribute__((vector_size(4 * lanes)));
        const auto a = cast_bits<Values>(left);
        const auto b = cast_bits<Values>(right);
        return cast_bits<Words>(cast_bits<Values>(sums) + (Squares ? a * a + b * b : a + b));
    });
}

inline void raise_subtotals(std::uint32_t subtotals, std::uint32_t slot) {
    into_subtotals(subtotals, slot, [](Words maxima, Words left, Words right) SLUICE_INLINE {
        return larger_or_nan(larger_or_nan(maxima, left), right);
    });
}

template <bool Maximum>
inline void total_of_subtotals(std::uint32_t slot, std::uint32_t subtotals) {
    const float* const values = values_of(subtotals);
    over_rows(slot, [=, tile = values_of(slot)](float* left, float* right) SLUICE_INLINE {
        const auto* const row = reinterpret_cast<const FourWords*>(values + (left - tile));
        const auto fold = [](FourWords a, FourWords b) {
            using Four = float __attribute__((vector_size(16)));
            return Maximum ? larger_or_nan(a, b) : cast_bits<FourWords>(cast_bits<Four>(a) + cast_bits<Four>(b));
        };
        FourWords all = fold(fold(row[0], row[2]), fold(row[1], row[3]));
        all = fold(all, FourWords{all[2], all[3], all[0], all[1]});
        fill_row(left, right, cast_bits<float>(fold(all, FourWords{all[1], all[0], all[3], all[2]})[0]));
    });
}

inline void spread_column(std::uint32_t slot) {
    over_rows(slot, [](float* left, float* right) { fill_row(left, right, *left); });
}

inline void spread_row(std::uint32_t slot) {
    const auto* const top = reinterpret_cast<const Floats*>(values_of(slot));
    over_rows(slot, [first = top[0], second = top[16]](float* left, float* right) {
        *reinterpret_cast<Floats*>(left) = first, *reinterpret_cast<Floats*>(right) = second;
    });
}

inline void pad_columns(std::uint32_t slot, std::uint32_t width, std::uint32_t number) {
    over_rows(slot, [=](float* left, float* right) {
        for (std::uint32_t col = width; col < tile_side; ++col) {
            (col < 16 ? left : right)[col % 16] = cast_bits<float>(number);
        }
    });
}

inline void split(std::uint32_t slot) {
    over_rows(slot, [](float* left, float* /*right*/) {
        for (std::uint32_t col = 0; col < 16; col += 2) {
            left[col + 1] = cast_bits<float>(cast_bits<std::uint32_t>(left[col]) << 19U >> 6U | 0x40000000U);
        }
    });
}

inline void join(std::uint32_t slot) {
    over_rows(slot, [](float* left, float* right) {
        const std::uint32_t low = cast_bits<std::uint32_t>(left[1]) << 6U >> 19U;
        fill_row(left, right, cast_bits<float>(cast_bits<std::uint32_t>(left[0]) | low));
    });
}

}  // namespace sluice::detail::port::programs

#endif
