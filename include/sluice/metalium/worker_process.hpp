// Starts the process in which tt-metal runs, calls it, and ends it.
#pragma once

#include <sluice/host/error.hpp>
#include <sluice/metalium/protocol.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

namespace sluice::detail::metalium {

/// tt-metal has no time-outs and cannot be interrupted, so the one way out of a hang is to end its process.
class WorkerProcess {
public:
    /// `log` takes all that tt-metal and the simulator print. If it is empty, that is dropped at the end.
    WorkerProcess(const std::filesystem::path& program, const std::filesystem::path& log, std::function<void()> poll)
        : poll_(std::move(poll)) {
        // Not TMPDIR: tt-metal puts this path into shell commands unquoted, and its simulator's socket under /tmp.
        std::string scratch = "/tmp/sluice-XXXXXX";
        if (::mkdtemp(scratch.data()) == nullptr) {
            throw DeviceError("cannot make a folder in /tmp: " + std::generic_category().message(errno));
        }
        scratch_ = scratch;
        log_ = log.empty() ? scratch_ / "log" : log;
        if (const std::string failure = spawn(program); !failure.empty()) {
            end();
            throw DeviceError(failure);
        }
    }

    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;
    ~WorkerProcess() { end(); }

    /// False once the worker has died or hung, and in a forked copy of the process that started it.
    bool usable() const { return pid_ != 0 && ::getpid() == owner_; }

    /// Sends `request` and then `in`; returns the answer, and fills `out` with what follows it.
    /// `activity` completes the words "while ..." in an error.
    Json call(Call kind, const Json& request, Seconds patience, const std::string& activity,
              std::span<const std::byte> in = {}, std::span<std::byte> out = {}) {
        if (!usable()) {
            throw DeviceError(pid_ == 0 ? "the device was lost earlier, so open a new one: " + loss_
                                        : "a forked process cannot use its parent's device");
        }
        try {
            const Channel channel(socket_, patience, [&] { poll_or_end(activity); });
            channel.send(Json::array({kind, request}));
            channel.send_bytes(in);
            const Json reply = channel.receive();
            raise_if_failed(reply, activity);
            channel.receive_bytes(out);
            return reply.at(1);
        } catch (const Channel::Late&) {
            loss_ = concat("the device timed out after ", patience.count(), " s while ", activity,
                           "; if it is only slow, raise SLUICE_METALIUM_TIMEOUT");
        } catch (const Channel::Closed&) {
            loss_ = concat("the device died while ", activity, last_words());
        }
        end();
        throw DeviceError(loss_);
    }

private:
    void poll_or_end(const std::string& activity) {
        try {
            if (poll_) {
                poll_();
            }
        } catch (...) {
            loss_ = "it was interrupted while " + activity;
            end();
            throw;
        }
    }

    static void raise_if_failed(const Json& reply, const std::string& activity) {
        const auto outcome = reply.at(0).get<Outcome>();
        if (outcome == Outcome::done) {
            return;
        }
        const std::string message = concat("tt-metal failed while ", activity, ": ", reply.at(1).get<std::string>());
        if (outcome == Outcome::compile_error) {
            throw CompileError(message);
        }
        throw DeviceError(message);
    }

    /// Returns what went wrong, if anything did.
    std::string spawn(const std::filesystem::path& program) {
        std::array<int, 2> ends{};
        if (!std::ofstream(log_)) {
            return concat("cannot write the log ", log_);
        }
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            return "cannot make a socket: " + std::generic_category().message(errno);
        }
        socket_ = ends[0];
        posix_spawn_file_actions_t files;
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_adddup2(&files, ends[1], worker_socket);
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&files, worker_log, log_.c_str(), O_WRONLY | O_APPEND, 0);
        posix_spawn_file_actions_adddup2(&files, worker_log, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&files, worker_log, STDERR_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // one signal then ends its compilers too
        std::string name = program;
        std::string folder = scratch_;
        const std::array<char*, 3> arguments{name.data(), folder.data(), nullptr};
        // tt-metal reads its log level as it loads, and at the default logs each transfer. The first setting counts.
        std::array<std::string, 2> quiet{"TT_METAL_LOGGER_LEVEL=warn", "TT_LOGGER_LEVEL=warn"};
        std::vector<char*> variables;
        for (char** variable = environ; *variable != nullptr; ++variable) {
            variables.push_back(*variable);
        }
        variables.insert(variables.end(), {quiet[0].data(), quiet[1].data(), nullptr});
        pid_t started = 0;
        const int error =
            ::posix_spawnp(&started, name.c_str(), &files, &attributes, arguments.data(), variables.data());
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&files);
        ::close(ends[1]);
        if (error != 0) {
            return concat("the Metalium device cannot start ", program, " (", std::generic_category().message(error),
                          "): run `tools/stack.py install 0.59` and build again, or set SLUICE_METALIUM_WORKER");
        }
        pid_ = started;
        return {};
    }

    /// The end of the log, on one line.
    std::string last_words() const {
        constexpr std::size_t kept = 3;
        std::deque<std::string> lines;
        std::ifstream log(log_);
        for (std::string line; std::getline(log, line);) {
            if (!line.empty()) {
                lines.push_back(line);
            }
            if (lines.size() > kept) {
                lines.pop_front();
            }
        }
        std::string words;
        for (const std::string& line : lines) {
            words += (words.empty() ? ": " : " | ") + line;
        }
        return words;
    }

    void await_last_process() const {
        constexpr Seconds patience{5};
        try {
            for (std::array<std::byte, 4096> unread{};;) {
                Channel(socket_, patience).receive_bytes(unread);
            }
        } catch (const std::exception&) {
            return;  // the socket has closed, or something that escaped the signal holds it open
        }
    }

    void end() noexcept {
        if (usable()) {
            ::kill(-pid_, SIGKILL);
            await_last_process();
            while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
            }
            pid_ = 0;
        }
        if (socket_ >= 0) {
            ::close(socket_);
            socket_ = -1;
        }
        if (::getpid() == owner_ && !scratch_.empty()) {
            std::error_code ignored;
            std::filesystem::remove_all(scratch_, ignored);
            scratch_.clear();
        }
    }

    std::function<void()> poll_;
    std::filesystem::path scratch_;
    std::filesystem::path log_;
    pid_t owner_ = ::getpid();
    pid_t pid_ = 0;
    int socket_ = -1;
    std::string loss_;
};

}  // namespace sluice::detail::metalium
