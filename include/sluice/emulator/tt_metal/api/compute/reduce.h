// Sums and maximums over the rows, the columns or the whole of a tile.
#pragma once

#include "api/compute/common.h"

namespace ckernel {

template <PoolType Pool, ReduceDim Dim>
constexpr sluice_emu::Mode reduce_mode() {
    using sluice_emu::Part;
    static_assert(Pool != PoolType::MIN, "the matrix unit has no MIN reduce");
    return {Pool == PoolType::MAX ? sluice_emu::Op::max : sluice_emu::Op::sum,
            Dim == ReduceDim::REDUCE_ROW ? Part::column : (Dim == ReduceDim::REDUCE_COL ? Part::row : Part::scalar)};
}

template <PoolType Pool, ReduceDim Dim, bool Fp32 = DST_ACCUM_MODE>
void reduce_init(uint32_t, uint32_t, uint32_t, SLUICE_SITE) {
    constexpr sluice_emu::Mode mode = reduce_mode<Pool, Dim>();
    SLUICE_CALL(init, mode, 0);
    SLUICE_CALL(set_packer, sluice_emu::PackSetting::mask, static_cast<uint32_t>(mode.part));
}

inline void reduce_uninit(uint32_t = 0, SLUICE_SITE) { SLUICE_CALL(set_packer, sluice_emu::PackSetting::mask, 0); }

template <PoolType Pool, ReduceDim Dim, bool Fp32 = DST_ACCUM_MODE>
void reduce_tile(uint32_t in, uint32_t scaler, uint32_t tile, uint32_t scaler_tile, uint32_t dest, SLUICE_SITE) {
    SLUICE_CALL(math, (reduce_mode<Pool, Dim>()), {in, scaler, tile, scaler_tile, dest});
}

template <PoolType Pool, ReduceDim Dim, bool Fp32 = DST_ACCUM_MODE>
void reduce_block(uint32_t in, uint32_t scaler, uint32_t tile, uint32_t scaler_tile, uint32_t dest, uint32_t tiles,
                  SLUICE_SITE) {
    for (uint32_t i = 0; i < tiles; ++i) {
        reduce_tile<Pool, Dim>(in, scaler, tile + i, scaler_tile, dest + i, site);
    }
}

// The parts of `reduce_init` and `reduce_uninit`, which upstream's kernel_lib calls one by one.

template <PoolType Pool, ReduceDim Dim>
void llk_unpack_AB_reduce_init(uint32_t, uint32_t) {}

template <PoolType Pool, ReduceDim Dim, bool Fp32, MathFidelity Fidelity>
void llk_math_reduce_init(uint32_t, uint32_t, SLUICE_SITE) {
    SLUICE_CALL(init, (reduce_mode<Pool, Dim>()), 0);
}

template <ReduceDim Dim, PackMode Packing>
void llk_pack_reduce_mask_config(uint32_t, SLUICE_SITE) {
    SLUICE_CALL(set_packer, sluice_emu::PackSetting::mask,
                static_cast<uint32_t>(reduce_mode<PoolType::SUM, Dim>().part));
}

inline void llk_pack_reduce_mask_clear(SLUICE_SITE) { reduce_uninit(0, site); }

}  // namespace ckernel
