// What comes before the arithmetic that Highway compiles for each instruction set.
#pragma once

#include <sluice/emulator/core/abi.hpp>

// Older x86 sets would only add to the build time, and scalable vectors cannot be held in arrays.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

namespace sluice::detail::emu {

inline constexpr u32 sign_bit = 0x80000000;
inline constexpr u32 exponent_bits = 0x7f800000;
inline constexpr u32 bfloat16_bits = 0xffff0000;
inline constexpr u32 tf32_bits = 0xffffe000;

}  // namespace sluice::detail::emu
