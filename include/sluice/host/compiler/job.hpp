// One run of the host's compiler.
#pragma once

#include <sluice/host/compiler/inputs.hpp>
#include <sluice/host/compiler/kernel_cache.hpp>
#include <sluice/host/process.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <thread>

namespace sluice::detail {

inline void stop_if_interrupted(const std::function<bool()>& interrupted) {
    if (interrupted && interrupted()) {
        throw DeviceError("interrupted");
    }
}

/// The compiler works in a folder of its own. Its messages go to memory, so that they survive a full disk.
class Job {
public:
    /// The source of `kernel`, if it has one, is added to `command`.
    Job(const KernelCache& cache, Strings command, const KernelSpec* kernel)
        : scratch(cache.scratch_folder()), program_(command.front()) {
        if (kernel != nullptr && !kernel->source.empty()) {
            scratch.write("kernel.cpp",
                          concat("#line 1 \"<", name_of(kernel->processor), ">\"\n", kernel->source, '\n'));
            command.push_back(scratch / "kernel.cpp");
        }
        command = joined(command, {"-MMD", "-MT", "kernel", "-MF", scratch / "inputs", "-o", scratch / "object"});
        try {
            process_.emplace(
                kernel != nullptr ? joined(command, {"-lgcc"}) : command,
                std::map<int, int>{{STDOUT_FILENO, log_.descriptor()}, {STDERR_FILENO, log_.descriptor()}});
        } catch (const std::system_error& error) {
            fail_system("start " + program_, error.code().value());
        }
    }

    /// Waits for the compiler, and gives what it made, or nothing if it failed.
    std::string result(const std::function<bool()>& interrupted) {
        while (!process_->ended()) {
            stop_if_interrupted(interrupted);
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
        return process_->succeeded() ? read_file(scratch / "object") : "";
    }

    /// Why there is no result: what the compiler printed, and how it ended unless that was with an ordinary error.
    std::string log() const {
        std::string printed = read_file(log_.path());
        if (!printed.empty() && !process_->was_killed() && !process_->succeeded()) {
            return printed;
        }
        return concat("the compiler ", process_->ending(), process_->succeeded() ? ", wrote no output file" : "",
                      printed.empty() ? " and printed nothing" : "", ". It is ", program_,
                      ", and SLUICE_CXX names another.\n", printed);
    }

    /// The files that it read, or none if the compiler garbled a name, which then would never be seen to change.
    Strings inputs() const {
        Strings files = prerequisites(read_file(scratch / "inputs"));
        std::erase(files, (scratch / "kernel.cpp").string());
        const auto exists = [](const std::string& file) { return access(file.c_str(), F_OK) == 0; };
        return std::all_of(files.begin(), files.end(), exists) ? files : Strings{};
    }

    Scratch scratch;

private:
    std::string program_;
    MemoryFile log_{"sluice-log", ""};
    std::optional<Process> process_;
};

}  // namespace sluice::detail
