// How a kernel enters the runtime and leaves it, and the calls that do not depend on its kernel API.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/noc.hpp>
#include <sluice/emulator/noc/semaphores.hpp>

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
    kernel.has_polled = true;
    poll(kernel);
    trust_writes(*kernel.core);
}

[[noreturn]] inline void leave(Kernel& kernel) {
    kernel.status = Status::ended;
    kernel.fiber.suspend(true);
    __builtin_unreachable();
}

/// What a call means for a kernel that may be polling. One that only `asks` for an address, say, means nothing.
enum class Errand : u8 { works, asks, invalidates };

[[gnu::noinline]] inline void enter_watched(Kernel& kernel, Errand errand) {
    if (kernel.core->races != nullptr) {
        kernel.core->races->enter(kernel, errand != Errand::works);
    }
    if (errand == Errand::invalidates) {
        kernel.spin.invalidate();
    } else if (errand == Errand::works) {
        kernel.spin.clear();
        if (const auto& random = kernel.core->launch->random; random && (*random)() % 4 == 0) {
            block(kernel, Status::ready);
        }
    }
}

/// No exception can pass through a kernel. So one ends the launch here, and the kernel is never resumed.
template <auto Function, Errand Purpose = Errand::works>
struct Entry;

template <class Result, class... Parameters, Result (*Function)(Kernel&, Parameters...), Errand Purpose>
struct Entry<Function, Purpose> {
    /// For a call that says its line.
    static Result call(Kernel& kernel, Site site, Parameters... parameters) {
        kernel.site = site;
        return run<true>(kernel, parameters...);
    }

    /// For one whose line the stack must tell.
    static Result locating(Kernel& kernel, Parameters... parameters) {
        kernel.frame = __builtin_frame_address(0);
        return run<true, true>(kernel, parameters...);
    }

    /// For one that is too frequent to look for its line before a report needs it.
    static Result quickly(Kernel& kernel, Parameters... parameters) {
        kernel.frame = __builtin_frame_address(0);
        return run<false>(kernel, parameters...);
    }

private:
    template <bool Announces, bool Locates = false>
    [[gnu::always_inline]] static Result run(Kernel& kernel, Parameters... parameters) {
        try {
            if constexpr (Locates) {
                locate(kernel);
            }
            if (Announces && kernel.is_watched) [[unlikely]] {
                enter_watched(kernel, Purpose);
            }
            return Function(kernel, parameters...);
        } catch (...) {
            kernel.core->launch->fail(kernel.core->index, std::current_exception());
        }
        leave(kernel);
    }
};

/// Comes before a load or a store of a kernel that is watched. A loop that polls gives up its turn here.
inline void touch(Kernel& kernel, u64 address, u64 bytes, bool is_store, const void* instruction) {
    races::Checker* races = kernel.core->races;
    const Range range{address % window_bytes, address % window_bytes + bytes};
    if (bytes != 0 && range.end <= kernel.core->memory->l1_tensors.space().end) {
        Spin::Load* same = !is_store && bytes <= sizeof(u32) ? &kernel.spin.note(instruction, range.begin) : nullptr;
        if (is_store) {
            kernel.spin.clear();
        } else if (kernel.spin.is_stuck()) {
            locate(kernel);
            poll(kernel);
        }
        if (races != nullptr) {
            is_store ? races->store(kernel, range, instruction) : races->load(kernel, range, instruction, same);
        }
        if (same != nullptr) {
            same->is_invalidated = false;
        }
    }
    kernel.frame = nullptr;
}

}  // namespace sluice::detail::emu
