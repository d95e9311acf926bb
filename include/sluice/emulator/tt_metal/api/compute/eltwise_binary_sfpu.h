// Arithmetic between two tiles of DEST.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

#define SLUICE_VECTOR_BINARY(name, constants)                                              \
    SLUICE_VECTOR_INIT(name##_binary, constants)                                           \
    template <auto...>                                                                     \
    void name##_binary_tile(uint32_t a, uint32_t b, uint32_t out, SLUICE_SITE) {           \
        SLUICE_CALL(vector, name##_binary_needs, {sluice_emu::VectorOp::name, a, b, out}); \
    }

SLUICE_VECTOR_BINARY(add, false)
SLUICE_VECTOR_BINARY(sub, false)
SLUICE_VECTOR_BINARY(rsub, false)
SLUICE_VECTOR_BINARY(mul, false)
SLUICE_VECTOR_BINARY(div, true)
#undef SLUICE_VECTOR_BINARY

}  // namespace ckernel
