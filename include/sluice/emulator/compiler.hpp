// Turns a program's kernels into shared objects, with the host's compiler.
#pragma once

#include <sluice/emulator/kernel_cache.hpp>
#include <sluice/emulator/options.hpp>
#include <sluice/emulator/process.hpp>
#include <sluice/host/include_dir.hpp>
#include <sluice/host/program.hpp>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace sluice::detail::emu {

inline void stop_if_interrupted(const EmulatorOptions& options) {
    if (options.interrupted && options.interrupted()) {
        throw DeviceError("interrupted");
    }
}

/// The prerequisites in a rule that the compiler wrote for make.
inline std::vector<std::string> prerequisites(const std::string& rule) {
    std::vector<std::string> files(1);
    for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
        const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
        if ((rule[i] == '\\' && (next == ' ' || next == '#' || next == '\t')) || (rule[i] == '$' && next == '$')) {
            files.back() += rule[++i];
        } else if (rule[i] == ' ' || rule[i] == '\n' || (rule[i] == '\\' && next == '\n')) {
            files.emplace_back();
        } else {
            files.back() += rule[i];
        }
    }
    std::erase(files, "");
    return files;
}

/// Adds the places where a new header of the same name would be found before one of `inputs`: beside the kernel, or in
/// another of its include directories.
inline void add_rivals(const KernelSpec& kernel, std::vector<std::string>& inputs) {
    std::vector<std::string> folders;
    if (!kernel.file.empty()) {
        folders.push_back(std::filesystem::absolute(kernel.file).parent_path() / "");
    }
    for (const std::filesystem::path& folder : kernel.include_dirs) {
        folders.push_back(std::filesystem::absolute(folder) / "");
    }
    std::set<std::string> all(inputs.begin(), inputs.end());
    for (const std::string& input : inputs) {
        for (auto found = folders.begin(); found != folders.end(); ++found) {
            for (auto earlier = folders.begin(); earlier != found && input.starts_with(*found); ++earlier) {
                all.insert(*earlier + input.substr(found->size()));
            }
        }
    }
    inputs.assign(all.begin(), all.end());
}

class Compiler {
public:
    explicit Compiler(const EmulatorOptions& options) : options_(options), cache_(cache_folder(options)) {
        std::string name = options.compiler.empty() ? environment("SLUICE_CXX") : options.compiler;
        name = name.empty() ? "c++" : name;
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
        std::vector<std::string> keys;
        std::map<std::string, std::string> objects;
        std::list<Job> jobs;
        for (const KernelSpec& kernel : program.kernels) {
            std::vector<std::string> command = command_for(program, kernel);
            std::string key = identity_ + '\0' + kernel.source;
            for (const std::string& word : command) {
                key += '\0' + word;
            }
            keys.push_back(digest(key));
            if (!objects.emplace(keys.back(), "").second) {
                continue;
            }
            if (std::optional<std::string> object = cache_.find(keys.back())) {
                objects[keys.back()] = std::move(*object);
                continue;
            }
            finish(program, jobs, std::max(options_.threads, 3U) - 1, objects);
            jobs.emplace_back(cache_, kernel, keys.back(), std::move(command)).start();
        }
        finish(program, jobs, 0, objects);
        std::vector<std::string> result;
        result.reserve(keys.size());
        for (const std::string& key : keys) {
            result.push_back(objects[key]);
        }
        return result;
    }

private:
    struct Job {
        Job(const KernelCache& cache, const KernelSpec& spec, std::string name, std::vector<std::string> words)
            : kernel(spec), key(std::move(name)), command(std::move(words)), scratch(cache.scratch_folder()) {
            cache.sweep();
            if (!kernel.source.empty()) {
                std::ofstream(scratch / "kernel.cpp") << "#line 1 \"<" << name_of(kernel.processor) << ">\"\n"
                                                      << kernel.source << '\n';
                command.push_back(scratch / "kernel.cpp");
            }
            command.insert(command.end(),
                           {"-MMD", "-MT", "kernel", "-MF", scratch / "inputs", "-o", scratch / "object", "-lgcc"});
        }

        void start() { process.emplace(command, scratch / "log"); }

        const KernelSpec& kernel;
        std::string key;
        std::vector<std::string> command;
        Scratch scratch;
        std::filesystem::file_time_type started = std::filesystem::file_time_type::clock::now();
        std::optional<Process> process;
    };

