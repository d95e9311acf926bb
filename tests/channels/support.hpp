// A chip of 130 cores, and launches on it that no device runs.
#pragma once

#include <sluice/host.hpp>
#include <support/catch.hpp>

#include "kernels.hpp"

#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace launches {

inline Chip large_chip() {
    Chip chip{Arch::blackhole, std::vector<std::uint32_t>(13), std::vector<std::uint32_t>(10), 1'400'000};
    std::iota(chip.noc_x.begin(), chip.noc_x.end(), 1);
    std::iota(chip.noc_y.begin(), chip.noc_y.end(), 2);
    return chip;
}

template <class Kernels>
using ArgumentsOf = typename ProgramFactory<Kernels>::Arguments;

/// The factory's program on a grid. `arguments(core)` gives each core's.
template <class Kernels, class Arguments>
Program program_on(std::uint32_t width, std::uint32_t height, const Arguments& arguments) {
    ProgramFactory<Kernels> factory({});
    for (const CoreCoord core : CoreRangeSet({{0, 0}, {width - 1, height - 1}}).cores()) {
        factory.on(core, arguments(core));
    }
    return factory.program();
}

/// Why that program is refused, or else "accepted".
template <class Kernels, class Arguments>
std::string verdict_on(std::uint32_t width, std::uint32_t height, const Arguments& arguments) {
    try {
        program_on<Kernels>(width, height, arguments);
        return "accepted";
    } catch (const CompileError& error) {
        return error.what();
    }
}

}  // namespace launches
