// Builds small programs of raw kernels.
#pragma once

#include <sluice/emulator/emulator.hpp>
#include <sluice/emulator/stats.hpp>
#include <sluice/host/launch.hpp>
#include <support/catch.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace sluice::test {

inline const std::filesystem::path kernels = SLUICE_SOURCE_DIR "/tests/emulator/kernels";
inline constexpr CoreRange one_core{{0, 0}, {0, 0}};

inline const Device& emulator(Arch arch = Arch::wormhole) {
    static const Device wormhole = open_emulator({.threads = 2});
    static const Device blackhole = open_emulator({.arch = Arch::blackhole, .threads = 2});
    return arch == Arch::wormhole ? wormhole : blackhole;
}

/// A kernel with the same arguments on each of its cores. `code` is a file's path, or else source text.
inline KernelSpec kernel(Processor processor, const std::string& code, const std::vector<Argument>& args = {},
                         std::vector<std::uint32_t> compile_args = {}, const CoreRangeSet& cores = one_core) {
    KernelSpec spec{.processor = processor, .cores = cores, .compile_args = std::move(compile_args)};
    if (code.starts_with('/')) {
        spec.file = code;
    } else {
        spec.source = code;
    }
    for (const CoreCoord core : cores.cores()) {
        spec.args[core] = args;
    }
    return spec;
}

inline CircularBufferSpec tiles(std::uint32_t index, std::string name, std::uint32_t pages,
                                DataType dtype = DataType::bfloat16, const CoreRangeSet& cores = one_core) {
    return {index, std::move(name), cores, dtype, tile_bytes(dtype), pages};
}

inline Argument address(std::uint32_t tensor) { return Argument::address_of(tensor); }

/// Whole numbers from `-limit` to `limit`. The chip adds and multiplies small ones exactly, so results compare exactly.
inline std::vector<float> whole_numbers(std::size_t count, int limit, unsigned seed = 1) {
    std::mt19937 random(seed);
    std::vector<float> values(count);
    for (float& value : values) {
        value = static_cast<float>(static_cast<int>(random() % static_cast<unsigned>(2 * limit + 1)) - limit);
    }
    return values;
}

inline Tensor numbers(const Device& device, const TensorSpec& spec, int limit = 100, unsigned seed = 1) {
    return {device, spec, whole_numbers(spec.elements(), limit, seed)};
}

/// Rows whose halves mirror each other around a whole mean, and those rows less their means.
struct Rows {
    std::vector<float> input;
    std::vector<float> centered;
};

inline Rows rows_with_known_means(std::size_t height, std::size_t width) {
    Rows rows{{}, whole_numbers(height * width, 15)};
    for (std::size_t i = 0; i < height * width; ++i) {
        rows.centered[i] = i % width < width / 2 ? rows.centered[i] : 0 - rows.centered[i - width / 2];
        rows.input.push_back(rows.centered[i] + static_cast<float>(i / width % 7 + 1));
    }
    return rows;
}

/// The raw centralize_w on rows of 64 elements, with `each` tile rows for each core.
inline Program centralize_program(const CoreRangeSet& cores, std::uint32_t each) {
    Program program{.name = "centralize"};
    for (const char* file : {"read_sticks.cpp", "centralize.cpp", "write_sticks.cpp"}) {
        const auto processor = static_cast<Processor>(program.kernels.size());
        KernelSpec spec = kernel(processor, kernels / file, {}, {2, detail::to_bfloat16(1.0F / 64)}, cores);
        std::uint32_t first = 0;
        for (const CoreCoord core : cores.cores()) {
            spec.args[core] = {address(processor == Processor::writer ? 1 : 0), std::exchange(first, first + each),
                               each};
        }
        spec.compute.fp32_dest = true;
        program.kernels.push_back(spec);
    }
    program.buffers = {tiles(0, "in", 4),   tiles(1, "scaler", 1),   tiles(2, "tiled", 2),
                       tiles(3, "mean", 1), tiles(4, "centered", 2), tiles(16, "out", 4)};
    for (CircularBufferSpec& buffer : program.buffers) {
        buffer.cores = cores;
        buffer.constant = buffer.name == "scaler";
    }
    return program;
}

inline bool centralizes(const Device& device, const Program& program, std::uint32_t tile_rows) {
    const TensorSpec spec{{tile_rows * 32, 64}};
    const Rows rows = rows_with_known_means(spec.height(), spec.width());
    const Tensor output(device, spec);
    launch(device, program, {Tensor(device, spec, rows.input), output});
    return output.to_vector() == rows.centered;
}

inline std::string text_of(const std::filesystem::path& file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
}

/// The report of the fault that a launch must end in.
inline std::string fault_of(const Device& device, const Program& program, const std::vector<Tensor>& tensors = {}) {
    try {
        launch(device, program, tensors);
    } catch (const KernelFault& fault) {
        return fault.what();
    }
    return "no fault";
}

/// A temporary folder, with a name that would hurt in a shell, a make rule or a C string.
class Folder {
public:
    Folder() {
        std::string name = std::filesystem::temp_directory_path() / "sluice \"it's\" $a #b XXXXXX";
        REQUIRE(mkdtemp(name.data()) != nullptr);
        path_ = name;
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace sluice::test
