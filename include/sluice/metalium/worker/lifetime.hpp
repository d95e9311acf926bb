// Ties the lives of the host, the worker and the simulator together: when one ends, so do those that it started.
#pragma once

#include <sluice/metalium/protocol.hpp>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>
#include <thread>

namespace sluice::detail::metalium {

/// Ends the worker and its compilers when the host's end of the socket closes, even if tt-metal is blocked.
inline void end_with_host(const std::filesystem::path& scratch) {
    std::thread([scratch] {
        pollfd host{worker_socket, POLLRDHUP, 0};
        while (::poll(&host, 1, -1) <= 0) {
        }
        const pid_t group = ::getpid();
        if (::fork() == 0) {  // only from outside the group can its files be removed after the last write
            ::setsid();
            ::kill(-group, SIGKILL);
            for (std::error_code error;
                 std::filesystem::remove_all(scratch, error), error == std::errc::directory_not_empty;) {
            }
            ::_exit(0);
        }
    }).detach();
}

/// The variable that names the real run.sh. tt-metal passes no arguments, not even a program name.
inline constexpr const char* supervised_script = "SLUICE_SUPERVISED_SCRIPT";

/// Returns a folder that tt-metal takes for `simulator`, but whose run.sh is this program.
inline std::filesystem::path supervised(const std::filesystem::path& simulator, const std::filesystem::path& scratch) {
    std::filesystem::path folder = scratch / "simulator";
    std::filesystem::create_directory(folder);
    for (const auto& entry : std::filesystem::directory_iterator(simulator)) {
        if (entry.path().filename() != "run.sh") {
            std::filesystem::create_symlink(entry.path(), folder / entry.path().filename());
        }
    }
    std::filesystem::create_symlink(std::filesystem::read_symlink("/proc/self/exe"), folder / "run.sh");
    ::setenv(supervised_script, (simulator / "run.sh").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
    return folder;
}

/// What this program does as that run.sh. tt-metal starts a simulator detached and never looks at it again, so this
/// stands between the two, and ends each when the other has ended.
[[noreturn]] inline void supervise_simulator(const std::string& script) {
    const pid_t worker = ::getppid();
    ::setsid();
    ::signal(SIGTERM, [](int) { ::kill(0, SIGKILL); });
    ::signal(SIGCHLD, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    ::dup2(worker_log, STDOUT_FILENO);
    ::dup2(worker_log, STDERR_FILENO);
    if (::getpgid(worker) == worker && worker != 1) {  // else the worker went before the request above
        const pid_t simulator = ::fork();
        if (simulator == 0) {
            ::execl(script.c_str(), script.c_str(), nullptr);
            std::cerr << "cannot run " << script << ": " << std::generic_category().message(errno) << '\n';
            ::_exit(EXIT_FAILURE);
        }
        int status = 0;
        ::waitpid(simulator, &status, 0);
        std::cerr << "the simulator ended with " << (WIFSIGNALED(status) ? "signal " : "status ")
                  << (WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)) << '\n';
        if (::getppid() == worker) {
            ::kill(-worker, SIGKILL);
        }
    }
    ::kill(0, SIGKILL);
    ::_exit(EXIT_FAILURE);
}

}  // namespace sluice::detail::metalium
