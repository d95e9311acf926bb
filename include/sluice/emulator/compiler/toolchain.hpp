// The host's compiler and the kernel cache, as both kinds of kernel use them.
#pragma once

#include <sluice/emulator/compiler/job.hpp>
#include <sluice/emulator/compiler/kernel_cache.hpp>
#include <sluice/emulator/options.hpp>

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace sluice::detail::emu {

inline std::filesystem::path cache_folder(const EmulatorOptions& options) {
    if (!options.cache_dir.empty()) {
        return options.cache_dir;
    }
    const std::array<std::pair<const char*, const char*>, 3> places{
        {{"SLUICE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/sluice"}, {"HOME", "/.cache/sluice"}}};
    for (const auto& [variable, below] : places) {
        if (!environment(variable).empty()) {
            return environment(variable) + below;
        }
    }
    throw DeviceError("the emulator has no folder for its kernel cache: set SLUICE_CACHE_DIR or HOME");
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

class Toolchain {
protected:
    using Time = std::filesystem::file_time_type;

    explicit Toolchain(const EmulatorOptions& options) : options_(options), cache_(cache_folder(options)) {
        const std::string name = options.compiler.empty() ? environment("SLUICE_CXX", "c++") : options.compiler;
        const std::optional<std::filesystem::path> found = find_program(name);
        if (!found) {
            throw DeviceError(concat("the emulator needs a C++ compiler, and there is no ", std::quoted(name),
                                     ": install g++ or clang++, or name one in SLUICE_CXX"));
        }
        program_ = *found;
        identity_ = concat(std::filesystem::canonical(program_), std::filesystem::file_size(program_), ' ',
                           std::filesystem::last_write_time(program_).time_since_epoch().count(), environment("CPATH"));
    }

    /// Calls `attempt` again if the cache is deleted under it.
    template <class Attempt>
    static auto persistently(const Attempt& attempt) {
        for (int attempts_left = 2;; --attempts_left) {
            try {
                return attempt();
            } catch (const CacheVanished&) {
                if (attempts_left == 0) {
                    throw;
                }
            }
        }
    }

    std::string key_of(const Strings& words) const {
        std::string text = identity_;
        for (const std::string& word : words) {
            text += '\0' + word;
        }
        return digest(text);
    }

    /// Jobs end in order, so that the same kernel's error is always the one shown. `start` may give no job.
    template <class Missing, class Start, class Finish>
    void side_by_side(const std::vector<Missing>& missing, const Start& start, const Finish& finish) const {
        std::list<std::pair<const Missing*, std::unique_ptr<Job>>> running;
        for (auto next = missing.begin(); next != missing.end() || !running.empty();) {
            if (next == missing.end() || running.size() >= std::max(options_.threads, 3U)) {
                finish(*running.front().first, *running.front().second);
                running.pop_front();
            } else {
                if (std::unique_ptr<Job> job = start(*next)) {
                    running.emplace_back(&*next, std::move(job));
                }
                ++next;
            }
        }
    }

    const EmulatorOptions& options_;
    KernelCache cache_;
    std::filesystem::path program_;
    std::string identity_;
};

}  // namespace sluice::detail::emu
