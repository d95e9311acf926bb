// How a program for the vector unit goes through a tile of DEST.
//
// A vector holds every other element of four rows of one face. So four rows of the tile are four vectors: the even and
// the odd columns of the left face, and those of the right one.
#pragma once

#include <sluice/kernel/port/vector_instructions.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include "llk_math_eltwise_unary_sfpu_params.h"

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::detail::port::programs {

// In vectors, from a face's first.
inline constexpr std::uint32_t odd = 1;
inline constexpr std::uint32_t right = 8;
inline constexpr std::uint32_t below = 16;

/// Calls `over_face()` for each face of a tile of DEST that `mode` names. Loads and stores count their rows from that.
template <class OverFace>
SLUICE_INLINE inline void over_faces(std::uint32_t slot, ckernel::VectorMode mode, const OverFace& over_face) {
#if SLUICE_DETAIL_CURRENT_METAL
    _llk_math_eltwise_unary_sfpu_params_(over_face, slot, mode);
#else
    llk_math_eltwise_unary_sfpu_params<false>(over_face, slot, static_cast<int>(mode));
#endif
}

/// The walk that visits all 32 vectors.
struct WholeTile {
    static constexpr ckernel::VectorMode faces = ckernel::VectorMode::RC;
    static constexpr std::uint32_t length = 8;  ///< How far it goes from the start of each face, in vectors.
    static constexpr std::uint32_t next = 1;    ///< The distance between two vectors that it visits.

    template <Register From, std::uint32_t Vector>
    SLUICE_INLINE static void put() {
        store<From, Vector>();
    }
};

/// The same as one run through all four faces, which unrolls to four times the code.
struct InOneRun : WholeTile {
    static constexpr ckernel::VectorMode faces = ckernel::VectorMode::None;
    static constexpr std::uint32_t length = 32;
};

/// The walk that visits only the first vector, into which `collect_column` has put column 0.
struct FirstVector : InOneRun {
    static constexpr std::uint32_t length = 1;
};

/// The walk that visits only the 8 vectors that hold column 0, and puts each result in all columns.
struct EachRow {
    static constexpr ckernel::VectorMode faces = ckernel::VectorMode::C;
    static constexpr std::uint32_t length = 8;
    static constexpr std::uint32_t next = 2;

    template <Register From, std::uint32_t Vector = 0>
    SLUICE_INLINE static void put() {
        store<From, Vector>(), store<From, Vector + odd>();
        store<From, Vector + right>(), store<From, Vector + right + odd>();
    }
};

/// Calls `step()` for each `Vectors` vectors of a walk. Loads and stores count their rows from the first of those.
template <class Walk = WholeTile, std::uint32_t Vectors = 1, class Step>
inline void over_tile(std::uint32_t slot, const Step& step) {
    constexpr std::uint32_t span = Vectors * Walk::next;
    over_faces(slot, Walk::faces, [&] {
    // The compiler turns an unrolled loop into a replay, which takes the buffer that a product needs.
#pragma GCC unroll 0
        for (std::uint32_t i = 0; i < Walk::length; i += span) {
            step();
            sfpi::dst_reg += span == 1 ? 1 : 2;
            if constexpr (span == 4) {
                sfpi::dst_reg += 2;  // one instruction cannot go that far
            }
        }
    });
}

/// Calls `step(vector)` with each of these, as a constant.
template <std::uint32_t... Vector, class Step>
SLUICE_INLINE inline void for_each_vector(const Step& step) {
    (step(std::integral_constant<std::uint32_t, Vector>{}), ...);
}

template <std::uint32_t Span, class Step, std::uint32_t... I>
SLUICE_INLINE inline void at_each(const Step& step, std::integer_sequence<std::uint32_t, I...> /*all*/) {
    for_each_vector<I * Span...>(step);
}

/// The same for a step so short that a loop around it would show. It calls `step(first)` in a straight line for a whole
/// face, where `first` is a constant: the vector from which that call counts.
template <class Walk = WholeTile, std::uint32_t Vectors = 1, class Step>
inline void over_tile_unrolled(std::uint32_t slot, const Step& step) {
    constexpr std::uint32_t span = Vectors * Walk::next;
    over_faces(slot, Walk::faces, [&]() SLUICE_INLINE {
        at_each<span>(step, std::make_integer_sequence<std::uint32_t, (Walk::length + span - 1) / span>{});
    });
}

}  // namespace sluice::detail::port::programs

#endif
