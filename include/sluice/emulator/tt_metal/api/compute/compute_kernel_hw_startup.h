// The first call of a compute kernel.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

template <SrcOrder Order = SrcOrder::Regular>
void compute_kernel_hw_startup(uint32_t a, uint32_t b, uint32_t out, SLUICE_SITE) {
    SLUICE_CALL(start_up, Order == SrcOrder::Regular ? a : b, Order == SrcOrder::Regular ? b : a, out);
}

inline void compute_kernel_hw_startup(uint32_t in, uint32_t out, SLUICE_SITE) { SLUICE_CALL(start_up, in, in, out); }

}  // namespace ckernel
