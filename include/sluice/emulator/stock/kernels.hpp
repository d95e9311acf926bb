// Compiles for the host what tt-metal asked the stand-in compiler to compile for the chip.
#pragma once

#include <sluice/emulator/compiler/module.hpp>
#include <sluice/emulator/compiler/toolchain.hpp>
#include <sluice/emulator/stock/abi.hpp>

#include <iostream>
#include <map>
#include <memory>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace sluice::detail::emu::stock {

/// One processor's kernel.
struct Loaded {
    Loaded(std::string object, unsigned threads) : module(std::move(object), threads) {}

    Module module;
    std::string name;
    Facts facts{};
    std::map<u32, std::string> buffer_names;
};

class Kernels : Toolchain {
public:
    /// `root` is tt-metal's, with the headers that `sluice run` has adapted. `headers` holds Sluice's.
    Kernels(const EmulatorOptions& options, std::filesystem::path root, std::filesystem::path headers)
        : Toolchain(options), root_(std::move(root)), headers_(std::move(headers)) {
        cache_.sweep();
        start_header();  // it is ready by the time the program has opened its device
    }

    /// The code that reads a core's mailbox, by tt-metal's own definition of it. `refusal` starts the
    /// error for a release whose mailbox lacks something.
    Module mailbox_reader(const std::string& refusal) {
        Strings command = joined(common_options(), {"-DKERNEL_BUILD", "-DTENSIX_FIRMWARE"});
        const std::string own = concat("hw/inc/internal/tt-1xx/", name_of(options_.arch));
        for (const std::string& folder : Strings{"hw/inc", "api", "hostdevcommon/api", "hw/inc/internal/tt-1xx", own,
                                                 own + "/noc", own + "/wormhole_b0_defines"}) {
            command.push_back("-I" + (root_ / "tt_metal" / folder).string());
        }
        return {build({{refusal + " The reader of its mailbox", linked(command, "mailbox.cpp")}}, false).front(), 1};
    }

    /// Makes the kernels that tt-metal built in these folders ready, side by side.
    void load(const std::set<std::string>& folders) {
        if (Instance::are_too_many()) {
            for (const auto& [folder, kernel] : loaded_) {
                kernel->module.unload();
            }
        }
        std::vector<Order> orders;
        for (const std::string& folder : folders) {
            if (!loaded_.contains(folder)) {
                orders.push_back({folder, command_for(folder)});
            }
        }
        std::vector<std::string> objects = build(orders, true);
        for (std::size_t i = 0; i < orders.size(); ++i) {
            auto kernel = std::make_unique<Loaded>(std::move(objects[i]), options_.threads);
            const std::filesystem::path generated = std::filesystem::path(orders[i].subject).parent_path();
            kernel->name = generated.parent_path().filename();
            kernel->buffer_names = buffer_names(generated);
            Start question{};
            question.facts = &kernel->facts;
            kernel->module.instance(0).entry(&question);
            loaded_[orders[i].subject] = std::move(kernel);
        }
    }

    Loaded& at(const std::string& folder) const { return *loaded_.at(folder); }

private:
    struct Order {
        std::string subject;
        Strings command;
    };

    std::filesystem::path own_folder() const { return headers_ / "sluice/emulator/stock/kernel"; }

    Strings common_options() const {
        return {program_, "-std=c++20", "-O1", "-g1", "-fno-omit-frame-pointer", "-pipe", "-fno-exceptions",
                "-fno-rtti",
                // The chip's pointers have 32 bits, and its chars no sign.
                "-fpermissive", "-w", "-funsigned-char", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks",
                "-fstack-clash-protection", "-fno-threadsafe-statics", "-fvisibility=hidden", "-fPIC",
#ifdef __x86_64__
                // A string instruction could not be run again with another segment.
                "-mstringop-strategy=libcall",
#endif
                "-U_FORTIFY_SOURCE", options_.arch == Arch::wormhole ? "-DARCH_WORMHOLE" : "-DARCH_BLACKHOLE",
                "-I" + own_folder().string(), "-I" + headers_.string()};
    }

    Strings linked(const Strings& command, const char* source) const {
        return joined(command, {"-shared", "-nostdlib", "-Wl,-z,norelro", own_folder() / source, "-lgcc"});
    }

