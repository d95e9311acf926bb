// Opens a device by its name. Programs link this in place of compiling each device's headers themselves.
#pragma once

#include <sluice/emulator/options.hpp>
#include <sluice/host/device.hpp>

#include <string_view>

namespace sluice::detail {

/// `kind` is "emulator" or "metalium". Only the emulator can choose its `arch`.
/// The device calls `poll` now and then while it works, and what that throws ends the call.
Device open_device(std::string_view kind, Arch arch, void (*poll)() = nullptr);

/// An emulator, with all of its options.
Device open_device(const EmulatorOptions& options);

}  // namespace sluice::detail
