// TT-NN's own kernels, unmodified, from the package that SLUICE_TTNN_PACKAGE names. The cases are hidden without
// [ttnn].
#include "support.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <span>

namespace sluice::test {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t in_dram = 2;  // the flags of TensorAccessorArgs
constexpr std::uint32_t height = 64;
constexpr std::uint32_t width = 96;
constexpr std::uint32_t count = 6;  // of tiles
const TensorSpec tiled{{height, width}, DataType::bfloat16, Layout::tile};

std::filesystem::path package() {
    const char* path = std::getenv("SLUICE_TTNN_PACKAGE");  // NOLINT(concurrency-mt-unsafe)
    REQUIRE(path != nullptr);
    return path;
}

/// The kernel `name` of the op in `folder`, or one of those that all ops share.
KernelSpec shipped(Processor processor, const std::string& folder, const std::string& name,
                   const std::vector<Argument>& args, const Words& compile_args = {},
                   std::map<std::string, std::string> defines = {}) {
    const std::filesystem::path file = package() / "ttnn/cpp/ttnn" /
                                       (folder.empty() ? "kernel" : "operations/" + folder + "/device/kernels") /
                                       (processor == Processor::compute ? "compute" : "dataflow") / (name + ".cpp");
    KernelSpec spec = kernel(processor, file, args, compile_args);
    spec.include_dirs = {package(), package() / "ttnn", package() / "ttnn/cpp"};
    spec.defines = std::move(defines);
    return spec;
}

/// Puts the declarations that TT-NN's host would generate ahead of the kernel.
KernelSpec with_names(KernelSpec spec, const std::string& declarations) {
    spec.source = "#include \"experimental/kernel_args.h\"\nusing namespace experimental;\n" + declarations +
                  "\n#include \"" + std::exchange(spec.file, {}).lexically_relative(package()).string() + '"';
    return spec;
}

KernelSpec page_reader(std::uint32_t pages = count, std::uint32_t page_bytes = 2048) {
    return shipped(Processor::reader, "eltwise/unary", "reader_unary_interleaved_start_id", {address(0), pages, 0},
                   {in_dram, page_bytes});
}

KernelSpec page_writer(std::uint32_t cb, std::uint32_t pages = count, std::uint32_t page_bytes = 2048) {
    return shipped(Processor::writer, "eltwise/unary", "writer_unary_interleaved_start_id", {address(1), pages, 0},
                   {cb, in_dram, page_bytes});
}

KernelSpec pair_reader(std::uint32_t pages) {
    return shipped(Processor::reader, "eltwise/binary", "reader_binary_interleaved_start_id",
                   {address(0), address(2), pages, 0, 0, 0, 0}, {0, in_dram, 2048, in_dram, 2048});
}

/// Runs on tensors 0 (`input`), 1 (the output) and 2 (`second`).
std::vector<float> run(const Program& program, const Tensor& input, const TensorSpec& output_spec,
                       const std::optional<Tensor>& second = {}) {
    const Tensor output(input.device(), output_spec);
    launch(input.device(), program, {input, output, second.value_or(input)});
    return output.to_vector();
}

std::vector<float> table(std::size_t rows, std::size_t columns,
                         const std::function<float(std::size_t, std::size_t)>& at) {
    std::vector<float> values(rows * columns);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = at(i / columns, i % columns);
    }
    return values;
}

TEST_CASE("TT-NN's copy and unary op", "[.ttnn]") {
    const Tensor input = numbers(emulator(), tiled, 15);
    const std::vector<float> x = input.to_vector();
    const KernelSpec copy = shipped(Processor::compute, "", "eltwise_copy", {}, {count});
    CHECK(run({.kernels = {page_reader(), copy, page_writer(16)}, .buffers = {tiles(0, "", 2), tiles(16, "", 2)}},
              input, tiled) == x);

    const KernelSpec unary =
        shipped(Processor::compute, "eltwise/unary", "eltwise_sfpu", {count}, {},
                {{"SFPU_OP_CHAIN_0", "relu_tile_init(); relu_tile(0); square_tile_init(); square_tile(0);"}});
    CHECK(run({.kernels = {page_reader(), unary, page_writer(2)}, .buffers = {tiles(0, "", 2), tiles(2, "", 2)}}, input,
              tiled) == table(1, x.size(), [&](auto, auto i) { return std::max(x[i], 0.0F) * x[i]; }));
}

