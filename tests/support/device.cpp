// Chooses the tests' device from the environment.
#include "device.hpp"

#include <sluice/emulator/emulator.hpp>
#include <sluice/metalium/metalium.hpp>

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
    const std::string_view kind = setting("SLUICE_TEST_DEVICE", "emulator");
    require(kind == "emulator" || kind == "metalium", "SLUICE_TEST_DEVICE is emulator or metalium, not ", kind);
    return kind == "metalium" ? open_metalium() : fresh_emulator(arch == "wormhole" ? Arch::wormhole : Arch::blackhole);
}

}  // namespace

const Device& device() {
    static const Device shared = open_chosen();
    return shared;
}

bool on_emulator() { return setting("SLUICE_TEST_DEVICE", "emulator") == "emulator"; }

const Device& emulator() {
    static const Device shared = fresh_emulator();
    return shared;
}

std::uint64_t buffer_bytes(const Program& program) {
    std::uint64_t bytes = 0;
    for (const auto& buffer : program.buffers) {
        bytes += std::uint64_t{buffer.pages} * buffer.page_bytes;
    }
    return bytes;
}

Device fresh_emulator(Arch arch) { return open_emulator({.arch = arch}); }

bool long_sweeps() { return setting("SLUICE_TEST_LONG", "0") != "0"; }

}  // namespace sluice::test