    /// tt-metal's command, with its paths and defines and without its options for the chip.
    Strings command_for(const std::filesystem::path& folder) const {
        std::istringstream words(read_file(folder / command_file));
        Strings command = joined(common_options(), {"-include", header_file()});
        const std::size_t own = command.size();
        for (std::string word; std::getline(words, word, '\0');) {
            if (word.starts_with("-D") || word.starts_with("-U")) {
                command.push_back(word);
            } else if (word.starts_with("-I")) {
                command.push_back("-I" + (folder / word.substr(2)).lexically_normal().string());
            } else if (word == "-include" && std::getline(words, word, '\0') && !word.ends_with("/pch.h")) {
                command.insert(command.end(), {"-include", word});
            }
        }
        if (command.size() == own) {
            throw DeviceError(concat("the cache has lost ", folder / command_file, " while it was in use; run again"));
        }
        // Compute is left out, since its time goes into SFPI's lanes, each of which would call a hook.
        const auto computes = [](const std::string& word) { return word.starts_with("-DCOMPILE_FOR_TRISC"); };
        if (watches_kernels(options_) && std::ranges::none_of(command, computes)) {
            // With that macro defined, g++ would not use the precompiled header.
            command = joined(joined(command, watching_options()),
                             {"-U__SANITIZE_THREAD__", "--param=tsan-instrument-func-entry-exit=0"});
        }
        return linked(command, "start.cpp");
    }

    Strings header_command() const {
        return joined(common_options(), {"-x", "c++-header", own_folder() / "precompiled.h"});
    }
    std::filesystem::path header_file() const {
        return cache_.precompiled(key_of(header_command())).replace_extension();
    }

    /// Starts on the precompiled header, unless it is there.
    void start_header() {
        const std::string key = key_of(header_command());
        std::error_code lost;
        header_started_ = Time::clock::now();
        std::filesystem::last_write_time(cache_.precompiled(key), header_started_, lost);
        if (const std::optional<Cached> found = cache_.find(key); found && !lost) {
            header_inputs_ = found->inputs;
        } else {
            header_job_ = std::make_unique<Job>(cache_, header_command(), nullptr);
        }
    }

    /// g++ reads the plain header beside it for a kernel whose defines would have changed it.
    void finish_header() {
        if (!header_job_) {
            start_header();
        }
        const std::string key = key_of(header_command());
        std::error_code ignored;
        std::filesystem::create_directories(header_file().parent_path(), ignored);
        if (const std::unique_ptr<Job> job = std::move(header_job_);
            job && !job->result(options_.interrupted).empty()) {
            header_inputs_ = job->inputs();
            std::filesystem::rename(job->scratch / "object", cache_.precompiled(key), ignored);
            cache_.keep(key, header_inputs_, "", header_started_, job->scratch);
        }
        const Scratch scratch(cache_.scratch_folder());
        scratch.write("header", "#include <precompiled.h>\n");
        std::filesystem::rename(scratch / "header", header_file(), ignored);
    }

    std::vector<std::string> build(const std::vector<Order>& orders, bool uses_header) {
        std::vector<std::string> objects(orders.size());
        persistently([&] {
            std::vector<std::size_t> missing;
            for (std::size_t i = 0; i < orders.size(); ++i) {
                if (std::optional<Cached> found = cache_.find(key_of(orders[i].command))) {
                    objects[i] = std::move(found->object);
                } else {
                    missing.push_back(i);
                }
            }
            if (uses_header && !missing.empty()) {
                finish_header();
            }
            const Time started = Time::clock::now();
            side_by_side(
                missing, [&](std::size_t i) { return std::make_unique<Job>(cache_, orders[i].command, nullptr); },
                [&](std::size_t i, Job& job) {
                    objects[i] = job.result(options_.interrupted);
                    if (objects[i].empty()) {
                        job.scratch.check();
                        throw CompileError(
                            concat(orders[i].subject, " did not compile for the emulator:\n", job.log()));
                    }
                    if (const Strings inputs = job.inputs(); !inputs.empty()) {
                        cache_.keep(key_of(orders[i].command), joined(inputs, header_inputs_), objects[i], started,
                                    job.scratch);
                    }
                });
        });
        return objects;
    }

    /// The names that tt-metal has generated for a kernel's CBs: its bindings, or else its named arguments.
    static std::map<u32, std::string> buffer_names(const std::filesystem::path& generated) {
        static const std::regex binding(R"(DFB[^\n=]*? (\w+)\{(\d{1,2})\b)");
        static const std::regex argument(R"re(\{"((?:\w*_)?(?:cb|dfb)(?:_\w*)?)", ?(\d{1,2})\})re");
        std::map<u32, std::string> names;
        for (const auto& [file, pattern] : {std::pair("kernel_bindings_generated.h", &binding),
                                            std::pair("named_ct_arg_map_generated.h", &argument)}) {
            const std::string text = read_file(generated / file);
            for (std::sregex_iterator found(text.begin(), text.end(), *pattern), end; found != end; ++found) {
                names.try_emplace(static_cast<u32>(std::stoul(found->str(2))), found->str(1));
            }
        }
        return names;
    }

    std::filesystem::path root_;
    std::filesystem::path headers_;
    std::unique_ptr<Job> header_job_;
    Time header_started_;
    Strings header_inputs_;
    std::map<std::string, std::unique_ptr<Loaded>> loaded_;
};

}  // namespace sluice::detail::emu::stock