TEST_CASE("TT-NN's binary op", "[.ttnn]") {
    const Tensor a = numbers(emulator(), tiled, 15);
    const Tensor b = numbers(emulator(), tiled, 15, 2);
    const std::vector<float> x = a.to_vector();
    const std::vector<float> y = b.to_vector();
    const KernelSpec mul = shipped(Processor::compute, "eltwise/binary", "eltwise_binary_kernel", {count / 2, 2}, {},
                                   {{"ELTWISE_OP", "mul_tiles"}, {"ELTWISE_OP_TYPE", "EltwiseBinaryType::ELWMUL"}});
    const Program program{.kernels = {pair_reader(count), mul, page_writer(2)},
                          .buffers = {tiles(0, "", 2), tiles(1, "", 2), tiles(2, "", 2)}};
    CHECK(run(program, a, tiled, b) == table(1, x.size(), [&](auto, auto i) { return x[i] * y[i]; }));
}

TEST_CASE("TT-NN's transpose and matmul", "[.ttnn]") {
    const Tensor a = numbers(emulator(), {{32, width}, DataType::bfloat16, Layout::tile}, 3);
    const Tensor b = numbers(emulator(), {{width, 32}, DataType::bfloat16, Layout::tile}, 3, 2);
    const std::vector<float> x = a.to_vector();
    const std::vector<float> y = b.to_vector();
    const std::vector<CircularBufferSpec> buffers{tiles(0, "", 2), tiles(1, "", 2), tiles(16, "", 2)};
    const KernelSpec transpose = shipped(Processor::compute, "data_movement/transpose", "transpose_wh", {3});
    CHECK(run({.kernels = {page_reader(3), transpose, page_writer(16, 3)}, .buffers = buffers}, a, b.spec()) ==
          table(width, 32, [&](auto row, auto column) { return x[column * width + row]; }));

    const KernelSpec matmul =
        shipped(Processor::compute, "matmul", "bmm", {}, {1, 1, 3, 1},
                {{"KERNEL_COMPILE_TIME_ARG_MAP", R"({"cb_in0", 0}, {"cb_in1", 1}, {"cb_out", 16})"}});
    const auto product = [&](std::size_t row, std::size_t column) {
        float sum = 0;
        for (std::size_t k = 0; k < width; ++k) {
            sum += x[row * width + k] * y[k * 32 + column];
        }
        return sum;
    };
    CHECK(run({.kernels = {pair_reader(3), matmul, page_writer(16, 1)}, .buffers = buffers}, a,
              {{32, 32}, DataType::bfloat16, Layout::tile}, b) == table(32, 32, product));
}

