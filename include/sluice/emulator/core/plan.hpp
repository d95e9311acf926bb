// A compiled program, sorted by core.
#pragma once

#include <sluice/emulator/compiler/module.hpp>
#include <sluice/emulator/noc/memory.hpp>
#include <sluice/host/program.hpp>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace sluice::detail::emu {

inline constexpr std::size_t processors = 3;
inline constexpr std::size_t most_kernels = 5;  ///< On a core, when compute runs as unpack, math and pack.
inline constexpr u32 max_buffers = 64;

/// The poisoned gap behind a CB, which shows a write past its end. It is left out when L1 is too full for it.
inline constexpr u32 guard_bytes = 64;

struct Core;
struct Kernel;
struct KernelPlan;

/// One of the kernels that a core may run.
struct Role {
    const char* name;
    Processor processor;
};

/// What starts and ends kernels. There is one for Sluice's programs, and one for those that tt-metal launches.
struct Firmware {
    std::span<const Role> roles;  ///< In the order of their turns. The first and the last move data.
    bool knows_tensors;           ///< If not, any part of L1 may hold one, and so must keep its contents.
    void (*start_core)(Core&);
    void (*start_kernel)(Kernel&, const KernelPlan&);
    void (*end_core)(Core&);
    /// May mend what made a kernel crash, in the signal's context, and says whether it can go on.
    bool (*mend)(Kernel&, const siginfo_t&, void* context) = nullptr;
};

struct KernelPlan {
    const KernelSpec* spec = nullptr;
    Module* module = nullptr;
    const std::vector<Argument>* args = nullptr;
};

struct BufferPlan {
    const CircularBufferSpec* spec = nullptr;
    u32 offset = 0;  ///< In L1, without guards.
    u32 rank = 0;    ///< How many guards lie below it.
    // For a launch of tt-metal's:
    u8 format = 0;       ///< Its `DataFormat`, in place of the spec's `dtype`.
    bool given = false;  ///< It seems to lie on a tensor.
};

struct CorePlan {
    std::array<KernelPlan, most_kernels> kernels{};  ///< By role.
    std::vector<BufferPlan> buffers;
    std::vector<u32> semaphores;
};

struct Plan {
    /// A plan that the caller fills in.
    Plan(const Firmware& starter, const Memory& memory) : firmware(starter), cores(memory.cores()) {}

    Plan(const Firmware& starter, Program source, std::vector<std::string> objects, const Memory& memory,
         unsigned threads)
        : firmware(starter), program(std::move(source)), cores(memory.cores()) {
        for (std::size_t i = 0; i < objects.size(); ++i) {
            const KernelSpec& kernel = program.kernels[i];
            modules.push_back(std::make_unique<Module>(std::move(objects[i]), threads));
            for (const CoreCoord core : kernel.cores.cores()) {
                const auto args = kernel.args.find(core);
                cores[memory.index_of(core)].kernels[static_cast<std::size_t>(kernel.processor)] = {
                    &kernel, modules.back().get(), args == kernel.args.end() ? nullptr : &args->second};
            }
        }
        for (u32 core = 0; core < cores.size(); ++core) {
            const auto& kernels = cores[core].kernels;
            if (std::any_of(kernels.begin(), kernels.end(), [](const KernelPlan& k) { return k.spec != nullptr; })) {
                active.push_back(core);
            }
        }
        for (u32 i = 0; i < program.semaphores.size(); ++i) {
            for (const CoreCoord core : program.semaphores[i].cores.cores()) {
                cores[memory.index_of(core)].semaphores.push_back(i);
            }
        }
        place_buffers(memory);
    }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() = default;

    const Firmware& firmware;
    Program program;
    std::vector<std::unique_ptr<Module>> modules;
    std::vector<CorePlan> cores;
    std::vector<u32> active;  ///< The cores that have a kernel.
    u64 buffers_end = 0;      ///< Where the highest CB ends, without guards.
    const CircularBufferSpec* highest = nullptr;
    u32 guards = 0;
    std::vector<const char*> format_names;   ///< For each CB of a launch of tt-metal's.
    std::vector<std::string> stock_folders;  ///< Where TT-NN's own kernels lie.
    std::optional<u32> chip;                 ///< Which one it runs on, if there are several.

private:
    /// As in tt-metal, a CB has one address on all its cores: above the earlier CBs of each of them.
    void place_buffers(const Memory& memory) {
        std::vector<u64> ends(cores.size(), memory.l1_tensors.space().begin);
        for (const CircularBufferSpec& buffer : program.buffers) {
            const std::vector<CoreCoord> on = buffer.cores.cores();
            u64 offset = 0;
            for (const CoreCoord core : on) {
                offset = std::max(offset, ends[memory.index_of(core)]);
            }
            const u64 end = offset + round_up(u64{buffer.pages} * buffer.page_bytes, memory.chip.dram_alignment());
            for (const CoreCoord core : on) {
                cores[memory.index_of(core)].buffers.push_back({&buffer, static_cast<u32>(offset), guards});
                ends[memory.index_of(core)] = buffer.tensor ? ends[memory.index_of(core)] : end;
            }
            if (!buffer.tensor && !on.empty()) {
                ++guards;
                highest = end > buffers_end ? &buffer : highest;
                buffers_end = std::max(buffers_end, end);
            }
        }
    }
};

}  // namespace sluice::detail::emu
