// The exponential.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

enum class InputClamping : uint8_t { None, ClampToNegative };

template <bool Fast>
inline constexpr sluice_emu::VectorInit exp_needs{Fast ? "exp_tile_init<true>" : "exp_tile_init", true};
inline float fast_exp_scale = 1;

template <bool Fast = false, uint32_t Scale = 0x3f800000, auto...>
void exp_tile_init(SLUICE_SITE) {
    fast_exp_scale = sluice_emu::cast_bits<float>(Scale);
    SLUICE_CALL(vector_init, exp_needs<Fast>);
}

template <bool Fast = false, bool Scaled = false, auto...>
void exp_tile(uint32_t dest, VectorMode mode = VectorMode::RC, uint16_t scale = 0x3f80, SLUICE_SITE) {
    using sluice_emu::VectorOp;
    const float factor = Fast ? fast_exp_scale : (Scaled ? sluice_emu::cast_bits<float>(uint32_t{scale} << 16U) : 1);
    sluice_emu::with_scalar(exp_needs<Fast>, Fast ? VectorOp::fast_exp : VectorOp::exp, dest, factor, site, mode);
}

}  // namespace ckernel
