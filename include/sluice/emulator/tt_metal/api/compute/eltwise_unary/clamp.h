// Bounds on each element, given as the bits of floats.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(clamp, false)

inline void clamp_tile(uint32_t dest, uint32_t low_bits, uint32_t high_bits, SLUICE_SITE) {
    const auto low = sluice_emu::cast_bits<float>(low_bits);
    const auto high = sluice_emu::cast_bits<float>(high_bits);
    sluice_emu::map_tile(clamp_needs, dest, site, [=](float x) { return x < low ? low : (x > high ? high : x); });
}

}  // namespace ckernel
