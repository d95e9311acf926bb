// Sluice's own programs for the vector unit, where those of tt-metal 0.59 fall short. v0_59.hpp includes this.
#pragma once

#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/port/target.hpp>

#if defined(TRISC_MATH) && !SLUICE_DETAIL_CURRENT_METAL

#include "llk_math_eltwise_unary_sfpu_init.h"
#include "llk_math_eltwise_unary_sfpu_params.h"

#include <cstdint>

namespace sluice::detail::port::vector {

/// Calls `step()` for each 32 elements of a tile of DEST, with `sfpi::dst_reg[0]` on them.
template <class Step>
inline void over_tile(std::uint32_t slot, const Step& step) {
    ckernel::llk_math_eltwise_unary_sfpu_init<SfpuType::unused, false>();
    const auto over_face = [&] {
    // The compiler turns an unrolled loop into a replay, which takes the buffer that a product needs.
#pragma GCC unroll 0
        for (int i = 0; i < 8; ++i) {
            step();
            sfpi::dst_reg++;
        }
    };
    llk_math_eltwise_unary_sfpu_params<false>(over_face, slot);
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

/// In plain instructions, since the compiler's replay pass can crash on a number that SFPI loads at run time.
template <Unary Op>
inline void with_number(std::uint32_t slot, std::uint32_t bits) {
    using ckernel::p_sfpu;
    static constexpr std::uint32_t upper_half = 8;
    static constexpr std::uint32_t lower_half = 10;
#ifdef ARCH_BLACKHOLE
    static constexpr std::uint32_t stay = 7;  // the address mode that moves no counter
#else
    static constexpr std::uint32_t stay = 3;
#endif
    TT_SFPLOADI(p_sfpu::LREG1, upper_half, bits >> 16U);
    TT_SFPLOADI(p_sfpu::LREG1, lower_half, bits & 0xffffU);
    over_tile(slot, []() SLUICE_INLINE {
        if constexpr (Op == Unary::fill) {
            TTI_SFPSTORE(p_sfpu::LREG1, 0, stay, 0);
        } else {
            TTI_SFPLOAD(p_sfpu::LREG0, 0, stay, 0);
            constexpr std::uint32_t factor = Op == Unary::mul ? p_sfpu::LREG1 : p_sfpu::LCONST_1;
            constexpr std::uint32_t term = Op == Unary::mul ? p_sfpu::LCONST_0 : p_sfpu::LREG1;
            TTI_SFPMAD(p_sfpu::LREG0, factor, term, p_sfpu::LREG0, 0);
            TTI_SFPNOP;
            TTI_SFPSTORE(p_sfpu::LREG0, 0, stay, 0);
        }
    });
}

/// tt-metal's takes the lower of the two slots as its first operand and its result, whichever was named first.
template <Arithmetic Op>
inline void combine(std::uint32_t slot, std::uint32_t other) {
    over_tile(0, [=]() SLUICE_INLINE {
        constexpr std::uint32_t per_tile = 32;
        sfpi::vFloat a = sfpi::dst_reg[slot * per_tile];
        sfpi::vFloat b = sfpi::dst_reg[other * per_tile];
        if constexpr (Op == Arithmetic::max) {
            sfpi::vec_min_max(b, a);
        } else if constexpr (Op == Arithmetic::mul) {
            a = a * b;
        } else if constexpr (Op == Arithmetic::add) {
            a = a + b;
        } else {
            a = a - b;
        }
        sfpi::dst_reg[slot * per_tile] = a;
    });
}

}  // namespace sluice::detail::port::vector

#endif
