// Blackhole's faster untilize, which gives what the plain one does.
#pragma once

#include "api/compute/pack_untilize.h"

namespace ckernel {

template <uint32_t Width, bool Fp32 = DST_ACCUM_MODE>
void fast_untilize_init(uint32_t in, uint32_t out, SLUICE_SITE) {
    pack_untilize_init<1, Width>(in, out, site);
}

template <uint32_t Width, bool Fp32 = DST_ACCUM_MODE>
void fast_untilize_init_skip_remap(uint32_t in, uint32_t out, SLUICE_SITE) {
    fast_untilize_init<Width>(in, out, site);
}

template <uint32_t Width, bool Fp32 = DST_ACCUM_MODE>
void fast_untilize_block(uint32_t in, uint32_t out, uint32_t in_tile = 0, uint32_t out_tile = 0, SLUICE_SITE) {
    for (uint32_t i = 0; i < Width; ++i) {
        SLUICE_CALL(untilize, in, out, {1, Width, 1, i, in_tile + i, out_tile});
    }
}

template <uint32_t Width, bool Fp32 = DST_ACCUM_MODE>
void fast_untilize_uninit(uint32_t out, SLUICE_SITE) {
    pack_untilize_uninit(out, site);
}

}  // namespace ckernel
