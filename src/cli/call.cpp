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
        const std::vector<CoreCoord> used = spec.paging().shard_cores;
        require(used.size() <= cores.size(), "shards of ", options.shard_shape[0], 'x', options.shard_shape[1],
                " need ", used.size(), " cores, and --cores gives ", cores.size());
        spec.memory.shard.cores = CoreRange{used.front(), used.back()};
    }
    return spec;
}

void give(const Field& field, const Operand& operand) { field.assign(field.field, &operand); }

void fill(Tensor& tensor, const std::vector<float>& values) {
    tensor.write_pages(encode(tensor.spec(), values, std::numeric_limits<float>::quiet_NaN()));
}

}  // namespace

Call prepare_call(const OpProgram& program, const Options& options, const std::function<Device()>& open) {
    std::optional<NpyReader> file;
    if (options.input) {
        file.emplace(*options.input);
    }
    std::vector<NpyReader> others;
    others.reserve(options.tensors.size());
    for (const auto& [field, path] : options.tensors) {
        others.emplace_back(path);
    }

    const Device device = open();
    const Arch arch = device.chip().arch;
    require(options.arch.value_or(arch) == arch, "--arch chooses the emulator's chip, and this one is ", name_of(arch));
    const TensorSpec spec = input_spec(options, file ? file->shape() : options.shape, device.chip());
    Call call{program, Tensor(device, spec), {.cores = options.cores}};
    if (options.output_memory) {
        call.options.memory_config = open_config(*options.output_memory);
    }
    give(program.fields.front(), call.input);
    for (const Field* field : options.missing_epsilons) {
        if (file && file->holds_float64() && options.dtype == DataType::float32) {
            constexpr double epsilon = std::numeric_limits<double>::epsilon();
            field->assign(field->field, &epsilon);
        }
    }
    std::vector<Tensor> tensors;
    for (const auto& [field, path] : options.tensors) {
        const bool float32 = field->arrival.float32 || options.dtype == DataType::float32;
        const auto layout = options.tensor_layouts.find(field);
        const TensorSpec other{others[tensors.size()].shape(), float32 ? DataType::float32 : DataType::bfloat16,
                               layout == options.tensor_layouts.end() ? default_layout(*field) : layout->second};
        give(*field, tensors.emplace_back(device, other));
    }
    program.prepare(program.op, device, call.options);
    fill(call.input, file ? file->values() : random_values(spec));
    for (std::size_t i = 0; i < others.size(); ++i) {
        std::vector<float> values = others[i].values();
        if (options.tensors[i].first->arrival.mask && others[i].holds_booleans()) {
            for (float& value : values) {
                value = value != 0 ? 0 : -std::numeric_limits<float>::infinity();
            }
        }
        fill(tensors[i], values);
    }
    return call;
}

}  // namespace sluice::detail::cli
