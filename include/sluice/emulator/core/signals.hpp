// Takes the thread back from a kernel that crashes, or that spins in its own code and makes no call to the runtime.
#pragma once

#include <sluice/emulator/core/worker.hpp>

#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <mutex>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace sluice::detail::emu {

/// The watchdog sends this to a worker that gets no further. By default a process ignores it.
inline constexpr int nudge_signal = SIGURG;

[[gnu::tls_model("initial-exec")]] inline thread_local Worker* this_worker = nullptr;

/// The chip has no denormals, and the tile arithmetic relies on that.
inline void flush_denormals() {
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040U);
#else
    u64 control = 0;
    asm volatile("mrs %0, fpcr\n orr %0, %0, #0x1000000\n msr fpcr, %0" : "+r"(control));
#endif
}

/// The kernel that a signal is meant for, if any. A nudge may stop only the kernel's own code. A crash is the kernel's
/// wherever it has called or jumped to, unless another process sent the signal.
inline Kernel* interrupted_kernel(const siginfo_t& info, void* context) {
    Kernel* kernel = this_worker != nullptr ? this_worker->running.load(std::memory_order_relaxed) : nullptr;
    if (info.si_signo != nudge_signal) {
        return info.si_code > 0 || (info.si_code == SI_TKILL && info.si_pid == getpid()) ? kernel : nullptr;
    }
#ifdef __x86_64__
    const auto counter = static_cast<u64>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
#else
    const u64 counter = static_cast<ucontext_t*>(context)->uc_mcontext.pc;
#endif
    return kernel != nullptr && kernel->instance->code.holds(counter, 1) ? kernel : nullptr;
}

/// Handles `Signal` where it interrupts a kernel, and hands it on to the earlier handler anywhere else.
template <int Signal>
class Handler {
public:
    static void install() {
        struct sigaction action {};
        action.sa_sigaction = handle;
        action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART;
        sigaction(Signal, nullptr, &earlier);
        // A stack that has overflowed has no room for the handler. A nudge stays on the kernel's, which it returns to.
        action.sa_flags |= Signal == SIGSEGV ? SA_ONSTACK : 0;
        sigaction(Signal, &action, nullptr);
    }

    static void uninstall() { sigaction(Signal, &earlier, nullptr); }

private:
    static void handle(int number, siginfo_t* info, void* context) {
        if (Kernel* kernel = interrupted_kernel(*info, context)) {
            if (Signal == nudge_signal) {
                poll(*kernel);
            } else if (const auto mend = kernel->core->launch->plan.firmware.mend;
                       mend == nullptr || !mend(*kernel, *info, context)) {
                kernel->crash_signal = Signal;
                kernel->crash_address = reinterpret_cast<std::uintptr_t>(info->si_addr);
                leave(*kernel);
            }
        } else if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
            if (Signal != nudge_signal) {
                sigaction(Signal, &earlier, nullptr);
                static_cast<void>(raise(Signal));
            }
        } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
            earlier.sa_sigaction(number, info, context);
        } else {
            earlier.sa_handler(number);
        }
    }

    static inline struct sigaction earlier {};
};

/// The handlers are in place only while a launch runs, since test runners and interpreters keep setting their own.
template <int... Signals>
class HandlersFor {
public:
    HandlersFor() {
        // A child that is forked while another thread holds the mutex could never launch.
        [[maybe_unused]] static const int guarded =
            pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
        const std::scoped_lock lock(mutex);
        if (launches++ == 0) {
            (Handler<Signals>::install(), ...);
        }
    }
    HandlersFor(const HandlersFor&) = delete;
    HandlersFor& operator=(const HandlersFor&) = delete;
    ~HandlersFor() {
        const std::scoped_lock lock(mutex);
        if (--launches == 0) {
            (Handler<Signals>::uninstall(), ...);
        }
    }

private:
    static inline std::mutex mutex;
    static inline unsigned launches = 0;
};

using Handlers = HandlersFor<nudge_signal, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT>;

/// The stack on which the calling thread handles a kernel's overflow, while this lives.
class SignalStack {
public:
    explicit SignalStack(const Mapping& memory) {
        const stack_t stack{memory.data(), 0, memory.size()};
        sigaltstack(&stack, &earlier_);
    }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;
    ~SignalStack() { sigaltstack(&earlier_, nullptr); }

    static constexpr std::size_t bytes = std::size_t{128} << 10U;

private:
    stack_t earlier_{};
};

/// Makes the calling thread `worker`'s. The process's own signals, such as Ctrl-C, go to its other threads.
inline void adopt_thread(Worker& worker) {
    this_worker = &worker;
    flush_denormals();
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_SETMASK, &signals, nullptr);
}

}  // namespace sluice::detail::emu
