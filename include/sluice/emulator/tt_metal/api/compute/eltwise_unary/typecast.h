// Casts between the floating-point formats. The packer does all but the rounding to bfloat16.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(typecast, false)

template <uint32_t From, uint32_t To, bool Fp32 = DST_ACCUM_MODE>
void typecast_tile(uint32_t dest, SLUICE_SITE) {
    constexpr auto is_float = [](uint32_t code) {
        bool found = false;
        for (const sluice::DataTypeFormat& format : sluice::dtype_formats) {
            found = found || (format.metal_code == code && format.is_float);
        }
        return found;
    };
    static_assert(is_float(From) && is_float(To),
                  "the emulator's typecast_tile covers only Sluice's floating-point formats");
    if constexpr (static_cast<DataFormat>(To) == DataFormat::Float16_b) {
        sluice_emu::map_tile(typecast_needs, dest, site, sluice_emu::to_bfloat16);
    }
}

}  // namespace ckernel
