// Requests in tt-metal's own types, as far as its two generations agree.
#pragma once

#include <sluice/host/memory_config.hpp>
#include <sluice/kernel/format.hpp>
#include <sluice/kernel/processor.hpp>
#include <sluice/metalium/protocol.hpp>

#include <tt-metalium/buffer.hpp>
#include <tt-metalium/host_api.hpp>
#include <tt-metalium/program.hpp>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace sluice::detail::metalium {

namespace metal = tt::tt_metal;

// These types are global in 0.59 and in a namespace today, and Sluice has some of the same names.
using MetalCores = decltype(metal::ShardSpec::grid);
using MetalRange = std::remove_cvref_t<decltype(std::declval<MetalCores>().ranges().front())>;
using MetalCore = decltype(MetalRange::start_coord);
using MetalFidelity = decltype(metal::ComputeConfig::math_fidelity);
using MetalUnpackMode = decltype(metal::ComputeConfig::unpack_to_dest_mode)::value_type;

inline MetalCores cores_of(const CoreRangeSet& cores) {
    std::vector<MetalRange> ranges;
    for (const auto& [start, end] : cores.ranges()) {
        ranges.emplace_back(MetalCore(start.x, start.y), MetalCore(end.x, end.y));
    }
    return MetalCores(std::move(ranges));
}

inline metal::BufferType buffer_type_of(const BufferRequest& request) {
    return request.dram ? metal::BufferType::DRAM : metal::BufferType::L1;
}

inline metal::TensorMemoryLayout layout_of(const BufferRequest& request) {
    switch (static_cast<Placement>(request.placement)) {
        case Placement::interleaved: return metal::TensorMemoryLayout::INTERLEAVED;
        case Placement::height: return metal::TensorMemoryLayout::HEIGHT_SHARDED;
        case Placement::width: return metal::TensorMemoryLayout::WIDTH_SHARDED;
        default: return metal::TensorMemoryLayout::BLOCK_SHARDED;
    }
}

inline metal::ShardSpecBuffer shards_of(const BufferRequest& request) {
    return {cores_of(request.cores), request.shard_shape,
            request.by_rows ? metal::ShardOrientation::ROW_MAJOR : metal::ShardOrientation::COL_MAJOR,
            request.page_shape, request.pages};
}

inline metal::CircularBufferConfig config_of(const CircularBufferSpec& buffer) {
    if (static_cast<std::size_t>(buffer.dtype) >= dtype_count) {
        throw std::invalid_argument("this worker is older than the program, and lacks one of its formats");
    }
    const auto format = static_cast<tt::DataFormat>(format_of(buffer.dtype).metal_code);
    metal::CircularBufferConfig config(buffer.pages * buffer.page_bytes, {{buffer.index, format}});
    config.set_page_size(buffer.index, buffer.page_bytes);
    return config;
}

/// 0.59 has no include paths for a kernel, and gets them through `Sources::search`.
template <class Config>
concept TakesIncludePaths = requires(Config config) {
    config.compiler_include_paths;
};

template <class Config>
void set_compiler_inputs(Config& config, const KernelSpec& kernel) {
    config.compile_args = kernel.compile_args;
    if constexpr (TakesIncludePaths<Config>) {
        config.compiler_include_paths.assign(kernel.include_dirs.begin(), kernel.include_dirs.end());
    }
}

inline metal::ComputeConfig compute_config_of(const KernelSpec& kernel,
                                              const std::vector<CircularBufferSpec>& buffers) {
    constexpr std::array fidelities{MetalFidelity::LoFi, MetalFidelity::HiFi2, MetalFidelity::HiFi3,
                                    MetalFidelity::HiFi4};
    metal::ComputeConfig config;
    config.math_fidelity = fidelities.at(static_cast<std::size_t>(kernel.compute.fidelity));
    config.fp32_dest_acc_en = kernel.compute.fp32_dest;
    config.dst_full_sync_en = kernel.compute.full_sync;
    config.math_approx_mode = kernel.compute.approximate;
    set_compiler_inputs(config, kernel);
    config.unpack_to_dest_mode.assign(NUM_CIRCULAR_BUFFERS, MetalUnpackMode::Default);
    for (const CircularBufferSpec& buffer : buffers) {
        if (buffer.unpack_to_dest && cores_of(buffer.cores).intersects(cores_of(kernel.cores))) {
            config.unpack_to_dest_mode.at(buffer.index) = MetalUnpackMode::UnpackToDestFp32;
        }
    }
    return config;
}

inline metal::KernelHandle add_kernel(metal::Program& program, const KernelSpec& kernel, const std::string& file,
                                      const std::vector<CircularBufferSpec>& buffers) {
    if (kernel.processor == Processor::compute) {
        return metal::CreateKernel(program, file, cores_of(kernel.cores), compute_config_of(kernel, buffers));
    }
    const bool reader = kernel.processor == Processor::reader;
    metal::DataMovementConfig config;
    config.processor = reader ? metal::DataMovementProcessor::RISCV_1 : metal::DataMovementProcessor::RISCV_0;
    config.noc = reader ? metal::NOC::NOC_0 : metal::NOC::NOC_1;
    set_compiler_inputs(config, kernel);
    return metal::CreateKernel(program, file, cores_of(kernel.cores), config);
}

/// tt-metal gives a semaphore the lowest number that is free on its cores, and Sluice its position. So each core that
/// has a later semaphore gets the earlier ones too.
inline void add_semaphores(metal::Program& program, const std::vector<SemaphoreSpec>& all) {
    for (std::size_t i = 0; i < all.size(); ++i) {
        MetalCores cores = cores_of(all[i].cores);
        for (std::size_t later = i + 1; later < all.size(); ++later) {
            cores = cores.merge(cores_of(all[later].cores));
        }
        if (!cores.empty()) {
            metal::CreateSemaphore(program, cores, all[i].initial_value);
        }
    }
}

}  // namespace sluice::detail::metalium
