// Loads or makes an op's tensors, and places them on the device.
#include "call.hpp"

#include "npy.hpp"

#include <sluice/host/sharding.hpp>

#include <algorithm>
#include <limits>
#include <random>
#include <utility>

namespace sluice::detail::cli {
namespace {

/// Noise within ±1 on an offset within ±2 for each row. With no offset, an op that did nothing could look right.
std::vector<float> random_values(const TensorSpec& spec) {
    std::mt19937 bits(0);  // its output is the same in every standard library, which a distribution's is not
    const auto uniform = [&] { return static_cast<float>(bits() >> 8U) * 0x1p-23F - 1; };
    std::vector<float> values;
    values.reserve(spec.elements());
    for (std::uint64_t row = 0; row < spec.rows(); ++row) {
        const float offset = 2 * uniform();
        for (std::uint32_t column = 0; column < spec.width(); ++column) {
            values.push_back(offset + uniform());
        }
    }
    return values;
}

/// The largest rectangle of at most `count` cores, and of those the squarest.
CoreRange largest_block(const CoreRange& grid, std::uint32_t count) {
    const auto merit = [](CoreCoord sides) { return std::pair(sides.x * sides.y, std::min(sides.x, sides.y)); };
    CoreCoord best{1, 1};
    for (std::uint32_t height = 1; height <= grid.height(); ++height) {
        const CoreCoord sides{std::min(grid.width(), count / height), height};
        best = merit(sides) > merit(best) ? sides : best;
    }
    return {{0, 0}, {best.x - 1, best.y - 1}};
}

MemoryConfig open_config(Placement placement) {
    return {placement, placement == Placement::interleaved ? BufferType::dram : BufferType::l1};
}

TensorSpec input_spec(const Options& options, const Shape& shape, const Chip& chip) {
    TensorSpec spec{shape, options.dtype, options.layout, open_config(options.memory)};
    const CoreRangeSet cores = Plan(chip, {.cores = options.cores}).cores();
    const bool block = options.memory == Placement::block;
    if (options.shard_shape.empty()) {
        return with_shards_resolved(spec, block ? largest_block(chip.grid(), cores.size()) : cores);
    }
    spec.memory.shard = {block ? chip.grid() : cores, options.shard_shape[0], options.shard_shape[1]};
    if (block) {
        const std::vector<CoreCoord> used = paging_of(spec).shard_cores;
        require(used.size() <= cores.size(), "shards of ", options.shard_shape[0], 'x', options.shard_shape[1],
                " need ", used.size(), " cores, and --cores gives ", cores.size());
        spec.memory.shard.cores = CoreRange{used.front(), used.back()};
    }
    return spec;
}

/// The tensor is allocated first, so that one which cannot fit is refused before its values are made.
Tensor place_input(const Device& device, const Options& options, Array array) {
    Tensor input(device, input_spec(options, array.shape, device.chip()));
    if (!options.input) {
        array.values = random_values(input.spec());
    }
    input.write_pages(encode(input.spec(), array.values, std::numeric_limits<float>::quiet_NaN()));
    return input;
}

void give(const Field& field, const Tensor& tensor) {
    const Operand operand(tensor);
    field.assign(field.field, &operand);
}

}  // namespace

Call prepare_call(const OpProgram& program, const Options& options, const std::function<Device()>& open) {
    Array array = options.input ? load_npy(*options.input) : Array{options.shape, {}};
    std::vector<Array> others;
    others.reserve(options.tensors.size());
    for (const auto& [field, path] : options.tensors) {
        others.push_back(load_npy(path));
    }

    const Device device = open();
    const Arch arch = device.chip().arch;
    require(options.arch.value_or(arch) == arch, "--arch chooses the emulator's chip, and this one is ", name_of(arch));
    Call call{program, place_input(device, options, std::move(array)), {.cores = options.cores}};
    give(program.fields.front(), call.input);
    for (std::size_t i = 0; i < others.size(); ++i) {
        const Field& field = *options.tensors[i].first;
        const bool float32 = field.float32 || options.dtype == DataType::float32;
        give(field, {device, {others[i].shape, float32 ? DataType::float32 : DataType::bfloat16}, others[i].values});
    }
    if (options.output_memory) {
        call.options.memory_config = open_config(*options.output_memory);
    }
    return call;
}

}  // namespace sluice::detail::cli
