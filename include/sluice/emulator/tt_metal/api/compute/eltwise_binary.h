// Element-wise add, sub and mul on the matrix unit.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <EltwiseBinaryType Type, BroadcastType Kind = BroadcastType::NONE,
          EltwiseBinaryReuseDestType Reuse = EltwiseBinaryReuseDestType::NONE>
constexpr sluice_emu::Mode binary_mode(bool accumulate = false) {
    using sluice_emu::Op;
    static_assert(Type != EltwiseBinaryType::ELWDIV && Type != EltwiseBinaryType::ELWLESS,
                  "the matrix unit only adds, subtracts and multiplies");
    return {Type == EltwiseBinaryType::ELWADD ? Op::add : (Type == EltwiseBinaryType::ELWSUB ? Op::sub : Op::mul),
            static_cast<sluice_emu::Part>(Kind), static_cast<sluice_emu::Reuse>(Reuse), accumulate};
}

template <bool Full, EltwiseBinaryType Type>
void binary_tiles_init(uint32_t, uint32_t, bool accumulate = false, SLUICE_SITE) {
    SLUICE_CALL(init, binary_mode<Type>(accumulate), 0);
}

inline void binary_op_init_common(uint32_t a, uint32_t b, uint32_t out, SLUICE_SITE) {
    SLUICE_CALL(dropped_call, "binary_op_init_common", "compute_kernel_hw_startup");
    compute_kernel_hw_startup(a, b, out, site);
}

#define SLUICE_BINARY(name, type)                                                                              \
    inline void name##_init(uint32_t a, uint32_t b, bool accumulate = false, SLUICE_SITE) {                    \
        binary_tiles_init<true, type>(a, b, accumulate, site);                                                 \
    }                                                                                                          \
    inline void name##_tiles_init(uint32_t a, uint32_t b, bool accumulate = false, SLUICE_SITE) {              \
        name##_init(a, b, accumulate, site);                                                                   \
    }                                                                                                          \
    template <bool Fp32 = DST_ACCUM_MODE>                                                                      \
    void name##_tiles(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t dest, SLUICE_SITE) {  \
        SLUICE_CALL(math, binary_mode<type>(), {a, b, a_tile, b_tile, dest});                                  \
    }                                                                                                          \
    template <bool Fp32 = DST_ACCUM_MODE>                                                                      \
    void name##_block(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t dest, uint32_t tiles, \
                      SLUICE_SITE) {                                                                           \
        for (uint32_t i = 0; i < tiles; ++i) {                                                                 \
            name##_tiles(a, b, a_tile + i, b_tile + i, dest + i, site);                                        \
        }                                                                                                      \
    }                                                                                                          \
    template <EltwiseBinaryReuseDestType Reuse>                                                                \
    void name##_reuse_dest_init(uint32_t, SLUICE_SITE) {                                                       \
        SLUICE_CALL(init, binary_mode<type, BroadcastType::NONE, Reuse>(), 0);                                 \
    }                                                                                                          \
    template <EltwiseBinaryReuseDestType Reuse, bool Fp32 = DST_ACCUM_MODE>                                    \
    void name##_reuse_dest_tiles(uint32_t cb, uint32_t tile, uint32_t dest, SLUICE_SITE) {                     \
        SLUICE_CALL(math, binary_mode<type, BroadcastType::NONE, Reuse>(), {cb, cb, tile, tile, dest});        \
    }

SLUICE_BINARY(add, EltwiseBinaryType::ELWADD)
SLUICE_BINARY(sub, EltwiseBinaryType::ELWSUB)
SLUICE_BINARY(mul, EltwiseBinaryType::ELWMUL)
#undef SLUICE_BINARY

// kernel_lib sets up the matrix unit with these three.
inline void mul_init(uint32_t a, uint32_t b, uint32_t accumulate, uint32_t /*line*/, SLUICE_SITE) {
    mul_init(a, b, accumulate != 0, site);
}

template <EltwiseBinaryType Type, BroadcastType Kind, MathFidelity Fidelity>
void llk_math_eltwise_binary_init(uint32_t, uint32_t, bool accumulate = false, SLUICE_SITE) {
    static_assert(Type != EltwiseBinaryType::ELWMUL || Fidelity == MATH_FIDELITY,
                  "the emulator multiplies at the kernel's own fidelity only");
    SLUICE_CALL(init, binary_mode<Type, Kind>(accumulate), 0);
}

template <BroadcastType Kind>
void llk_unpack_AB_init(uint32_t, uint32_t) {}

}  // namespace ckernel
