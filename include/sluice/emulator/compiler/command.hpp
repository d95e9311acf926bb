// What the host's compiler is told about a kernel.
#pragma once

#include <sluice/emulator/core/abi.hpp>
#include <sluice/emulator/options.hpp>
#include <sluice/host/chip.hpp>
#include <sluice/host/compiler/inputs.hpp>
#include <sluice/host/error.hpp>
#include <sluice/host/files.hpp>
#include <sluice/host/include_dir.hpp>
#include <sluice/host/program.hpp>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

namespace sluice::detail::emu {

/// The code of each CB index, as `unpacks_to_dest_code` describes it.
inline std::vector<unsigned> buffer_formats(const Program& program, const KernelSpec& kernel) {
    std::vector<unsigned> formats;
    const std::vector<CoreCoord> cores = kernel.cores.cores();
    for (const CircularBufferSpec& buffer : program.buffers) {
        if (std::any_of(cores.begin(), cores.end(), [&](CoreCoord core) { return buffer.cores.contains(core); })) {
            formats.resize(std::max<std::size_t>(formats.size(), buffer.index + 1));
            formats[buffer.index] =
                1 + static_cast<unsigned>(buffer.dtype) + (buffer.unpack_to_dest ? unpacks_to_dest_code : 0);
        }
    }
    return formats;
}

/// Whether the source is one that `ProgramFactory` writes: an op's header and its proof, with no define to alter them.
inline bool is_of_op(const KernelSpec& kernel) {
    return kernel.defines.empty() && kernel.source.find("\nSLUICE_KERNEL(SluiceKernels, ") != std::string::npos;
}

/// They make a kernel call the hooks of races/hooks.h, and let a report find the line of a load or a store.
inline Strings watching_options() {
    return {"-fsanitize=thread",       "-fno-builtin-memcpy",    "-fno-builtin-memmove",
            "-fno-builtin-memset",     "-U_FORTIFY_SOURCE",      "-g1",
            "-fno-omit-frame-pointer", "-DSLUICE_DETAIL_WATCHED"};
}

/// Lets a compute kernel's own loops over DEST use this CPU's widest vectors. No product is fused with a sum, so the
/// results are the same on every CPU.
inline Strings vector_options() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return {__builtin_cpu_supports("avx512vl") ? "-mavx512vl" : "-mavx2", "-mvzeroupper", "-ffp-contract=off"};
    }
#endif
    return {};
}

/// The options that kernels of many shapes share, and so may share a precompiled header.
inline Strings shared_options(const EmulatorOptions& options, const KernelSpec& kernel) {
    // The runtime does a kernel's heavy work, so a higher level would only slow the compilation. Current
    // tt-metal adds parts of C++20 to its C++17, which TT-NN's kernels use. An op must also suit 0.59, which does not.
    Strings words{is_of_op(kernel) ? "-std=c++17" : "-std=c++20", "-O1", "-Wall", "-Werror", "-fno-exceptions",
                  "-fno-rtti", "-pipe",
                  // tt-metal lets these pass too.
                  "-Wno-deprecated", "-Wno-unknown-pragmas", "-Wno-deprecated-declarations", "-Wno-unused-variable",
                  "-Wno-unused-function", "-Wno-error=parentheses", "-Wno-error=unused-but-set-variable",
                  // Kernels treat L1 as memory of any type, at 32-bit addresses.
                  "-Wno-int-to-pointer-cast", "-fno-strict-aliasing",
                  // A frame of any size must touch the guard below its stack.
                  "-fstack-clash-protection",
                  // All globals must lie in one writable segment, with no library behind them.
                  "-fno-threadsafe-statics", "-fvisibility=hidden", "-fPIC", "-DSLUICE_EMULATOR",
                  options.arch == Arch::wormhole ? "-DARCH_WORMHOLE" : "-DARCH_BLACKHOLE",
                  "-I" + firmware_folder().string(), "-I" + include_dir().string()};
    if (watches_kernels(options)) {
        words = joined(words, watching_options());
    }
    if (kernel.processor != Processor::compute) {
        return joined(words, {kernel.processor == Processor::reader ? "-DCOMPILE_FOR_NCRISC" : "-DCOMPILE_FOR_BRISC"});
    }
    const ComputeConfig& config = kernel.compute;
    return joined(joined(words, vector_options()),
                  {"-DCOMPILE_FOR_TRISC=1", concat("-DSLUICE_FP32_DEST=", config.fp32_dest),
                   concat("-DSLUICE_FULL_SYNC=", config.full_sync), concat("-DSLUICE_APPROXIMATE=", config.approximate),
                   concat("-DSLUICE_FIDELITY=", static_cast<int>(config.fidelity))});
}

/// The rest of the command for one kernel, up to its source if that is not a file.
inline Strings own_options(const Program& program, const KernelSpec& kernel) {
    Strings words{"-shared",
                  "-nostdlib",
                  "-Wl,-z,norelro",
                  "-DKERNEL_COMPILE_TIME_ARGS=" + listed(kernel.compile_args),
                  "-DSLUICE_BUFFER_FORMATS=" + listed(buffer_formats(program, kernel)),
                  "-include",
                  "sluice_firmware.h"};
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

/// Whether another kernel of the program holds the same proof. Compute keeps it, as it has the most code of its own.
inline bool proved_by_peer(const Program& program, const KernelSpec& kernel) {
    const auto rank = [](Processor on) { return on == Processor::compute ? -1 : static_cast<int>(on); };
    return is_of_op(kernel) && std::any_of(program.kernels.begin(), program.kernels.end(), [&](const KernelSpec& peer) {
               return rank(peer.processor) < rank(kernel.processor) && is_of_op(peer) && peer.source == kernel.source &&
                      peer.compile_args == kernel.compile_args && peer.include_dirs == kernel.include_dirs;
           });
}

/// Whether one of the op's own files may read differently on each processor. A peer's proof then does not cover it.
inline bool tells_processors_apart(const Strings& inputs) {
    return std::any_of(inputs.begin(), inputs.end(), [](const std::string& file) {
        const bool ours = file.find("/sluice/kernel/") != std::string::npos ||
                          file.find("/sluice/check/") != std::string::npos ||
                          file.find("/sluice/emulator/") != std::string::npos;
        const std::string text = ours ? "" : read_file(file);
        const auto names = {"SLUICE_MOVEMENT_KERNEL",
                            "SLUICE_COMPUTE_KERNEL",
                            "SLUICE_ON_COMPUTE",
                            "COMPILE_FOR_",
                            "TRISC",
                            "NOC_INDEX"};
        return std::any_of(names.begin(), names.end(),
                           [&](const char* name) { return text.find(name) != std::string::npos; });
    });
}

}  // namespace sluice::detail::emu
