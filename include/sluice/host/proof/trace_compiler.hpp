// Obtains an op's trace for the proof of a launch. The kernels are templates over their parameters, which the host
// knows only at run time, so it cannot instantiate them itself. It has the C++ compiler record them by constant
// evaluation, and reads the serialised trace from the object file.
#pragma once

#include <sluice/check/stored.hpp>
#include <sluice/host/compiler/host_compiler.hpp>
#include <sluice/host/compiler/job.hpp>

#include <cstring>
#include <functional>
#include <iomanip>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::detail {

/// Runs that compilation, and keeps its result in the kernel cache.
class TraceCompiler : HostCompiler {
public:
    TraceCompiler() : HostCompiler("", "", digest) {}

    /// `kernel` has the source that a `ProgramFactory` generated. If the proof at compile time refuses it, this throws
    /// a `CompileError`, as a device would.
    std::unique_ptr<const StoredTrace> trace_of(KernelSpec kernel, const std::string& program) const {
        kernel.source +=
            "#include <sluice/check/stored.hpp>\n"
            "extern constexpr auto sluice_trace = sluice::detail::stored_trace<SluiceKernels, sluice_params>();\n";
        const std::string bytes = persistently([&] { return bytes_for(kernel, program); });
        auto stored = std::make_unique<StoredTrace>();
        std::memcpy(static_cast<void*>(stored.get()), bytes.data(), sizeof(StoredTrace));
        stored->trace.fault = {};
        for (std::uint32_t i = 0; i < stored->trace.size; ++i) {
            stored->trace.steps[i].file = stored->files[stored->file_of[i]];
        }
        return stored;
    }

private:
    static std::string digest(std::string_view bytes) {
        return concat(std::hex, std::setfill('0'), std::setw(16), std::hash<std::string_view>{}(bytes));
    }

    /// It compiles as the emulator's reader, so that it sees all that the kernels which use channels see.
    Strings command_for(const KernelSpec& kernel) const {
        Strings words{program_,
                      "-std=c++17",
                      "-c",
                      "-w",
                      "-fno-exceptions",
                      "-DSLUICE_EMULATOR",
                      "-DARCH_BLACKHOLE",
                      "-DCOMPILE_FOR_NCRISC",
                      "-DSLUICE_BUFFER_FORMATS=",
                      "-DKERNEL_COMPILE_TIME_ARGS=" + listed(kernel.compile_args),
                      "-I" + firmware_folder().string(),
                      "-include",
                      "sluice_firmware.h"};
        for (const std::filesystem::path& folder : kernel.include_dirs) {
            words.push_back("-I" + std::filesystem::absolute(folder).string());
        }
        return words;
    }

    std::string bytes_for(const KernelSpec& kernel, const std::string& program) const {
        const Time started = Time::clock::now();
        const Strings command = command_for(kernel);
        const std::string key = key_of(joined(command, {kernel.source, std::to_string(sizeof(StoredTrace))}));
        if (std::optional<Cached> cached = cache_.find(key)) {
            return std::move(cached->object);
        }
        Job job(cache_, command, &kernel);
        const std::string object = job.result({});
        if (object.empty()) {
            job.scratch.check();
            throw CompileError(concat("the kernels of ", program, " did not compile:\n", job.log()));
        }
        const StoredTrace::Marker marker;
        const std::size_t start = object.find(std::string_view(reinterpret_cast<const char*>(&marker), sizeof marker));
        if (start == std::string::npos || object.size() - start < sizeof(StoredTrace)) {
            throw CompileError(concat("the kernels of ", program, " compile with other headers of Sluice's than this ",
                                      "program was built with. Fix: rebuild it."));
        }
        std::string bytes = object.substr(start, sizeof(StoredTrace));
        if (Strings inputs = job.inputs(); !inputs.empty()) {
            add_rivals(kernel, inputs);
            cache_.keep(key, inputs, bytes, started, job.scratch);
        }
        return bytes;
    }
};

}  // namespace sluice::detail
