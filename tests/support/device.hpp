// The devices that tests run on.
#pragma once

#include <sluice/host/device.hpp>
#include <sluice/host/program.hpp>

#include <cstdint>

namespace sluice::test {

/// The device that all cases of a test program share. `SLUICE_TEST_DEVICE` is `emulator` (the default) or `metalium`,
/// and `SLUICE_TEST_ARCH` is `wormhole` (the default) or `blackhole`.
const Device& device();

/// Whether `device()` is the emulator. A simulator is slow, and hangs on a fault that the emulator would report.
bool on_emulator();

/// The emulated Wormhole that the cases of a test program share, whatever `device()` is.
const Device& emulator();

/// The bytes of L1 that a program's buffers take.
std::uint64_t buffer_bytes(const Program& program);

/// A new emulator, with an empty program cache.
Device fresh_emulator(Arch arch = Arch::wormhole);

/// Whether `SLUICE_TEST_LONG` asks for the long sweeps, as `./dev test --long` does.
bool long_sweeps();

}  // namespace sluice::test
