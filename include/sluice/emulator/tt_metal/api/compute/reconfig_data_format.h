// Changes of the formats that the unpackers and the packer are set for.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

inline void reconfig_data_format_srca(uint32_t old_cb, uint32_t cb, SLUICE_SITE) {
    SLUICE_CALL(set_format, sluice_emu::Port::src_a, old_cb, cb);
}
inline void reconfig_data_format_srcb(uint32_t old_cb, uint32_t cb, SLUICE_SITE) {
    SLUICE_CALL(set_format, sluice_emu::Port::src_b, old_cb, cb);
}
inline void reconfig_data_format_srca(uint32_t cb, SLUICE_SITE) {
    reconfig_data_format_srca(sluice_emu::no_buffer, cb, site);
}
inline void reconfig_data_format_srcb(uint32_t cb, SLUICE_SITE) {
    reconfig_data_format_srcb(sluice_emu::no_buffer, cb, site);
}

template <SrcOrder Order = SrcOrder::Regular>
void reconfig_data_format(uint32_t old_a, uint32_t a, uint32_t old_b, uint32_t b, SLUICE_SITE) {
    constexpr bool regular = Order == SrcOrder::Regular;
    reconfig_data_format_srca(regular ? old_a : old_b, regular ? a : b, site);
    reconfig_data_format_srcb(regular ? old_b : old_a, regular ? b : a, site);
}

template <SrcOrder Order = SrcOrder::Regular>
void reconfig_data_format(uint32_t a, uint32_t b, SLUICE_SITE) {
    reconfig_data_format<Order>(sluice_emu::no_buffer, a, sluice_emu::no_buffer, b, site);
}

template <bool TileShapeToo = false>
void pack_reconfig_data_format(uint32_t old_cb, uint32_t cb, SLUICE_SITE) {
    SLUICE_CALL(set_format, sluice_emu::Port::pack, old_cb, cb);
}

template <bool TileShapeToo = false>
void pack_reconfig_data_format(uint32_t cb, SLUICE_SITE) {
    pack_reconfig_data_format(sluice_emu::no_buffer, cb, site);
}

// The parts of `reconfig_data_format_srca`, which upstream's kernel_lib calls one by one.

enum class p_dim_stride_target { IGNORE };

template <bool Fp32, p_dim_stride_target Strides>
void llk_unpack_reconfig_data_format_srca(uint32_t old_cb, uint32_t cb, SLUICE_SITE) {
    reconfig_data_format_srca(old_cb, cb, site);
}

template <bool Fp32>
void llk_math_reconfig_data_format_srca(uint32_t, uint32_t) {}

}  // namespace ckernel
