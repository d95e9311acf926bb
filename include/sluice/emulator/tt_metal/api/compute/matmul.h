// Products of tiles, added to DEST.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

inline void matmul_init(uint32_t, uint32_t, uint32_t transpose = 0, SLUICE_SITE) {
    SLUICE_CALL(init, {sluice_emu::Op::matmul, {}, {}, transpose != 0}, 0);
}

inline void matmul_block_init(uint32_t a, uint32_t b, uint32_t transpose = 0, uint32_t = 1, uint32_t = 1, uint32_t = 1,
                              SLUICE_SITE) {
    matmul_init(a, b, transpose, site);
}

inline void mm_uninit(uint32_t, uint32_t, SLUICE_SITE) { SLUICE_CALL(init, {}, 0); }

inline void matmul_tiles(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t dest, SLUICE_SITE) {
    SLUICE_CALL(math, {sluice_emu::Op::matmul}, {a, b, a_tile, b_tile, dest});
}

/// One step along the inner dimension: a column of `a`, whose rows lie `inner` tiles apart, times a row of `b`.
inline void matmul_block(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t dest, uint32_t,
                         uint32_t columns, uint32_t rows, uint32_t inner, SLUICE_SITE) {
    for (uint32_t row = 0; row < rows; ++row) {
        for (uint32_t column = 0; column < columns; ++column) {
            matmul_tiles(a, b, a_tile + row * inner, b_tile + column, dest + row * columns + column, site);
        }
    }
}

}  // namespace ckernel
