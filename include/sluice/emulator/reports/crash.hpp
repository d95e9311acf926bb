// Says what a kernel did when the host's processor stopped it with a signal.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/regions.hpp>

#include <csignal>
#include <exception>
#include <utility>

namespace sluice::detail::emu {

inline void report_crash(Kernel& kernel) try {
    constexpr const char* when = " some time after this call";
    switch (std::exchange(kernel.crash_signal, 0)) {
        case 0: return;
        case SIGFPE:
            fault(kernel, Rule::crash, "an integer is divided by zero", when,
                  "; check each divisor that comes from a run-time argument");
        case SIGABRT: fault(kernel, Rule::crash, "the kernel aborts", when, ", as a failed assert() does");
        case SIGILL:
        case SIGTRAP:
            fault(kernel, Rule::crash, "the kernel reaches a trap", when,
                  ", which compilers also put where behaviour is undefined");
        default: break;
    }
    if (kernel.fiber.overflowed_at(kernel.crash_address)) {
        fault(kernel, Rule::crash, "the kernel's stack overflows", when,
              "; keep large arrays in a CB, and bound any recursion");
    }
    if (constexpr Range registers{0xffb00000, u64{1} << 32U}; registers.meets(kernel.crash_address, 1)) {
        fault(kernel, Rule::not_covered, "the emulator does not cover the chip's register at ",
              Hex{kernel.crash_address}, ", which is used", when);
    }
    fault(kernel, Rule::out_of_bounds, "a pointer to ", Hex{kernel.crash_address}, " is used", when,
          ", and that is not in L1; take addresses from get_write_ptr, get_read_ptr, get_semaphore or "
          "Argument::address_of");
} catch (const KernelFault&) {
    kernel.core->launch->fail(kernel.core->index, std::current_exception());
}

}  // namespace sluice::detail::emu
