// How math and pack hand DEST to each other.
#pragma once

#include "api/compute/common_globals.h"

namespace ckernel {

inline void tile_regs_acquire(SLUICE_SITE) { SLUICE_CALL(dest_step, sluice_emu::DestStep::acquire); }
inline void tile_regs_wait(SLUICE_SITE) { SLUICE_CALL(dest_step, sluice_emu::DestStep::wait); }

template <bool Fp32 = DST_ACCUM_MODE>
void tile_regs_commit(SLUICE_SITE) {
    SLUICE_CALL(dest_step, sluice_emu::DestStep::commit);
}

template <bool Fp32 = DST_ACCUM_MODE>
void tile_regs_release(SLUICE_SITE) {
    SLUICE_CALL(dest_step, sluice_emu::DestStep::release);
}

inline void acquire_dst(SLUICE_SITE) {
    tile_regs_acquire(site);
    tile_regs_wait(site);
}

template <bool Fp32 = DST_ACCUM_MODE>
void release_dst(SLUICE_SITE) {
    tile_regs_commit(site);
    tile_regs_release(site);
}

}  // namespace ckernel
