// The library sluice::emulator: the one translation unit of a build that compiles the emulator.
#include <sluice/emulator/backend.hpp>
#include <sluice/emulator/emulator.hpp>

#include <memory>
#include <utility>

namespace sluice {

Device open_emulator(EmulatorOptions options) {
    return Device(std::make_unique<detail::emu::Emulator>(std::move(options)));
}

}  // namespace sluice
