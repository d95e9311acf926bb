// Element-wise ops whose second operand is one row, one column or one element.
#pragma once

#include "api/compute/eltwise_binary.h"

namespace ckernel {

template <EltwiseBinaryType Type, BroadcastType Kind>
void bcast_init(uint32_t, uint32_t, SLUICE_SITE) {
    SLUICE_CALL(init, binary_mode<Type, Kind>(), 0);
}

template <EltwiseBinaryType Type, BroadcastType Kind, bool Fp32 = DST_ACCUM_MODE>
void any_tiles_bcast(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t dest, uint32_t row = 0,
                     SLUICE_SITE) {
    SLUICE_CALL(math, binary_mode<Type, Kind>(), {a, b, a_tile, b_tile, dest, row});
}

#define SLUICE_BROADCAST(name, type, part, kind)                                                            \
    inline void name##_bcast_##part##_init(uint32_t a, uint32_t b, SLUICE_SITE) {                           \
        bcast_init<type, BroadcastType::kind>(a, b, site);                                                  \
    }                                                                                                       \
    template <bool Fp32 = DST_ACCUM_MODE>                                                                   \
    void name##_tiles_bcast_##part(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t dest, \
                                   uint32_t row = 0, SLUICE_SITE) {                                         \
        any_tiles_bcast<type, BroadcastType::kind>(a, b, a_tile, b_tile, dest, row, site);                  \
    }

#define SLUICE_BROADCASTS(name, type)                                                                                  \
    SLUICE_BROADCAST(name, type, rows, ROW)                                                                            \
    SLUICE_BROADCAST(name, type, cols, COL)                                                                            \
    SLUICE_BROADCAST(name, type, scalar, SCALAR)                                                                       \
    template <BroadcastType Kind, bool Fp32 = DST_ACCUM_MODE>                                                          \
    void name##_tiles_bcast(uint32_t a, uint32_t b, uint32_t a_tile, uint32_t b_tile, uint32_t dest, uint32_t row = 0, \
                            SLUICE_SITE) {                                                                             \
        any_tiles_bcast<type, Kind>(a, b, a_tile, b_tile, dest, row, site);                                            \
    }

SLUICE_BROADCASTS(add, EltwiseBinaryType::ELWADD)
SLUICE_BROADCASTS(sub, EltwiseBinaryType::ELWSUB)
SLUICE_BROADCASTS(mul, EltwiseBinaryType::ELWMUL)
#undef SLUICE_BROADCASTS
#undef SLUICE_BROADCAST

template <BroadcastType Kind, bool Fp32 = DST_ACCUM_MODE>
void unary_bcast_init(uint32_t, SLUICE_SITE) {
    SLUICE_CALL(init, {sluice_emu::Op::broadcast, static_cast<sluice_emu::Part>(Kind)}, 0);
}

template <BroadcastType Kind, bool Fp32 = DST_ACCUM_MODE>
void unary_bcast(uint32_t cb, uint32_t tile, uint32_t dest, SLUICE_SITE) {
    SLUICE_CALL(math, {sluice_emu::Op::broadcast, static_cast<sluice_emu::Part>(Kind)}, {cb, cb, tile, tile, dest});
}

template <BroadcastType Kind>
void unary_bcast_uninit(uint32_t, SLUICE_SITE) {
    SLUICE_CALL(init, {}, 0);
}

}  // namespace ckernel
