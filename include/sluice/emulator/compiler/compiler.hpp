// Turns a program's kernels into shared objects, with the host's compiler.
#pragma once

#include <sluice/emulator/compiler/command.hpp>
#include <sluice/emulator/compiler/job.hpp>
#include <sluice/emulator/compiler/kernel_cache.hpp>
#include <sluice/emulator/options.hpp>

#include <algorithm>
#include <array>
#include <list>
#include <map>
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

class Compiler {
public:
    explicit Compiler(const EmulatorOptions& options) : options_(options), cache_(cache_folder(options)) {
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

    /// One shared object for each kernel of `program`. Those that are not in the cache compile side by side.
    std::vector<std::string> compile(const Program& program) const {
        for (int attempts_left = 2;; --attempts_left) {
            try {
                return attempt(program);
            } catch (const CacheVanished&) {
                if (attempts_left == 0) {
                    throw;
                }
            }
        }
    }

private:
    using Time = std::filesystem::file_time_type;

    std::vector<std::string> attempt(const Program& program) const {
        const Time started = Time::clock::now();
        Strings keys;
        std::map<std::string, std::string> objects;
        std::map<std::string, Header> headers;
        std::vector<Missing> missing;
        for (const KernelSpec& kernel : program.kernels) {
            Strings shared = joined({program_}, shared_options(options_.arch, kernel));
            if (proved_by_peer(program, kernel)) {
                shared.emplace_back("-DSLUICE_DETAIL_PROVED_BY_PEER");
            }
            keys.push_back(key_of(joined(joined(shared, own_options(program, kernel)), {kernel.source})));
            if (!objects.emplace(keys.back(), "").second) {
                continue;
            }
            if (std::optional<Cached> cached = cache_.find(keys.back())) {
                objects[keys.back()] = std::move(cached->object);
            } else {
                missing.push_back(
                    {&kernel, keys.back(), shared, is_of_op(kernel) ? &headers[key_of(shared)] : nullptr});
            }
        }
        if (!missing.empty()) {
            cache_.sweep();
        }
        bool may_build = true;
        side_by_side(
            missing, [&](const Missing& each) { return start_header(each, started, may_build); },
            [&](const Missing& each, Job& job) { keep_header(each, job, started); });
        side_by_side(
            missing, [&](const Missing& each) { return start_kernel(program, each); },
            [&](const Missing& each, Job& job) { objects[each.key] = finish_kernel(program, each, job, started); });
        std::vector<std::string> result;
        result.reserve(keys.size());
        for (const std::string& key : keys) {
            result.push_back(objects[key]);
        }
        return result;
    }

    /// Sluice's own headers, precompiled for one set of shared options. Its entry in the cache holds the file's digest.
    struct Header {
        bool looked_for = false;
        std::filesystem::path file;  ///< Empty if there is none.
        Strings inputs;
    };

    struct Missing {
        const KernelSpec* kernel;
        std::string key;
        Strings shared;
        Header* header;
    };

    std::string key_of(const Strings& words) const {
        std::string text = identity_;
        for (const std::string& word : words) {
            text += '\0' + word;
        }
        return digest(text);
    }

    /// Jobs end in order, so that the same kernel's error is always the one shown. `start` may give no job.
    template <class Start, class Finish>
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

    /// A header costs more than it saves on one kernel, so the first that wants it only leaves an empty entry.
    /// A program builds at most one, so that no run waits long.
    std::unique_ptr<Job> start_header(const Missing& each, Time started, bool& may_build) const {
        if (each.header == nullptr || std::exchange(each.header->looked_for, true)) {
            return nullptr;
        }
        const std::string key = key_of(each.shared);
        const std::optional<Cached> cached = cache_.find(key);
        if (!cached) {
            cache_.keep(key, {}, "", started, Scratch(cache_.scratch_folder()));
            return nullptr;
        }
        if (cached->object == unusable) {
            return nullptr;
        }
        if (cached->object == digest(read_file(cache_.precompiled(key)))) {
            std::error_code ignored;
            std::filesystem::last_write_time(cache_.precompiled(key), started, ignored);
            *each.header = {true, cache_.precompiled(key), cached->inputs};
            return nullptr;
        }
        if (!std::exchange(may_build, false)) {
            return nullptr;
        }
        return std::make_unique<Job>(
            cache_, joined(each.shared, {"-x", "c++-header", firmware_folder() / "sluice_precompiled.h"}), nullptr);
    }

    void keep_header(const Missing& each, Job& job, Time started) const {
        const std::string key = key_of(each.shared);
        const std::string made = job.result(options_);
        const Strings inputs = job.inputs();
        std::error_code code;
        std::filesystem::create_directories(cache_.precompiled(key).parent_path(), code);
        std::filesystem::rename(job.scratch / "object", cache_.precompiled(key), code);
        if (!inputs.empty()) {
            const bool usable = !made.empty() && !code;
            cache_.keep(key, inputs, usable ? digest(made) : unusable, started, job.scratch);
            *each.header = {true, usable ? cache_.precompiled(key) : "", inputs};
        }
    }

    static bool has_header(const Missing& each) { return each.header != nullptr && !each.header->file.empty(); }

    std::unique_ptr<Job> start_kernel(const Program& program, const Missing& each) const {
        Strings command = each.shared;
        if (has_header(each)) {
            command = joined(command, {"-include", std::filesystem::path(each.header->file).replace_extension()});
        }
        return std::make_unique<Job>(cache_, joined(command, own_options(program, *each.kernel)), each.kernel);
    }

    std::string finish_kernel(const Program& program, const Missing& each, Job& job, Time started) const {
        std::string object = job.result(options_);
        const bool unproved = proved_by_peer(program, *each.kernel);
        const bool failed = object.empty();
        if (failed ? has_header(each) || unproved : unproved && tells_processors_apart(job.inputs())) {
            // Once more without the short cuts. After a failure the proof's report says more, and the header may be at
            // fault.
            const Missing plain{each.kernel, each.key, joined({program_}, shared_options(options_.arch, *each.kernel)),
                                nullptr};
            Job again(cache_, joined(plain.shared, own_options(program, *each.kernel)), each.kernel);
            object = keep_kernel(program, plain, again, again.result(options_), started);
            if (std::error_code ignored; failed) {
                std::filesystem::remove(cache_.precompiled(key_of(each.shared)), ignored);
            }
            return object;
        }
        return keep_kernel(program, each, job, std::move(object), started);
    }

    std::string keep_kernel(const Program& program, const Missing& each, const Job& job, std::string object,
                            Time started) const {
        if (object.empty()) {
            job.scratch.check();
            throw CompileError(concat("the ", name_of(each.kernel->processor), " kernel",
                                      program.name.empty() ? "" : " of ", program.name, " did not compile:\n",
                                      job.log()));
        }
        if (Strings inputs = job.inputs(); !inputs.empty()) {
            inputs = has_header(each) ? joined(inputs, each.header->inputs) : inputs;
            add_rivals(*each.kernel, inputs);
            cache_.keep(each.key, inputs, object, started, job.scratch);
        }
        return object;
    }

    static constexpr const char* unusable = "unusable";

    const EmulatorOptions& options_;
    KernelCache cache_;
    std::filesystem::path program_;
    std::string identity_;
};

}  // namespace sluice::detail::emu
