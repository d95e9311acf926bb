// How a kernel enters the runtime and leaves it, and the calls that do not depend on its kernel API.
#pragma once

#include <sluice/emulator/noc/noc.hpp>

#include <exception>
#include <iostream>
#include <mutex>

namespace sluice::detail::emu {

inline void failed_assert(Kernel& kernel, const char* condition) {
    breach(kernel, Rule::failed_assert, "ASSERT(", condition, ") does not hold");
}

/// It stops nothing, since a kernel for tt-metal 0.59 has to make such calls.
inline void dropped_call(Kernel& kernel, const char* call, const char* successor) {
    Launch& launch = *kernel.core->launch;
    if (launch.findings.is_first_warning(kernel.site)) {
        std::cerr << concat("sluice: warning: ", kernel.site, ": current tt-metal has dropped ", call,
                            ", so this kernel ", "will not compile there; call ", successor, '\n');
    }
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

inline void end_output(Kernel& kernel) {
    if (!kernel.printed.empty()) {
        print(kernel, "\n", 1);
    }
}

}  // namespace sluice::detail::emu
