// A choice between two tiles of DEST, element by element.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

SLUICE_VECTOR_INIT(where, false)

template <DataFormat Format>
void where_tile(uint32_t condition, uint32_t if_true, uint32_t if_false, uint32_t out, SLUICE_SITE) {
    const float* test = SLUICE_CALL(dest_tile, where_needs, condition);
    const float* a = SLUICE_CALL(dest_tile, where_needs, if_true);
    const float* b = SLUICE_CALL(dest_tile, where_needs, if_false);
    float* result = SLUICE_CALL(dest_tile, where_needs, out);
    for (uint32_t i = 0; i < 1024; ++i) {
        result[i] = test[i] != 0 ? a[i] : b[i];
    }
}

}  // namespace ckernel
