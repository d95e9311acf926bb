// What the emulator counts during a launch.
#pragma once

#include <sluice/host/device.hpp>

#include <cstdint>

namespace sluice {

/// What one launch did. NoC bytes are all that kernels moved, so they include the DRAM bytes.
struct LaunchStats {
    std::uint64_t dram_bytes_read = 0;
    std::uint64_t dram_bytes_written = 0;
    std::uint64_t noc_bytes_read = 0;
    std::uint64_t noc_bytes_written = 0;
    std::uint32_t busy_cores = 0;  ///< Cores that wrote over the NoC, read into a tensor or popped a page.
};

namespace detail {

/// It lets a program read the counts without compiling the emulator.
class CountingBackend : public Backend {
public:
    virtual LaunchStats stats() const = 0;
};

}  // namespace detail

/// What the last launch on `device`, which must be an emulator, did.
inline LaunchStats last_launch_stats(const Device& device) {
    const detail::Turn turn(state_of(device));
    const auto* emulator = dynamic_cast<const detail::CountingBackend*>(&turn.backend());
    require(emulator != nullptr, "only the emulator counts what a launch did");
    return emulator->stats();
}

}  // namespace sluice
