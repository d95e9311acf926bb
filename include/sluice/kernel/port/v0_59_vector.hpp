// Sluice's own `exp`, `log` and `rsqrt` for tt-metal 0.59, whose own miss the tolerance.
#pragma once

#include <sluice/kernel/port/vector_instructions.hpp>

#if defined(TRISC_MATH) && !SLUICE_DETAIL_CURRENT_METAL

#include "llk_math_eltwise_unary_sfpu_init.h"

#include <cstdint>

namespace sluice::detail::port::vector {

/// Calls `step()` for each 32 elements of a tile of DEST, with `sfpi::dst_reg[0]` on them.
template <class Step>
inline void over_tile(std::uint32_t slot, const Step& step) {
    ckernel::llk_math_eltwise_unary_sfpu_init<SfpuType::unused, false>();
    programs::over_tile(slot, step);
}

/// tt-metal's is off by 2% at an argument of 2, and by more beyond. This is 2^whole times a series in the fraction.
inline void exp(std::uint32_t slot) {
    over_tile(slot, []() SLUICE_INLINE {
        sfpi::vFloat biased = sfpi::dst_reg[0] * 1.44269504F + 127.0F;
        v_if(biased < 0.0F) { biased = 0.0F; }
        v_elseif(biased > 255.0F) { biased = 255.0F; }
        v_endif;
        constexpr float no_fraction = 8388608.0F;  // adding 2^23 rounds, and leaves the whole part in the mantissa
        const sfpi::vFloat rounded = biased + no_fraction;
        const sfpi::vFloat f = biased - (rounded - no_fraction);
        const sfpi::vFloat series = (((f * 0.00961813F + 0.05550411F) * f + 0.24022651F) * f + 0.69314718F) * f + 1.0F;
        sfpi::dst_reg[0] = series * sfpi::setexp(sfpi::vConst1, sfpi::exman9(rounded));
    });
}

/// tt-metal's is off by 0.014 near 1. The coefficients interpolate log(1 + t) / t at Chebyshev's points.
inline void log(std::uint32_t slot) {
    over_tile(slot, []() SLUICE_INLINE {
        const sfpi::vFloat x = sfpi::dst_reg[0];
        sfpi::vFloat exponent = sfpi::int32_to_float(sfpi::exexp_nodebias(x), 0) - 127.0F;
        sfpi::vFloat mantissa = sfpi::setexp(x, 127);
        v_if(mantissa > 1.41421356F) {
            mantissa = mantissa * 0.5F;
            exponent = exponent + 1.0F;
        }
        v_endif;
        const sfpi::vFloat t = mantissa - 1.0F;
        sfpi::vFloat series = (t * -0.14021623F + 0.21965708F) * t + -0.25433356F;
        series = ((series * t + 0.33265906F) * t + -0.49989480F) * t + 1.00000374F;
        sfpi::vFloat result = exponent * 0.69314718F + series * t;
        v_if(x < 0.0F) { result = __builtin_nanf(""); }
        v_endif;
        v_if(sfpi::exexp_nodebias(x) == 0) { result = -__builtin_inff(); }
        v_endif;
        sfpi::dst_reg[0] = result;
    });
}

/// tt-metal's takes 25 of Newton's steps, and still falls short above 1e8 or below 1e-8. Halving the bits starts
/// closer.
inline void rsqrt(std::uint32_t slot) {
    over_tile(slot, []() SLUICE_INLINE {
        const sfpi::vFloat x = sfpi::dst_reg[0];
        const sfpi::vInt half_bits = sfpi::reinterpret<sfpi::vInt>(sfpi::reinterpret<sfpi::vUInt>(x) >> 1);
        sfpi::vFloat y = sfpi::reinterpret<sfpi::vFloat>(sfpi::vInt(0x5f3759df) - half_bits);
        const sfpi::vFloat less_half = x * -0.5F;
        for (int step = 0; step < 3; ++step) {
            y = y * (less_half * y * y + 1.5F);
        }
        v_if(sfpi::exexp_nodebias(x) == 255) { y = 0.0F; }
        v_endif;
        v_if(x < 0.0F) { y = __builtin_nanf(""); }
        v_endif;
        v_if(sfpi::exexp_nodebias(x) == 0) { y = __builtin_inff(); }
        v_endif;
        sfpi::dst_reg[0] = y;
    });
}

}  // namespace sluice::detail::port::vector

#endif
