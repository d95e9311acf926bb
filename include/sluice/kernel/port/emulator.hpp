// What helpers tell the emulator, so that its reports fit them. On a chip these calls are empty.
#pragma once

#include <sluice/kernel/port/target.hpp>
#include <sluice/kernel/problem.hpp>

#include <cstdint>

namespace sluice::detail::port {

/// The calls that follow are made for the user's line `site`.
SLUICE_INLINE inline void called_from([[maybe_unused]] Site site) {
#ifdef SLUICE_EMULATOR
    sluice_emu::work_for({site.file, site.line});
#endif
}

/// Among the pages of the next push, those that nothing writes are padding.
SLUICE_INLINE inline void allow_padding([[maybe_unused]] std::uint32_t cb) {
#ifdef SLUICE_EMULATOR
    sluice_emu::allow_padding(cb);
#endif
}

}  // namespace sluice::detail::port
