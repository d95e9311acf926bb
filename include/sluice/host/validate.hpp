// The checks on a program and its tensors that hold for every device.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/host/error.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/tensor_spec.hpp>
#include <sluice/kernel/buffers/buffer.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace sluice::detail {

// The limits of tt-metal 0.59, which later releases only raise.
inline constexpr std::uint32_t max_run_time_arguments = 256;
inline constexpr std::uint32_t max_semaphores = 8;

inline void check_on_chip(const CoreRangeSet& cores, const Chip& chip) {
    for (const CoreRange& range : cores.ranges()) {
        require(chip.grid().contains(range.end), "core ", range.end, " is outside the chip's grid of ",
                chip.grid().width(), 'x', chip.grid().height());
    }
}

inline void check_on_chip(const MemoryConfig& memory, const Chip& chip) {
    if (memory.buffer_type == BufferType::l1) {
        return check_on_chip(memory.shard.cores, chip);
    }
    for (const CoreRange& range : memory.shard.cores.ranges()) {
        require(chip.dram_grid().contains(range.end), "shards in DRAM lie on its banks, which count as the cores ",
                CoreRangeSet(chip.dram_grid()), ", and not on ", range.end);
    }
}

/// Where the highest CB ends. As in tt-metal, a CB has one address on all its cores: above the earlier CBs of each.
inline std::uint64_t buffer_bytes(const Program& program, const Chip& chip) {
    std::map<CoreCoord, std::uint64_t> ends;
    std::uint64_t highest = 0;
    for (const CircularBufferSpec& buffer : program.buffers) {
        const std::vector<CoreCoord> cores = buffer.tensor ? std::vector<CoreCoord>{} : buffer.cores.cores();
        std::uint64_t start = 0;
        for (const CoreCoord core : cores) {
            start = std::max(start, ends[core]);
        }
        for (const CoreCoord core : cores) {
            ends[core] = start + round_up(std::uint64_t{buffer.pages} * buffer.page_bytes, chip.dram_alignment());
            highest = std::max(highest, ends[core]);
        }
    }
    return highest;
}

inline void validate_kernels(const Program& program, const Chip& chip) {
    std::set<std::pair<CoreCoord, Processor>> taken;
    for (const KernelSpec& kernel : program.kernels) {
        const char* name = name_of(kernel.processor);
        require(kernel.file.empty() != kernel.source.empty(), "the ", name, " kernel needs either a file or a source");
        require(kernel.file.empty() || std::filesystem::is_regular_file(kernel.file), "the ", name, " kernel's file ",
                kernel.file, " does not exist");
        check_on_chip(kernel.cores, chip);
        for (const CoreCoord core : kernel.cores.cores()) {
            require(taken.emplace(core, kernel.processor).second, "core ", core, " has two ", name, " kernels");
        }
        for (const auto& [core, args] : kernel.args) {
            require(kernel.cores.contains(core), "the ", name, " kernel has arguments for core ", core,
                    ", where it does not run");
            require(args.size() <= max_run_time_arguments, "the ", name, " kernel has ", args.size(),
                    " run-time arguments, and the limit is ", max_run_time_arguments);
        }
    }
}

inline void validate_buffers(const Program& program, const Chip& chip) {
    const std::uint32_t indices = chip.arch == Arch::wormhole ? 32 : 64;
    std::set<std::pair<CoreCoord, std::uint32_t>> taken;
    for (const CircularBufferSpec& buffer : program.buffers) {
        require(buffer.index < indices, "CB ", buffer.index, " is past the ", indices, " that the chip has");
        require(buffer.pages != 0 && buffer.page_bytes != 0, "CB ", buffer.index, " is empty");
        check_on_chip(buffer.cores, chip);
        for (const CoreCoord core : buffer.cores.cores()) {
            require(taken.emplace(core, buffer.index).second, "core ", core, " has two CBs of index ", buffer.index);
        }
    }
    const std::uint64_t bytes = buffer_bytes(program, chip);
    require(bytes <= chip.l1_bytes, "sluice [", name_of(Rule::l1_budget), "]: the CBs of a core take ", bytes,
            " bytes, and its L1 has ", chip.l1_bytes);
    for (const CircularBufferSpec& buffer : program.buffers) {
        require(buffer.pages <= Buffer::max_pages, "sluice [", name_of(Rule::over_capacity), "]: CB ", buffer.index,
                " has ", buffer.pages, " pages, and tt-metal's 16-bit counters hold ", Buffer::max_pages);
    }
}

inline void validate(const Program& program, const Chip& chip) {
    validate_kernels(program, chip);
    validate_buffers(program, chip);
    require(program.semaphores.size() <= max_semaphores, "the program has ", program.semaphores.size(),
            " semaphores, and the limit is ", max_semaphores);
    for (const SemaphoreSpec& semaphore : program.semaphores) {
        check_on_chip(semaphore.cores, chip);
    }
}

/// How many tensors a launch of `program` must be given.
inline std::uint32_t tensors_needed(const Program& program) {
    std::uint32_t count = 0;
    const auto note = [&](const std::optional<std::uint32_t>& tensor) {
        count = std::max(count, tensor ? *tensor + 1 : 0);
    };
    for (const KernelSpec& kernel : program.kernels) {
        for (const auto& entry : kernel.args) {
            for (const Argument& argument : entry.second) {
                note(argument.tensor);
            }
        }
    }
    for (const CircularBufferSpec& buffer : program.buffers) {
        note(buffer.tensor);
    }
    return count;
}

}  // namespace sluice::detail
