// The older start-up calls of a kernel that uses the vector unit.
#pragma once

#include "api/compute/tile_move_copy.h"

namespace ckernel {

template <bool Fp32 = DST_ACCUM_MODE>
void unary_op_init_common(uint32_t in, uint32_t out, SLUICE_SITE) {
    compute_kernel_hw_startup(in, out, site);
    copy_init(in, 0, 0, site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void init_sfpu(uint32_t in, uint32_t out, SLUICE_SITE) {
    unary_op_init_common(in, out, site);
}

}  // namespace ckernel
