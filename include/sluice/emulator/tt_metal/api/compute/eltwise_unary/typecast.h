// Casts between the floating-point formats. The packer does all but the rounding to bfloat16.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(typecast, false)

template <uint32_t From, uint32_t To, bool Fp32 = DST_ACCUM_MODE>
void typecast_tile(uint32_t dest, SLUICE_SITE) {
    constexpr auto is_float = [](uint32_t code) {
        const auto format = static_cast<DataFormat>(code);
        return format == DataFormat::Float32 || format == DataFormat::Float16_b || format == DataFormat::Bfp8_b;
    };
    static_assert(is_float(From) && is_float(To), "the emulator's typecast_tile covers no integer format");
    if constexpr (static_cast<DataFormat>(To) == DataFormat::Float16_b) {
        sluice_emu::map_tile(typecast_needs, dest, site, sluice_emu::to_bfloat16);
    }
}

}  // namespace ckernel
