// The one translation unit that compiles the devices for the examples, the tests and the benchmarks.
#include "open_device.hpp"

#include <sluice/emulator/emulator.hpp>
#include <sluice/metalium/metalium.hpp>

namespace sluice::detail {

Device open_device(std::string_view kind, Arch arch) {
    if (kind == "metalium") {
        return open_metalium();
    }
    require(kind == "emulator", "there is no device called ", kind);
    return open_emulator({.arch = arch});
}

LaunchStats emulator_stats(const Device& device) { return last_launch_stats(device); }

}  // namespace sluice::detail
