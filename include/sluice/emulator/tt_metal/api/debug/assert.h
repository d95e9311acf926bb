// Assertions, which the emulator always checks.
#pragma once

namespace sluice_emu {

constexpr void check(bool holds, const char* condition, SLUICE_SITE) {
    if (!holds) {
        SLUICE_CALL(failed_assert, condition);
    }
}

}  // namespace sluice_emu

#define ASSERT(condition, ...) ::sluice_emu::check(static_cast<bool>(condition), #condition)
#define ASSERT_ENABLED 1
#define WAYPOINT(name)
