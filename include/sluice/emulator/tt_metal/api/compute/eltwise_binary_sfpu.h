// Arithmetic between two tiles of DEST.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

// A 16-bit DEST cuts a sum or a difference unless it is told to round.
#define SLUICE_VECTOR_SUM(name)                                                                             \
    SLUICE_VECTOR_INIT(name##_binary, false)                                                                \
    template <DstRoundingMode Rounding = DstRoundingMode::Default, bool Fp32 = DST_ACCUM_MODE>              \
    void name##_binary_tile(uint32_t a, uint32_t b, uint32_t out, SLUICE_SITE) {                            \
        SLUICE_CALL(vector, name##_binary_needs,                                                            \
                    {sluice_emu::VectorOp::name, a, b, out, 0, 0xf, Rounding == DstRoundingMode::Default}); \
    }

#define SLUICE_VECTOR_BINARY(name, constants)                                              \
    SLUICE_VECTOR_INIT(name##_binary, constants)                                           \
    template <auto...>                                                                     \
    void name##_binary_tile(uint32_t a, uint32_t b, uint32_t out, SLUICE_SITE) {           \
        SLUICE_CALL(vector, name##_binary_needs, {sluice_emu::VectorOp::name, a, b, out}); \
    }

#define SLUICE_VECTOR_COMPARISON(name, op)                                              \
    SLUICE_VECTOR_INIT(name##_binary, false)                                            \
    inline void name##_binary_tile(uint32_t a, uint32_t b, uint32_t out, SLUICE_SITE) { \
        const float* x = SLUICE_CALL(dest_tile, name##_binary_needs, a);                \
        const float* y = SLUICE_CALL(dest_tile, name##_binary_needs, b);                \
        float* result = SLUICE_CALL(dest_tile, name##_binary_needs, out);               \
        for (uint32_t i = 0; i < 1024; ++i) {                                           \
            result[i] = x[i] op y[i] ? 1 : 0;                                           \
        }                                                                               \
    }

SLUICE_VECTOR_COMPARISON(eq, ==)
SLUICE_VECTOR_COMPARISON(ne, !=)
SLUICE_VECTOR_COMPARISON(lt, <)
SLUICE_VECTOR_COMPARISON(le, <=)
SLUICE_VECTOR_COMPARISON(gt, >)
SLUICE_VECTOR_COMPARISON(ge, >=)
SLUICE_VECTOR_SUM(add)
SLUICE_VECTOR_SUM(sub)
SLUICE_VECTOR_SUM(rsub)
SLUICE_VECTOR_BINARY(mul, false)
SLUICE_VECTOR_BINARY(div, true)
#undef SLUICE_VECTOR_COMPARISON
#undef SLUICE_VECTOR_SUM
#undef SLUICE_VECTOR_BINARY

}  // namespace ckernel
