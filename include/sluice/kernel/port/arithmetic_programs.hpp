// Sums, differences and products of tiles in DEST. Each step takes four vectors, so that none waits for a result.
#pragma once

#include <sluice/kernel/port/vector_walks.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs {

// Each starts to combine register `A` with register `B`.
struct Plus {
    template <Register A, Register B>
    SLUICE_INLINE static void start() {
        start_multiply_add<A, A, one, B>();
    }
};
struct Minus {
    template <Register A, Register B>
    SLUICE_INLINE static void start() {
        start_multiply_add<A, B, minus_one, A>();
    }
};
struct Times {
    template <Register A, Register B>
    SLUICE_INLINE static void start() {
        start_multiply_add<A, A, B>();
    }
};

/// Combines the registers 0 to 3 with these.
template <class Op, Register A, Register B, Register C, Register D>
SLUICE_INLINE inline void combine_four() {
    Op::template start<0, A>(), Op::template start<1, B>(), Op::template start<2, C>(), Op::template start<3, D>();
    if constexpr (!DST_ACCUM_MODE && __is_same(Op, Times)) {  // as tt-metal's, which cuts only sums
        set<7, 0x8000>(), add_bits<0, 7>(), add_bits<1, 7>(), add_bits<2, 7>(), add_bits<3, 7>();
    }
}

template <class Op>
inline void of_tiles(std::uint32_t slot, std::uint32_t other) {
    over_faces(0, ckernel::VectorMode::None, [=] {
#pragma GCC unroll 0
        for (int i = 0; i < 8; ++i) {
            load<0, 0>(slot), load<1, 1>(slot), load<2, 2>(slot), load<3, 3>(slot);
            load<4, 0>(other), load<5, 1>(other), load<6, 2>(other), load<7, 3>(other);
            combine_four<Op, 4, 5, 6, 7>();
            store<0, 0>(slot), store<1, 1>(slot), store<2, 2>(slot), store<3, 3>(slot);
            sfpi::dst_reg += 2;
            sfpi::dst_reg += 2;  // one step cannot be that long
        }
    });
}

/// Combines four vectors of the tile with register `With`.
template <class Op, Register With, std::uint32_t A, std::uint32_t B, std::uint32_t C, std::uint32_t D>
SLUICE_INLINE inline void update_four() {
    load<0, A>(), load<1, B>(), load<2, C>(), load<3, D>();
    combine_four<Op, With, With, With, With>();
    store<0, A>(), store<1, B>(), store<2, C>(), store<3, D>();
}

/// `other` comes after `slot`, and each of its rows holds one value.
template <class Op>
inline void with_column(std::uint32_t slot, std::uint32_t other) {
    over_tile_unrolled<EachRow>(slot, [ahead = other - slot](auto first) SLUICE_INLINE {
        constexpr std::uint32_t rows = decltype(first)::value;
        load<4, rows>(ahead), update_four<Op, 4, rows, rows + odd, rows + right, rows + right + odd>();
    });
}

template <class Op, Register With, std::uint32_t First>
SLUICE_INLINE inline void update_columns() {
    update_four<Op, With, First, First + 2, First + 4, First + 6>();
    update_four<Op, With, below + First, below + First + 2, below + First + 4, below + First + 6>();
}

/// `other` comes after `slot`, and its row 0 stands for all.
template <class Op>
inline void with_row(std::uint32_t slot, std::uint32_t other) {
    over_faces(slot, ckernel::VectorMode::R, [ahead = other - slot]() SLUICE_INLINE {
        load<0>(ahead), move<1, 0>(), move<2, 0>(), move<3, 0>();
        load<4, odd>(ahead), move<5, 4>(), move<6, 4>(), move<7, 4>();
        transpose_rows(), move<5, 0>();
        update_columns<Op, 5, 0>(), update_columns<Op, 4, odd>();
    });
}

}  // namespace sluice::detail::port::programs

#endif
