// Both devices, apart from the bindings so that an edit to either side rebuilds only that side.
#include <sluice/emulator/emulator.hpp>
#include <sluice/metalium/metalium.hpp>

#include <string_view>

namespace sluice::detail::python {

Device open_polled_device(std::string_view kind, Arch arch, bool (*interrupted)()) {
    if (kind == "emulator") {
        return open_emulator({.arch = arch, .interrupted = interrupted});
    }
    return open_metalium({.poll = [interrupted] {
        if (interrupted()) {
            throw DeviceError("the call was interrupted");
        }
    }});
}

}  // namespace sluice::detail::python
