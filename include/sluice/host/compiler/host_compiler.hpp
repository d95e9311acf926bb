// Finds the host's compiler, and the cache of what it has made.
#pragma once

#include <sluice/host/compiler/inputs.hpp>
#include <sluice/host/compiler/kernel_cache.hpp>

#include <array>
#include <filesystem>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

namespace sluice::detail {

inline std::filesystem::path cache_folder(const std::filesystem::path& chosen) {
    if (!chosen.empty()) {
        return chosen;
    }
    const std::array<std::pair<const char*, const char*>, 3> places{
        {{"SLUICE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/sluice"}, {"HOME", "/.cache/sluice"}}};
    for (const auto& [variable, below] : places) {
        if (!environment(variable).empty()) {
            return environment(variable) + below;
        }
    }
    throw DeviceError("Sluice has no folder for its kernel cache: set SLUICE_CACHE_DIR or HOME");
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

class HostCompiler {
protected:
    using Time = std::filesystem::file_time_type;

    /// An empty `compiler` or `cache` is taken from the environment.
    HostCompiler(const std::string& compiler, const std::filesystem::path& cache, Digest digest)
        : cache_(cache_folder(cache), digest) {
        const std::string name = compiler.empty() ? environment("SLUICE_CXX", "c++") : compiler;
        const std::optional<std::filesystem::path> found = find_program(name);
        if (!found) {
            throw DeviceError(concat("Sluice needs a C++ compiler, and there is no ", std::quoted(name),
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
        return cache_.digest(text);
    }

    KernelCache cache_;
    std::filesystem::path program_;
    std::string identity_;
};

}  // namespace sluice::detail
