// The environment, open files and child processes, for both devices.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <map>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace sluice::detail {

/// The value of an environment variable, or `otherwise` if it is unset or empty.
inline std::string environment(const char* name, const std::string& otherwise = {}) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets any
    return value != nullptr && *value != '\0' ? value : otherwise;
}

/// An open file, which closes with this object. A negative number stands for none.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) {
            ::close(number_);
        }
    }

    int number() const { return number_; }

private:
    int number_;
};

/// A child process, started with no shell and no standard input. It leads a process group, so that one signal also
/// ends the processes that it starts. If it still runs when this object ends, the group is killed.
class Process {
public:
    /// `files` maps each of the child's descriptors to one of ours. `defaults` are `NAME=value` settings that count
    /// where our own environment lacks them. Throws `std::system_error` if the program cannot start.
    Process(std::vector<std::string> command, const std::map<int, int>& files, std::vector<std::string> defaults = {}) {
        std::vector<char*> words;
        std::vector<char*> variables;
        for (char** variable = environ; *variable != nullptr; ++variable) {
            variables.push_back(*variable);
        }
        append(words, command);
        append(variables, defaults);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        std::vector<Descriptor> copies;  // above all of the child's numbers, so that none is replaced before its use
        for (const auto& [theirs, ours] : files) {
            copies.emplace_back(::fcntl(ours, F_DUPFD_CLOEXEC, files.rbegin()->first + 1));
            posix_spawn_file_actions_adddup2(&actions, copies.back().number(), theirs);
        }
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const int error = ::posix_spawnp(&id_, words[0], &actions, &attributes, words.data(), variables.data());
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        if (error != 0) {
            throw std::system_error(error, std::generic_category());
        }
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() {
        kill();
        while (!ended_ && ::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }

    void kill() const {
        if (!ended_) {
            ::kill(-id_, SIGKILL);
        }
    }

    /// Does not wait.
    bool ended() {
        ended_ = ended_ || ::waitpid(id_, &status_, WNOHANG) != 0;
        return ended_;
    }

    // Once it has ended:
    bool succeeded() const { return WIFEXITED(status_) && WEXITSTATUS(status_) == 0; }
    bool was_killed() const { return WIFSIGNALED(status_); }
    std::string ending() const {
        return was_killed() ? "was killed by signal " + std::to_string(WTERMSIG(status_))
                            : "ended with status " + std::to_string(WEXITSTATUS(status_));
    }

private:
    static void append(std::vector<char*>& list, std::vector<std::string>& texts) {
        for (std::string& text : texts) {
            list.push_back(text.data());
        }
        list.push_back(nullptr);
    }

    pid_t id_ = 0;
    int status_ = 0;
    bool ended_ = false;
};

}  // namespace sluice::detail
