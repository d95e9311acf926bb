// Letting go of the GIL while a device works, in a way that survives the interpreter's exit.
//
// At exit, Python ends a daemon thread as soon as it asks for the GIL, by unwinding its stack. That aborts the process
// if it passes a destructor or a `catch (...)`. So only the main thread asks for the GIL in the middle of its work.
// Another one gives its work up when the interpreter exits, and then sleeps until the process ends.
#pragma once

#include <nanobind/nanobind.h>
#include <pthread.h>
#include <unistd.h>
#include <sluice/host/error.hpp>

#include <atomic>
#include <chrono>
#include <thread>

namespace sluice::detail::python {

namespace nb = nanobind;

inline unsigned long main_thread = 0;  // NOLINT(google-runtime-int): Python's type for it
inline std::atomic<int> threads_at_work{0};

inline bool on_main_thread() { return PyThread_get_thread_ident() == main_thread; }

class Unlocked {
public:
    Unlocked() : counted_(!on_main_thread()) {
        threads_at_work += counted_ ? 1 : 0;
        state_ = PyEval_SaveThread();
    }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked() {
        threads_at_work -= counted_ ? 1 : 0;
        take_gil_or_sleep(state_);
    }

private:
    /// Not inlined, since a destructor that is being unwound aborts before it runs its own clean-ups.
    [[gnu::noinline]] static void take_gil_or_sleep(PyThreadState* state) {
        struct Sleep {
            bool unwound = true;
            ~Sleep() {
                while (unwound) {  // NOLINT(bugprone-infinite-loop): until the process ends
                    pause();
                }
            }
        } sleep;
        PyEval_RestoreThread(state);
        sleep.unwound = false;
    }

    bool counted_;
    PyThreadState* state_ = nullptr;
};

template <class Work>
auto without_gil(const Work& work) {
    const Unlocked unlocked;
    return work();
}

/// What a device calls while it works or waits. Ctrl-C ends the main thread's call, and the exit all others.
inline void check_for_interrupt() {
    if (on_main_thread()) {
        const nb::gil_scoped_acquire locked;
        if (PyErr_CheckSignals() != 0) {
            throw nb::python_error();
        }
    } else if (Py_IsInitialized() == 0) {
        throw DeviceError("the interpreter is exiting");
    }
}

/// Call it once, when the module loads.
inline void watch_threads() {
    main_thread =
        nb::cast<decltype(main_thread)>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    pthread_atfork(nullptr, nullptr, [] {
        main_thread = PyThread_get_thread_ident();
        threads_at_work = 0;
    });
    // Compilers must be stopped, their files removed and kernels ended before the process destroys its globals.
    Py_AtExit([] {
        while (threads_at_work > 0) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    });
}

}  // namespace sluice::detail::python