    static std::filesystem::path cache_folder(const EmulatorOptions& options) {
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

    template <class Values>
    static std::string listed(const Values& values) {
        std::string text;
        for (const auto value : values) {
            text += (text.empty() ? "" : ",") + std::to_string(value);
        }
        return text;
    }

    /// For each CB index: 0 if the kernel's cores have none, or else 1 plus its `DataType`, plus 8 if it unpacks to
    /// DEST.
    static std::vector<unsigned> buffer_formats(const Program& program, const KernelSpec& kernel) {
        std::vector<unsigned> formats;
        const std::vector<CoreCoord> cores = kernel.cores.cores();
        for (const CircularBufferSpec& buffer : program.buffers) {
            if (std::any_of(cores.begin(), cores.end(), [&](CoreCoord core) { return buffer.cores.contains(core); })) {
                formats.resize(std::max<std::size_t>(formats.size(), buffer.index + 1));
                formats[buffer.index] = 1 + static_cast<unsigned>(buffer.dtype) + (buffer.unpack_to_dest ? 8 : 0);
            }
        }
        return formats;
    }

    std::vector<std::string> command_for(const Program& program, const KernelSpec& kernel) const {
        const std::filesystem::path root = include_dir();
        std::vector<std::string> words{
            program_, "-std=c++17", "-O2", "-Wall", "-Werror", "-fno-exceptions", "-fno-rtti",
            // tt-metal lets these pass too.
            "-Wno-unknown-pragmas", "-Wno-deprecated-declarations", "-Wno-unused-variable", "-Wno-unused-function",
            // Kernels treat L1 as memory of any type, at 32-bit addresses.
            "-Wno-int-to-pointer-cast", "-fno-strict-aliasing",
            // All globals must lie in one writable segment, with no library behind them.
            "-fno-threadsafe-statics", "-fvisibility=hidden", "-fPIC", "-shared", "-nostdlib", "-Wl,-z,norelro",
            "-pipe", "-DSLUICE_EMULATOR", options_.arch == Arch::wormhole ? "-DARCH_WORMHOLE" : "-DARCH_BLACKHOLE",
            "-DKERNEL_COMPILE_TIME_ARGS=" + listed(kernel.compile_args),
            "-DSLUICE_BUFFER_FORMATS=" + listed(buffer_formats(program, kernel)),
            "-I" + (root / "sluice/emulator/tt_metal").string(), "-I" + root.string(), "-include", "sluice_firmware.h"};
        if (kernel.processor == Processor::compute) {
            const ComputeConfig& config = kernel.compute;
            words.insert(words.end(), {"-DCOMPILE_FOR_TRISC=1", concat("-DSLUICE_FP32_DEST=", config.fp32_dest),
                                       concat("-DSLUICE_FULL_SYNC=", config.full_sync),
                                       concat("-DSLUICE_APPROXIMATE=", config.approximate),
                                       concat("-DSLUICE_FIDELITY=", static_cast<int>(config.fidelity))});
        } else {
            words.emplace_back(kernel.processor == Processor::reader ? "-DCOMPILE_FOR_NCRISC" : "-DCOMPILE_FOR_BRISC");
        }
        for (const auto& [name, value] : kernel.defines) {
            words.push_back(concat("-D", name, '=', value));
        }
        for (const std::filesystem::path& folder : kernel.include_dirs) {
            words.push_back("-I" + std::filesystem::absolute(folder).string());
        }
        words.insert(words.end(), {"-x", "c++"});
        if (!kernel.file.empty()) {
            words.push_back(std::filesystem::absolute(kernel.file));
        }
        return words;
    }

    /// Waits until at most `left` jobs run. They end in order, so that the same kernel's error is always the one shown.
    void finish(const Program& program, std::list<Job>& jobs, std::size_t left,
                std::map<std::string, std::string>& objects) const {
        for (; jobs.size() > left; jobs.pop_front()) {
            Job& job = jobs.front();
            while (!job.process->ended()) {
                stop_if_interrupted(options_);
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
            std::string& object = objects[job.key];
            object = read_file(job.scratch / "object");
            if (!job.process->succeeded() || object.empty()) {
                throw CompileError(concat("the ", name_of(job.kernel.processor), " kernel",
                                          program.name.empty() ? "" : " of ", program.name, " did not compile:\n",
                                          job.process->was_killed() ? "the compiler was killed\n" : "",
                                          read_file(job.scratch / "log")));
            }
            std::vector<std::string> inputs = prerequisites(read_file(job.scratch / "inputs"));
            std::erase(inputs, (job.scratch / "kernel.cpp").string());
            // A name that the rule garbled would never be seen to change.
            const auto exists = [](const std::string& file) { return access(file.c_str(), F_OK) == 0; };
            if (!inputs.empty() && std::all_of(inputs.begin(), inputs.end(), exists)) {
                add_rivals(job.kernel, inputs);
                cache_.keep(job.key, inputs, object, job.started, job.scratch);
            }
        }
    }

    const EmulatorOptions& options_;
    KernelCache cache_;
    std::filesystem::path program_;
    std::string identity_;
};

}  // namespace sluice::detail::emu
