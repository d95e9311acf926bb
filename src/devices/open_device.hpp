// Opens a device by its name. Programs link this in place of compiling each device's headers themselves.
#pragma once

#include <sluice/host/device.hpp>

#include <string_view>

namespace sluice::detail {

/// `kind` is "emulator" or "metalium". Only the emulator can choose its `arch`.
Device open_device(std::string_view kind, Arch arch);

}  // namespace sluice::detail
