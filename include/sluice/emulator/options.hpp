// How to open an emulator.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/kernel/rules.hpp>

#include <chrono>
#include <filesystem>
#include <functional>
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
};

}  // namespace sluice
