// The one translation unit that compiles the devices for the examples, the tests and the benchmarks.
#include "open_device.hpp"

#include <sluice/emulator/emulator.hpp>
#include <sluice/metalium/metalium.hpp>

namespace sluice::detail {

Device open_device(std::string_view kind, Arch arch, void (*poll)()) {
    if (kind == "metalium") {
        return open_metalium({.poll = poll});
    }
    require(kind == "emulator", "there is no device called ", kind);
    EmulatorOptions options{.arch = arch};
    if (poll != nullptr) {
        options.interrupted = [poll] {
            poll();
            return false;
        };
    }
    return open_emulator(options);
}

Device open_device(const EmulatorOptions& options) { return open_emulator(options); }

}  // namespace sluice::detail
