// A compute kernel's direct reads of a CB. Its four verbs are those of every kernel.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

inline uint32_t get_tile_address(uint32_t cb, uint32_t tile, SLUICE_SITE) {
    return SLUICE_CALL(read_address, cb) + tile * SLUICE_CALL(page_bytes, cb);
}

inline uint32_t read_tile_value(uint32_t cb, uint32_t tile, uint32_t word, SLUICE_SITE) {
    return reinterpret_cast<const uint32_t*>(get_tile_address(cb, tile, site))[word];
}

}  // namespace ckernel
