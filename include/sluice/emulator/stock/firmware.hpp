// How the cores and kernels of a launch of tt-metal's start and end.
#pragma once

#include <sluice/emulator/stock/calls.hpp>
#include <sluice/emulator/stock/traps.hpp>

#include <algorithm>
#include <memory>

namespace sluice::detail::emu::stock {

inline void start_core(Core& core) {
    prepare_traps();
    if (!core.units) {
        core.units = std::make_shared<Units>(core.memory->blackhole);
    }
    reset(*core.units);
    std::fill_n(core.l1 + counts_offset, counts_bytes + processor_slots * scratch_bytes, std::byte{0});
    for (const BufferPlan& plan : core.launch->plan.cores[core.index].buffers) {
        Rings::Ring& ring = core.units->rings.rings[plan.spec->index];
        ring.format = plan.format;
        ring.given = plan.given;
    }
}

inline void end_kernel(Kernel& kernel) {
    end_transfers(kernel);
    kernel.core->ledger->advance();
}

/// What a kernel's fiber runs.
inline void run_kernel(void* argument) {
    Kernel& kernel = *static_cast<Kernel*>(argument);
    Core& core = *kernel.core;
    Units& units = *core.units;
    const Chip& chip = core.memory->chip;
    const Start start{nullptr,           &calls,
                      &kernel,           &units.registers,
                      &units.math.lanes, &units.rings.interfaces[kernel.role],
                      core.window,       chip.noc_y[core.coord().y] << noc_side_bits | chip.noc_x[core.coord().x],
                      kernel.role,       instruction_of(kernel, 0).thread_index(),
                      kernel.is_watched};
    kernel.instance->entry(&start);
    Entry<end_kernel>::call(kernel, kernel.site);
    leave(kernel);
}

inline void start_kernel(Kernel& kernel, const KernelPlan& /*plan*/) {
    kernel.link.window = kernel.core->window;
    kernel.fiber.start(run_kernel, &kernel);
}

inline constexpr Firmware firmware{roles, false, start_core, start_kernel, check_leftovers, mend};

}  // namespace sluice::detail::emu::stock
