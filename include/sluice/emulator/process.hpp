// Runs the compiler, with no shell.
#pragma once

#include <sluice/emulator/system.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace sluice::detail::emu {

inline std::string environment(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets any
    return value != nullptr ? value : "";
}

/// The program that a shell would start for `name`.
inline std::optional<std::filesystem::path> find_program(const std::string& name) {
    const auto runs = [](const std::filesystem::path& file) {
        std::error_code ignored;
        return std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
    };
    if (name.find('/') != std::string::npos) {
        return runs(name) ? std::optional(std::filesystem::absolute(name)) : std::nullopt;
    }
    std::istringstream folders(environment("PATH"));
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (runs(std::filesystem::path(folder) / name)) {
            return std::filesystem::absolute(std::filesystem::path(folder) / name);
        }
    }
    return std::nullopt;
}

/// A child process whose output goes to a file. If it still runs when this ends, it is killed with its own children.
class Process {
public:
    Process(std::vector<std::string> command, const std::filesystem::path& log) {
        std::vector<char*> words;
        words.reserve(command.size() + 1);
        for (std::string& word : command) {
            words.push_back(word.data());
        }
        words.push_back(nullptr);
        posix_spawn_file_actions_t files;
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const int code = posix_spawn(&id_, words[0], &files, &attributes, words.data(), environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&files);
        if (code != 0) {
            fail_system("start " + command[0], code);
        }
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() {
        if (!ended_) {
            kill(-id_, SIGKILL);
            waitpid(id_, nullptr, 0);
        }
    }

    bool ended() {
        ended_ = ended_ || waitpid(id_, &status_, WNOHANG) != 0;
        return ended_;
    }

    bool succeeded() const { return WIFEXITED(status_) && WEXITSTATUS(status_) == 0; }
    bool was_killed() const { return WIFSIGNALED(status_); }

private:
    pid_t id_ = 0;
    int status_ = 0;
    bool ended_ = false;
};

}  // namespace sluice::detail::emu
