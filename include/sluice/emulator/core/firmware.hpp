// How the cores and kernels of a `Program` start and end.
#pragma once

#include <sluice/emulator/core/calls.hpp>
#include <sluice/emulator/reports/hang.hpp>

#include <array>
#include <cstring>

namespace sluice::detail::emu {

inline Format unpacked_format(const CircularBufferSpec& spec) {
    const bool to_dest = spec.dtype == DataType::float32 && spec.unpack_to_dest;
    return {spec.dtype, to_dest ? Format::Route::float32_to_dest : Format::Route::usual};
}

inline void start_core(Core& core) {
    for (Buffer* buffer : core.used) {
        buffer->format = unpacked_format(*buffer->spec);
        buffer->guarded = core.launch->guard != 0 && !buffer->spec->tensor;
        buffer->states.assign(buffer->spec->tensor ? 0 : buffer->pages, {});
    }
}

inline void end_output(Kernel& kernel) {
    if (!kernel.printed.empty()) {
        print(kernel, "\n", 1);
    }
}

inline void end_kernel(Kernel& kernel) {
    end_output(kernel);
    kernel.processor == Processor::compute ? end_compute(kernel) : end_transfers(kernel);
    kernel.core->ledger->advance();
}

/// What a kernel's fiber runs.
inline void run_kernel(void* argument) {
    Kernel& kernel = *static_cast<Kernel*>(argument);
    kernel.instance->entry(&kernel.link);
    Entry<end_kernel>::call(kernel, kernel.site);
    leave(kernel);
}

inline void start_kernel(Kernel& kernel, const KernelPlan& plan) {
    Core& core = *kernel.core;
    const u32 window = core.window;
    const u32 arguments = arguments_offset + static_cast<u32>(kernel.processor) * arguments_bytes;
    const auto count = static_cast<u32>(plan.args != nullptr ? plan.args->size() : 0);
    for (u32 i = 0; i < count; ++i) {
        const Argument& argument = (*plan.args)[i];
        const std::span<const u32> per_call = core.launch->per_call;
        u32 value = argument.per_call && !per_call.empty() ? per_call[*argument.per_call] : argument.value;
        if (argument.tensor) {
            const TensorStorage& tensor = core.launch->tensor(*argument.tensor);
            value += tensor.address() + (tensor.in_l1() ? window : 0);
        }
        std::memcpy(core.l1 + arguments + i * sizeof value, &value, sizeof value);
    }
    kernel.link = {&calls,
                   &kernel,
                   &kernel.site,
                   window,
                   window + arguments,
                   count,
                   static_cast<u8>(core.coord().x),
                   static_cast<u8>(core.coord().y)};
    kernel.fiber.start(run_kernel, &kernel);
    if (kernel.processor == Processor::compute) {
        static_cast<Settings&>(core.tensix) = {.config = plan.spec->compute};
        core.tensix.vector_inits.clear();
    }
}

inline constexpr std::array<Role, processors> roles{
    {{"reader", Processor::reader}, {"compute", Processor::compute}, {"writer", Processor::writer}}};

inline constexpr Firmware firmware{roles, true, start_core, start_kernel, check_leftovers};

}  // namespace sluice::detail::emu
