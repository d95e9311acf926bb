// Turns a program's kernels into shared objects, with the host's compiler.
#pragma once

#include <sluice/emulator/compiler/command.hpp>
#include <sluice/emulator/compiler/toolchain.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sluice::detail::emu {

class Compiler : Toolchain {
public:
    explicit Compiler(const EmulatorOptions& options) : Toolchain(options) {}

    /// One shared object for each kernel of `program`. Those that are not in the cache compile side by side.
    std::vector<std::string> compile(const Program& program) const {
        return persistently([&] { return attempt(program); });
    }

private:
    std::vector<std::string> attempt(const Program& program) const {
        const Time started = Time::clock::now();
        Strings keys;
        std::map<std::string, std::string> objects;
        std::map<std::string, Header> headers;
        std::vector<Missing> missing;
        for (const KernelSpec& kernel : program.kernels) {
            Strings shared = joined({program_}, shared_options(options_, kernel));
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
        const std::string made = job.result(options_.interrupted);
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
        std::string object = job.result(options_.interrupted);
        const bool unproved = proved_by_peer(program, *each.kernel);
        const bool failed = object.empty();
        if (failed ? has_header(each) || unproved : unproved && tells_processors_apart(job.inputs())) {
            // Once more without the short cuts. After a failure the proof's report says more, and the header may be at
            // fault.
            const Missing plain{each.kernel, each.key, joined({program_}, shared_options(options_, *each.kernel)),
                                nullptr};
            Job again(cache_, joined(plain.shared, own_options(program, *each.kernel)), each.kernel);
            object = keep_kernel(program, plain, again, again.result(options_.interrupted), started);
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
};

}  // namespace sluice::detail::emu
