// What a kernel may do on the chip, but the host's processor stops.
//
// A kernel may turn a run-time argument into a pointer. That is an offset in L1, near zero, where the host has no
// memory. The one instruction is then run again from a copy, with a segment that starts at the core's window. It costs
// microseconds, which is bearable because the addresses of CBs, semaphores and arguments already lie in the window.
#pragma once

#include <sluice/emulator/core/state.hpp>

#include <ucontext.h>

#include <csignal>
#include <cstring>

#ifdef __x86_64__
#include <asm/prctl.h>
#include <sys/syscall.h>
#endif

namespace sluice::detail::emu::stock {

#ifdef __x86_64__

/// Each thread has one.
class Detour {
public:
    Detour() {
        if (mprotect(copy_.data(), copy_.size(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
            fail_system("make a page for code");
        }
    }

    /// Runs the instruction at the program counter with `base` added to its address, and traps after it.
    void begin(greg_t* registers, u64 base) {
        if (std::exchange(base_, base) != base) {
            syscall(SYS_arch_prctl, ARCH_SET_GS, base);
        }
        origin_ = registers[REG_RIP];
        *copy_.data() = gs_prefix;
        std::memcpy(copy_.data() + 1, reinterpret_cast<const void*>(origin_), 15);  // NOLINT(performance-no-int-to-ptr)
        registers[REG_RIP] = reinterpret_cast<greg_t>(copy_.data());
        registers[REG_EFL] |= trap_flag;
    }

    /// Says whether the thread was on a detour.
    bool end(greg_t* registers) {
        if (origin_ == 0) {
            return false;
        }
        registers[REG_RIP] += std::exchange(origin_, 0) - reinterpret_cast<greg_t>(copy_.data() + 1);
        registers[REG_EFL] &= ~trap_flag;
        return true;
    }

    std::array<u32, 4> clock{};  ///< The chip's wall clock, which only delays read.

private:
    static constexpr std::byte gs_prefix{0x65};
    static constexpr greg_t trap_flag = 0x100;

    Mapping copy_{4096};
    greg_t origin_ = 0;
    u64 base_ = 0;
};

inline Detour& detour() {
    static thread_local Detour own;
    return own;
}

/// On RISC-V a division by zero gives all ones, and leaves the dividend as the remainder. TT-NN relies on that when it
/// starts idle cores with arguments of zero.
inline bool skip_division(greg_t* registers) {
    const auto* code = reinterpret_cast<const u8*>(registers[REG_RIP]);  // NOLINT(performance-no-int-to-ptr)
    const u8* at = code + (*code == 0x66 ? 1 : 0);
    const bool is_wide = (*at & 0xf8U) == 0x48;
    at += (*at & 0xf0U) == 0x40 ? 1 : 0;
    if (*at != 0xf7) {
        return false;
    }
    const u32 mode = at[1] >> 6U;
    const bool has_index = mode != 3 && at[1] % 8 == 4;
    const bool has_no_base = mode == 0 && at[has_index ? 2 : 1] % 8 == 5;
    registers[REG_RIP] += at - code + 2 + (has_index ? 1 : 0) + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
    registers[REG_RDX] = is_wide ? registers[REG_RAX] : registers[REG_RAX] & 0xffffffff;
    registers[REG_RAX] = is_wide ? -1 : 0xffffffff;
    return true;
}

inline void prepare_traps() { detour(); }

inline bool mend(Kernel& kernel, const siginfo_t& info, void* context) {
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    if (detour().end(registers)) {
        return info.si_signo == SIGTRAP;
    }
    if (!kernel.instance->code.holds(static_cast<u64>(registers[REG_RIP]), 1)) {
        return false;
    }
    constexpr Range wall_clock{0xffb121f0, 0xffb121fc};
    const auto address = reinterpret_cast<std::uintptr_t>(info.si_addr);
    if (info.si_signo != SIGSEGV || info.si_code == SI_KERNEL) {
        return info.si_signo == SIGFPE && skip_division(registers);
    }
    if (address < kernel.core->memory->l1_tensors.space().end) {
        detour().begin(registers, kernel.core->window);
    } else if (wall_clock.meets(address, 1)) {
        std::array<u32, 4>& clock = detour().clock;
        clock[0] += 1000;
        clock[1] = clock[2] += clock[0] < 1000 ? 1 : 0;
        detour().begin(registers, reinterpret_cast<std::uintptr_t>(clock.data()) - wall_clock.begin);
    } else {
        return false;
    }
    return true;
}

#else

inline void prepare_traps() {}
inline bool mend(Kernel& /*kernel*/, const siginfo_t& /*info*/, void* /*context*/) { return false; }

#endif

}  // namespace sluice::detail::emu::stock
