// Starts the process in which tt-metal runs, calls it, and ends it.
#pragma once

#include <sluice/host/error.hpp>
#include <sluice/host/process.hpp>
#include <sluice/metalium/protocol.hpp>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <optional>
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

    /// Sends `request` and then `in`; returns the answer, and fills `out` with what follows it.
    /// `activity` completes the words "while ..." in an error.
    Json call(Call kind, const Json& request, Seconds patience, const std::string& activity,
              std::span<const std::byte> in = {}, std::span<std::byte> out = {}) {
        if (!process_) {
            throw DeviceError("the device was lost earlier, so open a new one: " + loss_);
        }
        try {
            const Channel channel(socket_.number(), patience, [&] { poll_or_end(activity); });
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
        constexpr int mode = 0666;
        const Descriptor log(::open(log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, mode));
        if (log.number() < 0) {
            return concat("cannot write the log ", log_);
        }
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            return "cannot make a socket: " + std::generic_category().message(errno);
        }
        socket_ = Descriptor(ends[0]);
        const Descriptor theirs(ends[1]);
        const std::map<int, int> files{{STDOUT_FILENO, log.number()},
                                       {STDERR_FILENO, log.number()},
                                       {worker_socket, theirs.number()},
                                       {worker_log, log.number()}};
        try {
            // tt-metal reads its log level as it loads, and at the default logs each transfer.
            process_.emplace(std::vector<std::string>{program, scratch_}, files,
                             std::vector<std::string>{"TT_METAL_LOGGER_LEVEL=warn", "TT_LOGGER_LEVEL=warn"});
        } catch (const std::system_error& error) {
            return concat("the Metalium device cannot start ", program, " (", error.code().message(),
                          "): run `tools/stack.py install 0.59` and build again, or set SLUICE_METALIUM_WORKER");
        }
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
                Channel(socket_.number(), patience).receive_bytes(unread);
            }
        } catch (const std::exception&) {
            return;  // the socket has closed, or something that escaped the signal holds it open
        }
    }

    void end() noexcept {
        if (process_) {
            process_->kill();
            await_last_process();
            process_.reset();
        }
        socket_ = Descriptor();
        if (!scratch_.empty()) {
            std::error_code ignored;
            std::filesystem::remove_all(scratch_, ignored);
            scratch_.clear();
        }
    }

    std::function<void()> poll_;
    std::filesystem::path scratch_;
    std::filesystem::path log_;
    std::optional<Process> process_;  ///< Empty once the worker has died or hung.
    Descriptor socket_;
    std::string loss_;
};

}  // namespace sluice::detail::metalium
