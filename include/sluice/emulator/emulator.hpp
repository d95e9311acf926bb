// A device that runs kernels on the CPU, and is stricter than silicon.
//
// The CMake target `sluice::emulator` holds the emulator in a static library, and this header then only declares it.
// Without that target, the emulator is compiled in each file that includes this header.
#pragma once

#include <sluice/emulator/options.hpp>
#include <sluice/emulator/stats.hpp>
#include <sluice/host/device.hpp>
#include <sluice/host/include_dir.hpp>

#ifndef SLUICE_DETAIL_COMPILED_EMULATOR
#include <sluice/emulator/backend.hpp>

#include <memory>
#include <utility>
#endif

namespace sluice {

/// Opens an emulated chip. Throws `DeviceError` if there is no compiler for its kernels.
#ifdef SLUICE_DETAIL_COMPILED_EMULATOR
Device open_emulator(EmulatorOptions options = {});
#else
inline Device open_emulator(EmulatorOptions options = {}) {
    return Device(std::make_unique<detail::emu::Emulator>(std::move(options)));
}
#endif

}  // namespace sluice
