// The table through which kernels reach the runtime.
#pragma once

#include <sluice/emulator/core/pack.hpp>
#include <sluice/emulator/noc/noc.hpp>

#include <exception>
#include <iostream>
#include <mutex>

namespace sluice::detail::emu {

inline void unset_argument(Kernel& kernel, u32 index) {
    fault(kernel, Rule::unset_argument, "run-time argument ", index, " is read, but this core was given ",
          kernel.link.argument_count);
}

inline void failed_assert(Kernel& kernel, const char* condition) {
    fault(kernel, Rule::failed_assert, "ASSERT(", condition, ") does not hold");
}

/// Writes out whole lines, each under the name of its core and kernel.
inline void print(Kernel& kernel, const char* text, u32 length) {
    kernel.printed.append(text, length);
    Launch& launch = *kernel.core->launch;
    for (std::size_t end = 0; (end = kernel.printed.find('\n')) != std::string::npos;
         kernel.printed.erase(0, end + 1)) {
        const std::scoped_lock lock(launch.mutex);
        (launch.options.print != nullptr ? *launch.options.print : std::cout)
            << kernel.core->coord() << ' ' << kernel << ": " << kernel.printed.substr(0, end + 1) << std::flush;
    }
}

inline void poll_l1(Kernel& kernel) {
    poll(kernel);
    trust_writes(*kernel.core);
}

[[noreturn]] inline void leave(Kernel& kernel) {
    kernel.status = Status::ended;
    kernel.fiber.suspend(true);
    __builtin_unreachable();
}

/// No exception can pass through a kernel. So one ends the launch here, and the kernel is never resumed.
template <auto Function>
struct Entry;

template <class Result, class... Parameters, Result (*Function)(Kernel&, Parameters...)>
struct Entry<Function> {
    static Result call(Kernel& kernel, Site site, Parameters... parameters) {
        kernel.site = site;
        try {
            return Function(kernel, parameters...);
        } catch (...) {
            kernel.core->launch->fail(kernel.core->index, std::current_exception());
        }
        leave(kernel);
    }
};

inline constexpr Calls calls{
    .unset_argument = Entry<unset_argument>::call,
    .failed_assert = Entry<failed_assert>::call,
    .print = Entry<print>::call,
    .poll = Entry<poll_l1>::call,
    .reserve = Entry<reserve>::call,
    .push = Entry<push>::call,
    .wait = Entry<wait>::call,
    .pop = Entry<pop>::call,
    .can_reserve = Entry<can_reserve>::call,
    .can_wait = Entry<can_wait>::call,
    .write_address = Entry<write_address>::call,
    .read_address = Entry<read_address>::call,
    .page_bytes = Entry<page_bytes>::call,
    .capacity = Entry<capacity>::call,
    .allow_padding = Entry<allow_padding>::call,
    .read = Entry<read>::call,
    .write = Entry<write>::call,
    .write_word = Entry<write_word>::call,
    .barrier = Entry<barrier>::call,
    .semaphore = Entry<semaphore>::call,
    .wait_for_word = Entry<wait_for_word>::call,
    .start_up = Entry<start_up>::call,
    .set_format = Entry<set_format>::call,
    .init = Entry<init>::call,
    .end_tilize = Entry<end_tilize>::call,
    .set_packer = Entry<set_packer>::call,
    .dest_step = Entry<dest_step>::call,
    .math = Entry<math>::call,
    .tilize = Entry<tilize>::call,
    .untilize = Entry<untilize>::call,
    .pack = Entry<pack>::call,
    .vector_init = Entry<vector_init>::call,
    .vector = Entry<vector_step>::call,
    .dest_tile = Entry<dest_tile>::call,
};

inline void end_kernel(Kernel& kernel) {
    if (!kernel.printed.empty()) {
        print(kernel, "\n", 1);
    }
    kernel.processor == Processor::compute ? end_compute(kernel) : end_transfers(kernel);
    kernel.core->ledger->advance();
}

/// What a kernel's fiber runs.
inline void run_kernel(void* argument) {
    Kernel& kernel = *static_cast<Kernel*>(argument);
    kernel.instance->entry(kernel.link);
    Entry<end_kernel>::call(kernel, kernel.site);
    leave(kernel);
}

}  // namespace sluice::detail::emu
