// Turns a tensor's description and a program into what the worker is sent.
#pragma once

#include <sluice/host/include_dir.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/tensor_spec.hpp>
#include <sluice/metalium/protocol.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>

namespace sluice::detail::metalium {

inline Rectangles request_for(const CoreRangeSet& cores) {
    Rectangles rectangles;
    for (const CoreRange& range : cores.ranges()) {
        rectangles.push_back({range.start.x, range.start.y, range.end.x, range.end.y});
    }
    return rectangles;
}

inline BufferRequest request_for(const TensorSpec& spec) {
    const Paging paging = spec.paging();
    const ShardSpec& shard = spec.memory.shard;
    // tt-metal deals blocks to a grid's cores in turn, so that grid must be no larger than the blocks need.
    const CoreRangeSet cores = spec.memory.placement == Placement::block
                                   ? CoreRangeSet({paging.shard_cores.front(), paging.shard_cores.back()})
                                   : shard.cores;
    return {.placement = static_cast<std::uint8_t>(spec.memory.placement),
            .dram = spec.memory.buffer_type == BufferType::dram,
            .page_bytes = paging.page_bytes,
            .page_shape = {paging.page_height, paging.page_width},
            .pages = {paging.rows, paging.columns},
            .cores = request_for(cores),
            .shard_shape = {shard.height, shard.width},
            .by_rows = shard.orientation == Orientation::row_major};
}

inline KernelRequest request_for(const KernelSpec& kernel) {
    KernelRequest request{.processor = static_cast<std::uint8_t>(kernel.processor),
                          .cores = request_for(kernel.cores),
                          .file = kernel.file.empty() ? "" : std::filesystem::absolute(kernel.file).string(),
                          .source = kernel.source,
                          .compile_args = kernel.compile_args,
                          .defines = kernel.defines,
                          .include_dirs = {},
                          .args = {},
                          .fp32_dest = kernel.compute.fp32_dest,
                          .full_sync = kernel.compute.full_sync,
                          .fidelity = static_cast<std::uint8_t>(kernel.compute.fidelity),
                          .approximate = kernel.compute.approximate};
    for (const auto& [name, value] : kernel.defines) {
        require((name + value).find_first_of("\r\n") == std::string::npos, "a define cannot hold a line break");
    }
    for (const std::filesystem::path& dir : kernel.include_dirs) {
        request.include_dirs.push_back(std::filesystem::absolute(dir));
    }
    request.include_dirs.push_back(include_dir());
    for (const auto& [core, args] : kernel.args) {
        for (const Argument& argument : args) {
            request.args[{core.x, core.y}].push_back({argument.value, argument.tensor.value_or(no_tensor)});
        }
    }
    return request;
}

/// Leaves out the kernels and CBs that are on no core, which tt-metal refuses.
inline ProgramRequest request_for(const Program& program) {
    ProgramRequest request;
    for (const KernelSpec& kernel : program.kernels) {
        if (!kernel.cores.empty()) {
            request.kernels.push_back(request_for(kernel));
        }
    }
    for (const CircularBufferSpec& buffer : program.buffers) {
        if (!buffer.cores.empty()) {
            request.buffers.push_back({.index = static_cast<std::uint8_t>(buffer.index),
                                       .cores = request_for(buffer.cores),
                                       .dtype = static_cast<std::uint8_t>(buffer.dtype),
                                       .page_bytes = buffer.page_bytes,
                                       .pages = buffer.pages,
                                       .unpack_to_dest = buffer.unpack_to_dest,
                                       .tensor = buffer.tensor.value_or(no_tensor)});
        }
    }
    for (const SemaphoreSpec& semaphore : program.semaphores) {
        request.semaphores.emplace_back(request_for(semaphore.cores), semaphore.initial_value);
    }
    return request;
}

}  // namespace sluice::detail::metalium
