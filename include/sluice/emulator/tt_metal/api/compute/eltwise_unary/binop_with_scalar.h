// Arithmetic between a tile of DEST and a number, given as the bits of a float.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(binop_with_scalar, false)

// Only rsub rounds to a 16-bit DEST.
#define SLUICE_WITH_SCALAR(name, op)                                                                             \
    template <bool Fp32 = DST_ACCUM_MODE>                                                                        \
    void name##_unary_tile(uint32_t dest, uint32_t bits, SLUICE_SITE) {                                          \
        using namespace sluice_emu;                                                                              \
        SLUICE_CALL(                                                                                             \
            vector, binop_with_scalar_needs,                                                                     \
            {VectorOp::op, dest, no_buffer, dest, cast_bits<float>(bits), 0xf, VectorOp::op != VectorOp::rsub}); \
    }

SLUICE_WITH_SCALAR(add, add)
SLUICE_WITH_SCALAR(sub, sub)
SLUICE_WITH_SCALAR(rsub, rsub)
SLUICE_WITH_SCALAR(mul, mul)
SLUICE_WITH_SCALAR(div, mul)  // the host passes the reciprocal
#undef SLUICE_WITH_SCALAR

}  // namespace ckernel
