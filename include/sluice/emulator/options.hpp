// How to open an emulator, and what it counts.
#pragma once

#include <sluice/host/chip.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <ostream>
#include <string>

namespace sluice {

struct EmulatorOptions {
    Arch arch = Arch::wormhole;
    unsigned threads = 0;               ///< Zero takes one for each CPU that the process may use.
    std::string compiler{};             ///< Empty takes $SLUICE_CXX, or else `c++`.
    std::filesystem::path cache_dir{};  ///< Empty takes $SLUICE_CACHE_DIR, or else `sluice` in the XDG cache.
    /// How long kernels may run with no push, pop, NoC write or return among them, before that is an endless spin.
    std::chrono::milliseconds watchdog{3000};
    /// Polled on the calling thread while it compiles or launches. If it returns true, that call throws `DeviceError`.
    std::function<bool()> interrupted{};
    std::ostream* print = nullptr;    ///< Where DPRINT goes. Null is the standard output.
    std::ostream* explain = nullptr;  ///< Gets a description of each program, after its first launch.
    std::filesystem::path trace{};    ///< Each launch writes its timeline here, as JSON that Perfetto opens.
    std::filesystem::path graph{};    ///< Each launch draws its dataflow here, for Graphviz.
};

/// What one launch did. NoC bytes are all that kernels moved, so they include the DRAM bytes.
struct LaunchStats {
    std::uint64_t dram_bytes_read = 0;
    std::uint64_t dram_bytes_written = 0;
    std::uint64_t noc_bytes_read = 0;
    std::uint64_t noc_bytes_written = 0;
    std::uint32_t busy_cores = 0;  ///< Cores that wrote over the NoC or popped a page.
};

}  // namespace sluice
