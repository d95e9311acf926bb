// Takes the thread back from a kernel that spins or crashes in its own code, where it makes no call to the runtime.
#pragma once

#include <sluice/emulator/core/worker.hpp>

#include <pthread.h>
#include <ucontext.h>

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

/// The kernel whose own code the signal interrupted, if any.
inline Kernel* interrupted_kernel(void* context) {
    Kernel* kernel = this_worker != nullptr ? this_worker->running.load(std::memory_order_relaxed) : nullptr;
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
        // A handler for stack overflows needs its own stack. Workers have none, so they stay on the kernel's.
        action.sa_flags |= Signal == SIGSEGV ? earlier.sa_flags & SA_ONSTACK : 0;
        sigaction(Signal, &action, nullptr);
    }

    static void uninstall() { sigaction(Signal, &earlier, nullptr); }

private:
    static void handle(int number, siginfo_t* info, void* context) {
        if (Kernel* kernel = interrupted_kernel(context)) {
            if (Signal == nudge_signal) {
                poll(*kernel);
            } else {
                kernel->bad_address = reinterpret_cast<std::uintptr_t>(info->si_addr);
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
class Handlers {
public:
    Handlers() {
        // A child that is forked while another thread holds the mutex could never launch.
        [[maybe_unused]] static const int guarded =
            pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
        const std::scoped_lock lock(mutex);
        if (launches++ == 0) {
            Handler<nudge_signal>::install();
            Handler<SIGSEGV>::install();
        }
    }
    Handlers(const Handlers&) = delete;
    Handlers& operator=(const Handlers&) = delete;
    ~Handlers() {
        const std::scoped_lock lock(mutex);
        if (--launches == 0) {
            Handler<nudge_signal>::uninstall();
            Handler<SIGSEGV>::uninstall();
        }
    }

private:
    static inline std::mutex mutex;
    static inline unsigned launches = 0;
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
