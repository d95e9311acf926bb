// Calls that tt-metal has dropped. They still run here, with a warning that names what took their place.
#pragma once

#include "api/compute/compute_kernel_hw_startup.h"

namespace ckernel {

inline void binary_op_init_common(uint32_t a, uint32_t b, uint32_t out) {
    SLUICE_CALL(dropped_call, "binary_op_init_common", "compute_kernel_hw_startup");
    compute_kernel_hw_startup(a, b, out);
}

}  // namespace ckernel
