// What an op program does: load, place, run, time and save.
#include "npy.hpp"
#include "options.hpp"

#include <devices/open_device.hpp>
#include <sluice/cli/op_main.hpp>
#include <sluice/host/sharding.hpp>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <limits>
#include <new>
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

double median_milliseconds(const OpProgram& program, const RunOptions& options, std::uint32_t runs) {
    std::vector<double> times;
    for (std::uint32_t i = 0; i < runs; ++i) {
        const auto start = std::chrono::steady_clock::now();
        const Tensor result = program.run(program.op, options);
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return (times[(runs - 1) / 2] + times[runs / 2]) / 2;
}

void run_with(const OpProgram& program, const Options& options) {
    // Opening a simulator takes seconds, so the files are checked first.
    if (options.output) {
        check_writable(*options.output);
    }
    Array array = options.input ? load_npy(*options.input) : Array{options.shape, {}};
    std::vector<Array> others;
    others.reserve(options.tensors.size());
    for (const auto& [field, path] : options.tensors) {
        others.push_back(load_npy(path));
    }

    const Device device = open_device(options.device, options.arch.value_or(Arch::wormhole));
    const Arch arch = device.chip().arch;
    require(options.arch.value_or(arch) == arch, "--arch chooses the emulator's chip, and this one is ", name_of(arch));
    const Tensor input = place_input(device, options, std::move(array));
    give(program.fields.front(), input);
    for (std::size_t i = 0; i < others.size(); ++i) {
        const Field& field = *options.tensors[i].first;
        const bool float32 = field.float32 || options.dtype == DataType::float32;
        give(field, {device, {others[i].shape, float32 ? DataType::float32 : DataType::bfloat16}, others[i].values});
    }

    RunOptions run_options{.cores = options.cores};
    if (options.output_memory) {
        run_options.memory_config = open_config(*options.output_memory);
    }
    std::optional<Tensor> result = program.run(program.op, run_options);
    const TensorSpec spec = result->spec();
    const Array output{spec.shape, options.output ? result->to_vector() : std::vector<float>{}};
    result.reset();  // L1 may have room for only one result
    const double median = options.repeat != 0 ? median_milliseconds(program, run_options, options.repeat) : 0;
    if (options.output) {
        save_npy(*options.output, output);
    }

    std::cout << "device: " << options.device << ", " << name_of(arch) << "\ninput:  " << input.spec()
              << "\noutput: " << spec << '\n';
    if (options.repeat != 0) {
        std::cout << "median: " << std::fixed << std::setprecision(3) << median << " ms\n";
    }
}

/// A file's name may hold any character.
std::string on_one_line(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
    return text;
}

}  // namespace

int run_program(const OpProgram& program, int argc, const char* const* argv) {
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then a failed write, which leaves no file behind
    const auto fail = [&](int status, const std::string& message) {
        std::cerr << program.name << ": " << message << '\n';
        return status;
    };
    try {
        if (const std::optional<Options> options = parse_options(program, argc, argv)) {
            run_with(program, *options);
        }
        return 0;
    } catch (const CompileError& error) {
        return fail(1, error.what());
    } catch (const KernelFault& error) {
        return fail(1, error.what());
    } catch (const std::bad_alloc&) {
        return fail(2, "the host is out of memory");
    } catch (const std::exception& error) {
        return fail(2, on_one_line(error.what()));
    }
}

}  // namespace sluice::detail::cli
