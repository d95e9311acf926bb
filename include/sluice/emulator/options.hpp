// How to open an emulator.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/kernel/rules.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace sluice {

struct EmulatorOptions {
    Arch arch = Arch::wormhole;
    unsigned threads = 0;               ///< Zero takes one for each CPU that the process may use.
    std::string compiler{};             ///< Empty takes $SLUICE_CXX, or else `c++`.
    std::filesystem::path cache_dir{};  ///< Empty takes $SLUICE_CACHE_DIR, or else `sluice` in the XDG cache.
    /// How long kernels may run with no push, pop, NoC write or return among them, before that is an endless spin.
    std::chrono::milliseconds watchdog{3000};
    /// Polled on each calling thread while it compiles, launches or waits for its turn. If it returns true, that call
    /// throws `DeviceError`.
    std::function<bool()> interrupted{};
    std::ostream* print = nullptr;    ///< Where DPRINT goes. Null is the standard output.
    std::ostream* explain = nullptr;  ///< Gets a description of each program, after its first launch.
    std::filesystem::path trace{};    ///< Each launch writes its timeline here, as JSON that Perfetto opens.
    std::filesystem::path graph{};    ///< Each launch draws its dataflow here, for Graphviz.
    /// Without it, a kernel that is only untidy runs on, and the standard error gets a list when the device closes.
    bool strict = true;
    std::vector<Rule> allow{};  ///< Rules that are not checked, wherever the emulator can go on without them.
    /// Names any two accesses that nothing orders, whichever came first in this run.
    bool races = false;
    /// Varies the order of the kernels and the landing of transfers, in the same way each time.
    std::optional<std::uint64_t> seed{};
};

namespace detail {

/// Whether kernels show the emulator their own loads and stores.
inline bool watches_kernels(const EmulatorOptions& options) { return options.races || options.seed; }

}  // namespace detail

}  // namespace sluice
