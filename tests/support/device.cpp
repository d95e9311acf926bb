// Chooses the tests' device from the environment.
#include "device.hpp"

#include <devices/open_device.hpp>

#include <cstdlib>
#include <string_view>

namespace sluice::test {
namespace {

std::string_view setting(const char* name, std::string_view fallback) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    return value != nullptr && *value != '\0' ? value : fallback;
}

Device open_chosen() {
    const std::string_view arch = setting("SLUICE_TEST_ARCH", "wormhole");
    require(arch == "wormhole" || arch == "blackhole", "SLUICE_TEST_ARCH is wormhole or blackhole, not ", arch);
    return detail::open_device(setting("SLUICE_TEST_DEVICE", "emulator"),
                               arch == "wormhole" ? Arch::wormhole : Arch::blackhole);
}

}  // namespace

const Device& device() {
    static const Device shared = open_chosen();
    return shared;
}

bool on_emulator() { return setting("SLUICE_TEST_DEVICE", "emulator") == "emulator"; }

Device fresh_emulator(Arch arch) { return detail::open_device("emulator", arch); }

bool long_sweeps() { return setting("SLUICE_TEST_LONG", "0") != "0"; }

}  // namespace sluice::test
