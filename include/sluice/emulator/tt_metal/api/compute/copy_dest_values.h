// Copies within DEST.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

inline constexpr sluice_emu::VectorInit copy_dest_needs{"copy_dest_values_init", false};

inline void copy_dest_values_init(SLUICE_SITE) { SLUICE_CALL(vector_init, copy_dest_needs); }

template <auto...>
void copy_dest_values(uint32_t from, uint32_t to, SLUICE_SITE) {
    SLUICE_CALL(vector, copy_dest_needs, {sluice_emu::VectorOp::fill, from, from, to});
}

}  // namespace ckernel
