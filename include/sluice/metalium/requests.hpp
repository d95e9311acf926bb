// Turns a tensor's description and a program into what the worker is sent.
#pragma once

#include <sluice/host/compiler/fingerprint.hpp>
#include <sluice/host/include_dir.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/tensor_spec.hpp>
#include <sluice/metalium/protocol.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>

namespace sluice::detail::metalium {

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
            .cores = cores,
            .shard_shape = {shard.height, shard.width},
            .by_rows = shard.orientation == Orientation::row_major};
}

/// Leaves out the kernels and CBs that are on no core, which tt-metal refuses, and adds Sluice's own headers and the
/// kernels' fingerprints.
inline Program request_for(Program program) {
    const auto on_no_core = [](const auto& part) { return part.cores.empty(); };
    std::erase_if(program.kernels, on_no_core);
    std::erase_if(program.buffers, on_no_core);
    for (KernelSpec& kernel : program.kernels) {
        for (const auto& [name, value] : kernel.defines) {
            require((name + value).find_first_of("\r\n") == std::string::npos, "a define cannot hold a line break");
        }
        kernel.include_dirs.push_back(include_dir());
    }
    add_fingerprints(program);
    return program;
}

}  // namespace sluice::detail::metalium