TEST_CASE("TT-NN's sticks, shards, tilize and untilize", "[.ttnn]") {
    const Device& device = emulator(GENERATE(Arch::wormhole, Arch::blackhole));
    const TensorSpec rows{{height, width}};
    const std::vector<float> x = whole_numbers(rows.elements(), 100);
    const std::vector<Argument> from{address(0), width * 2, height, 0};
    const std::vector<Argument> to{address(1), width * 2, height, 0};
    const KernelSpec reader = shipped(Processor::reader, "", "reader_unary_stick_layout_interleaved_start_id", from,
                                      {0, 0, in_dram, width * 2});
    const KernelSpec writer = shipped(Processor::writer, "", "writer_unary_stick_layout_interleaved_start_id", to,
                                      {0, 0, in_dram, width * 2});
    CHECK(run({.kernels = {reader, writer}, .buffers = {{0, "", one_core, DataType::bfloat16, width * 2, 2}}},
              {device, rows, x}, rows) == x);

    const TensorSpec shard{{height, width},
                           DataType::bfloat16,
                           Layout::row_major,
                           {Placement::height, BufferType::l1, {one_core, height, width}}};
    Program tilize{
        .kernels = {shipped(Processor::reader, "data_movement/sharded", "reader_unary_sharded", {count}, {0}),
                    shipped(Processor::compute, "", "tilize", {}, {2, 3}), page_writer(16)},
        .buffers = {tiles(0, "", count), tiles(16, "", 3)}};
    tilize.buffers[0].tensor = 0;
    CHECK(run(tilize, {device, shard, x}, tiled) == x);

    Program untilize{
        .kernels = {page_reader(), shipped(Processor::compute, "data_movement/untilize", "untilize", {}, {2, 3, 0, 16}),
                    shipped(Processor::writer, "data_movement/sharded", "writer_unary_sharded", {count}, {16})},
        .buffers = {tiles(0, "", 3), tiles(16, "", count)}};
    untilize.buffers[1].tensor = 1;
    CHECK(run(untilize, {device, tiled, x}, shard) == x);
}

TEST_CASE("TT-NN's reduce, whose arguments and buffers have names", "[.ttnn]") {
    const std::string names = R"(
        namespace dfb { constexpr uint32_t in0 = 0, scaler = 2, out = 3; }
        namespace args {
            constexpr RtaArg<uint32_t> num_tiles{4}, start_id{8};
            constexpr CtaVal<uint32_t> scaler_bits{0x3f800000}, tiles_per_batch{2}, Ht{2}, Wt{3}, NC{1}, enable_fp32_sfpu{0};
        })";
    const bool sum = GENERATE(true, false);
    const std::map<std::string, std::string> defines{
        {"REDUCE_OP", sum ? "ckernel::PoolType::SUM" : "ckernel::PoolType::MAX"},
        {"REDUCE_DIM", "ckernel::ReduceDim::REDUCE_ROW"}};
    const KernelSpec reader =
        with_names(shipped(Processor::reader, "reduction/generic", "reader_unary_reduce_universal_start_id",
                           {address(0), count, 0}, {in_dram, 2048}, defines),
                   names + "namespace tensor { constexpr tensor_accessor::TensorBindingToken<0, 0> src; }");
    const KernelSpec reduce =
        with_names(shipped(Processor::compute, "reduction/generic", "reduce", {}, {}, defines), names);
    const Tensor input = numbers(emulator(), tiled, sum ? 7 : 200);
    const std::vector<float> x = input.to_vector();
    const auto reduced = [&](std::size_t row, std::size_t) {
        const std::span<const float> values(&x[row * width], width);
        return sum ? std::accumulate(values.begin(), values.end(), 0.0F) : std::ranges::max(values);
    };
    const Program program{.kernels = {reader, reduce, page_writer(3, 2)},
                          .buffers = {tiles(0, "", 2), tiles(2, "", 1), tiles(3, "", 2)}};
    CHECK(run(program, input, {{height, 1}, DataType::bfloat16, Layout::tile}) == table(height, 1, reduced));
}

TEST_CASE("centralize_w on kernel_lib runs, and without its pop the report names the buffer", "[.ttnn]") {
    const Device& device = emulator(GENERATE(Arch::wormhole, Arch::blackhole));
    Program program = centralize_program(CoreRange{{0, 0}, {1, 1}}, 2);
    KernelSpec& compute = program.kernels[1];
    compute.file = kernels / "centralize_kernel_lib.cpp";
    compute.include_dirs = {package(), package() / "ttnn/cpp"};
    compute.defines = {{"TILED_POP", "AtEnd"}};
    CHECK(centralizes(device, program, 8));
    compute.defines = {{"TILED_POP", "None"}};
    CHECK_THROWS_WITH(centralizes(device, program, 8),
                      says("[deadlock]") && says("CB 'tiled' (2), which is never popped"));
}

}  // namespace
}  // namespace sluice::test
