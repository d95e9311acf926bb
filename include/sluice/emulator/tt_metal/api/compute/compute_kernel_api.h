// The vector unit's ops that have no header of their own.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_OP(abs, false)
SLUICE_VECTOR_OP(square, false)
SLUICE_VECTOR_FORMULA(log, true, __builtin_logf(x))
SLUICE_VECTOR_FORMULA(exp2, true, __builtin_exp2f(x))
SLUICE_VECTOR_FORMULA(expm1, true, __builtin_expm1f(x))
SLUICE_VECTOR_FORMULA(tanh, true, __builtin_tanhf(x))
SLUICE_VECTOR_FORMULA(silu, true, x / (1 + __builtin_expf(-x)))
SLUICE_VECTOR_FORMULA(sign, false, (x > 0) - (x < 0))
SLUICE_VECTOR_FORMULA_OF(power, true, __builtin_powf(x, p))
SLUICE_VECTOR_FORMULA_OF(heaviside, false, x == 0 ? p : x > 0)
SLUICE_VECTOR_FORMULA_OF(unary_max, false, x < p ? p : x)
SLUICE_VECTOR_FORMULA_OF(unary_min, false, x > p ? p : x)

SLUICE_VECTOR_INIT(sigmoid, true)
template <VectorMode Mode = VectorMode::RC, auto...>
void sigmoid_tile(uint32_t dest, SLUICE_SITE) {
    sluice_emu::map_tile(
        sigmoid_needs, dest, site, [](float x) { return 1 / (1 + __builtin_expf(-x)); }, Mode);
}

SLUICE_VECTOR_INIT(power_iterative, false)
inline void power_iterative_tile(uint32_t dest, uint32_t exponent, SLUICE_SITE) {
    sluice_emu::map_tile(power_iterative_needs, dest, site, [=](float x) {
        const float power = __builtin_powif(x, static_cast<int>(exponent));
        return DST_ACCUM_MODE ? power : sluice_emu::cut_to_bfloat16(power);
    });
}

SLUICE_NOT_COVERED(sfpu_reduce_init)
SLUICE_NOT_COVERED(sfpu_reduce)

}  // namespace ckernel
