// The packer.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

struct ReluConfig {
    static constexpr ReluConfig none() { return {0}; }
    static constexpr ReluConfig zero() { return {1}; }
    static constexpr ReluConfig min_threshold(uint32_t threshold) { return {threshold << 16U | 2U}; }
    static constexpr ReluConfig max_threshold(uint32_t threshold) { return {threshold << 16U | 3U}; }
    static constexpr ReluConfig from_packed(uint32_t packed) { return {packed}; }

    uint32_t packed;
};

inline void pack_init(uint32_t, SLUICE_SITE) { SLUICE_CALL(set_packer, sluice_emu::PackSetting::plain, 0); }
inline void pack_reconfig_l1_acc(uint32_t on, SLUICE_SITE) {
    SLUICE_CALL(set_packer, sluice_emu::PackSetting::accumulate, on);
}
inline void pack_relu_config(ReluConfig config, SLUICE_SITE) {
    SLUICE_CALL(set_packer, sluice_emu::PackSetting::relu, config.packed);
}

template <bool OutOfOrder = false, bool Fp32 = DST_ACCUM_MODE>
void pack_tile(uint32_t dest, uint32_t cb, uint32_t tile = 0, SLUICE_SITE) {
    SLUICE_CALL(pack, dest, cb, OutOfOrder ? tile : sluice_emu::no_buffer);
}

template <bool Fp32 = DST_ACCUM_MODE>
void pack_block(uint32_t dest, uint32_t cb, uint32_t tiles, SLUICE_SITE) {
    for (uint32_t i = 0; i < tiles; ++i) {
        pack_tile(dest + i, cb, 0, site);
    }
}

}  // namespace ckernel
