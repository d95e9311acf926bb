// Tensors and raw kernels on real tt-metal, all on one shared device.
#include "support.hpp"

#include <sluice/ops/rows/layer_norm.hpp>
#include <sluice/ops/rows/softmax.hpp>

#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

namespace sluice::test {
namespace {

using Words = std::vector<std::uint32_t>;

const Device& device() {
    static const Device shared = open_metalium({.simulator = chosen_simulator()});
    return shared;
}

std::vector<float> ramp(const TensorSpec& spec) {
    std::vector<float> values(spec.elements());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<float>(spec.dtype == DataType::bfloat16 ? i % 251 : i);
    }
    return values;
}

/// Four words at the same L1 address of each core, where a kernel leaves its findings.
Tensor mailbox(const CoreRangeSet& cores = first_core) {
    return {
        device(),
        {{cores.size(), 4}, DataType::float32, Layout::row_major, {Placement::height, BufferType::l1, {cores, 1, 4}}},
        std::vector<float>(std::size_t{cores.size()} * 4)};
}

Words words_of(const Tensor& tensor) {
    const std::vector<std::byte> bytes = tensor.read_pages();
    Words words(bytes.size() / sizeof(std::uint32_t));
    std::memcpy(words.data(), bytes.data(), bytes.size());
    return words;
}

KernelSpec with_mailbox(KernelSpec kernel) {
    kernel.args[{0, 0}] = {Argument::address_of(0)};
    return kernel;
}

TEST_CASE("the chip is as tt-metal describes it", "[shared]") {
    const Chip& chip = device().chip();
    if (chip.arch == Arch::wormhole) {
        CHECK(chip.noc_x == Words{1, 2, 3, 4, 6, 7, 8, 9});
        CHECK(chip.noc_y == Words{1, 2, 3, 4, 5, 7, 8, 9});
    } else {
        CHECK(chip.grid() == CoreRange{{0, 0}, {12, 9}});
    }
    CHECK(chip.l1_bytes > 1'350'000);
    CHECK(chip.l1_bytes < 1'572'864);
}

TEST_CASE("interleaved pages lie where tt-metal's address generator looks", "[shared]") {
    const BufferType type = GENERATE(BufferType::dram, BufferType::l1);
    const std::uint32_t rows = type == BufferType::dram ? 14 : 2;  // past the 12 DRAM banks; each L1 bank is a core
    const TensorSpec spec{{rows, 3}, DataType::bfloat16, Layout::row_major, {Placement::interleaved, type}};
    const Tensor input(device(), spec, ramp(spec));
    const Tensor output(device(), spec);
    CHECK(input.to_vector() == ramp(spec));

    KernelSpec reverse = raw_kernel(R"(
        constexpr bool dram = get_compile_time_arg_val(0);
        const InterleavedAddrGen<dram> from{arg(0), 6}, to{arg(1), 6};
        for (uint32_t page = 0; page < arg(2); ++page) {
            noc_async_read(get_noc_addr(page, from), get_write_ptr(0), 6);
            noc_async_read_barrier();
            noc_async_write(get_write_ptr(0), get_noc_addr(arg(2) - 1 - page, to), 6);
            noc_async_write_barrier();
        })");
    reverse.compile_args = {type == BufferType::dram ? 1U : 0U};
    reverse.args[{0, 0}] = {Argument::address_of(0), Argument::address_of(1), rows};
    launch(device(), {.kernels = {reverse}, .buffers = {{.cores = first_core, .page_bytes = 64, .pages = 1}}},
           {input, output});
    const std::vector<float> result = output.to_vector();
    for (std::size_t i = 0; i < result.size(); ++i) {
        const std::size_t source = (rows - 1 - i / 3) * 3 + i % 3;
        CHECK(result[i] == static_cast<float>(source));
    }
}

TEST_CASE("shards lie on the cores that Sluice expects", "[shared]") {
    const Orientation orientation = GENERATE(Orientation::row_major, Orientation::col_major);
    const CoreRange square{{0, 0}, {1, 1}};
    CoreRangeSet scattered(CoreRange{{1, 0}, {1, 1}});
    scattered.add({{0, 0}, {0, 1}});
    const auto sharded = [&](Shape shape, Layout layout, Placement placement, const ShardSpec& shard) {
        return TensorSpec{std::move(shape), DataType::float32, layout, {placement, BufferType::l1, shard}};
    };
    const std::vector<TensorSpec> specs{
        sharded({5, 3}, Layout::row_major, Placement::height, {square, 2, 3, orientation}),
        sharded({7, 4}, Layout::row_major, Placement::height, {scattered, 2, 4, orientation}),
        sharded({2, 10}, Layout::row_major, Placement::width, {square, 2, 4, orientation}),
        sharded({3, 7}, Layout::row_major, Placement::block, {CoreRange{{0, 0}, {2, 2}}, 2, 4, orientation}),
        sharded({96, 96}, Layout::tile, Placement::block, {square, 64, 64, orientation})};

    // One kernel for all: it fetches the first word of a page from the core and the offset that it is told.
    KernelSpec fetch = raw_kernel(R"(
        for (uint32_t i = 0; i < arg(1); ++i) {
            noc_async_read(get_noc_addr(arg(2 + 3 * i), arg(3 + 3 * i), arg(4 + 3 * i)), arg(0) + 16 * i, 4);
        }
        noc_async_read_barrier();)");
    std::vector<Argument>& args = fetch.args[{0, 0}] = {Argument::address_of(0), 0};
    const Tensor found(
        device(),
        {{64, 4}, DataType::float32, Layout::row_major, {Placement::height, BufferType::l1, {first_core, 64, 4}}});
    std::vector<Tensor> tensors{found};
    std::vector<float> expected;
    for (const TensorSpec& spec : specs) {
        tensors.emplace_back(device(), spec, ramp(spec), 0.0F);
        CHECK(tensors.back().to_vector() == ramp(spec));
        const Paging paging = spec.paging();
        for (std::uint32_t page = 0; page < paging.pages(); ++page) {
            const std::uint32_t row = page / paging.columns;
            const std::uint32_t column = page % paging.columns;
            const CoreCoord core =
                paging.shard_cores.at(row / paging.shard_rows * paging.shards_across() + column / paging.shard_columns);
            Argument address = Argument::address_of(static_cast<std::uint32_t>(tensors.size()) - 1);
            address.value = (row % paging.shard_rows * paging.shard_columns + column % paging.shard_columns) *
                            detail::page_stride(paging, BufferType::l1, device().chip());
            args.insert(args.end(), {device().chip().noc_x.at(core.x), device().chip().noc_y.at(core.y), address});
            expected.push_back(
                static_cast<float>(row * paging.page_height * spec.width() + column * paging.page_width));
        }
    }
    args[1] = static_cast<std::uint32_t>(expected.size());
    launch(device(), {.kernels = {fetch}}, tensors);
    const std::vector<float> words = found.to_vector();
    for (std::size_t i = 0; i < expected.size(); ++i) {
        CHECK(words.at(4 * i) == expected[i]);
    }
}

TEST_CASE("defines and paths stay text, and an edited header is seen", "[shared]") {
    const Folder sources;
    const Folder reader_headers;
    const Folder writer_headers;
    sources.save("beside.hpp", "#include <sluice/kernel/format.hpp>\n#include <value.hpp>\n");
    KernelSpec reader = with_mailbox({.cores = first_core, .defines = {{"TEXT", "\"$(a) 'b';\""}}});
    reader.file = sources.save("my kernel.cpp", R"(#include "beside.hpp"
        void kernel_main() {
            auto* out = reinterpret_cast<volatile uint32_t*>(get_arg_val<uint32_t>(0)) + 2 * noc_index;
            out[0] = value;
            out[1] = sizeof(TEXT) + sluice::tile_side;
        })");
    reader.include_dirs = {reader_headers.path()};
    KernelSpec writer = reader;
    writer.processor = Processor::writer;
    writer.include_dirs = {writer_headers.path()};
    writer_headers.save("value.hpp", "constexpr uint32_t value = 7;");
    const Tensor out = mailbox();
    for (const std::uint32_t value : {1U, 2U}) {
        reader_headers.save("value.hpp", "constexpr uint32_t value = " + std::to_string(value) + ";");
        launch(device(), {.kernels = {reader, writer}}, {out});
        CHECK(words_of(out) == Words{value, 42, 7, 42});
    }
}

TEST_CASE("semaphores are numbered by position, and arguments belong to a core", "[shared]") {
    const CoreRange both{{0, 0}, {1, 0}};
    KernelSpec kernel = raw_kernel("l1(arg(0))[0] = *l1(get_semaphore(arg(1)));");
    kernel.cores = both;
    kernel.args = {{{0, 0}, {Argument::address_of(0), 0}}, {{1, 0}, {Argument::address_of(0), 1}}};
    const Tensor out = mailbox(both);
    launch(device(), {.kernels = {kernel}, .semaphores = {{first_core, 5}, {CoreRange{{1, 0}, {1, 0}}, 9}}}, {out});
    CHECK(words_of(out) == Words{5, 0, 0, 0, 9, 0, 0, 0});
}

TEST_CASE("one compiled program copies tiles between the shards of each launch", "[shared]") {
    const TensorSpec spec{
        {32, 32}, DataType::float32, Layout::tile, {Placement::height, BufferType::l1, {first_core, 32, 32}}};
    const KernelSpec compute{
        .processor = Processor::compute,
        .cores = first_core,
        .source = R"(
        #if __has_include("api/compute/common.h")
        #include "api/compute/eltwise_unary/eltwise_unary.h"
        #include "api/compute/tile_move_copy.h"
        #else
        #include "compute_kernel_api/eltwise_unary/eltwise_unary.h"
        #include "compute_kernel_api/tile_move_copy.h"
        void kernel_main();
        namespace NAMESPACE { void MAIN { kernel_main(); } }
        #endif
        void kernel_main() {
            static_assert(DST_ACCUM_MODE && DST_SYNC_MODE == DstSync::SyncFull);
            MATH(({ static_assert(int(MATH_FIDELITY) == 2 && APPROX); }));
            UNPACK(({ static_assert(unpack_dst_format[2] == uint8_t(DataFormat::Float32)); }));
            UNPACK(({ static_assert(unpack_dst_format[0] == uint8_t(DataFormat::Tf32)); }));
            unary_op_init_common(0, 1);
            cb_reserve_back(1, 1);
            tile_regs_acquire();
            copy_tile(0, 0, 0);
            tile_regs_commit();
            tile_regs_wait();
            pack_tile(0, 1);
            tile_regs_release();
            cb_push_back(1, 1);
        })",
        .compute = {.fp32_dest = true, .full_sync = true, .fidelity = Fidelity::hifi2, .approximate = true}};
    const CircularBufferSpec in{
        .cores = first_core, .dtype = DataType::float32, .page_bytes = 4096, .pages = 1, .tensor = 0};
    const CircularBufferSpec out{
        .index = 1, .cores = first_core, .dtype = DataType::float32, .page_bytes = 4096, .pages = 1, .tensor = 1};
    const CircularBufferSpec whole{.index = 2,
                                   .cores = first_core,
                                   .dtype = DataType::float32,
                                   .page_bytes = 4096,
                                   .pages = 1,
                                   .unpack_to_dest = true};
    const auto executable =
        detail::Turn(state_of(device())).backend().compile({.kernels = {compute}, .buffers = {in, out, whole}});
    std::vector<Tensor> kept;  // so that the second launch has other addresses
    for (const float first : {1.0F, -2000.0F}) {
        std::vector<float> values(spec.elements());
        std::iota(values.begin(), values.end(), first);
        const std::vector<Tensor> tensors{{device(), spec, values}, {device(), spec}};
        executable->launch(detail::storages_on(device(), tensors), {});
        CHECK(tensors[1].to_vector() == values);
        kept.insert(kept.end(), tensors.begin(), tensors.end());
    }
}

TEST_CASE("a compile error and a full L1 leave the device usable", "[shared]") {
    const Program broken{.kernels = {raw_kernel("static_assert(sizeof(int) == 3, \"four, not three\");")}};
    CHECK_THROWS_MATCHES(
        launch(device(), broken), CompileError, Catch::Matchers::Predicate<CompileError>([](const CompileError& error) {
            return says("reader.cpp:4").match(error.what()) && says("four, not three").match(error.what());
        }));
    const TensorSpec huge{{1U << 16U, 1024}, DataType::float32, Layout::tile, {Placement::interleaved, BufferType::l1}};
    CHECK_THROWS_AS(Tensor(device(), huge), DeviceError);
    CHECK(words_of(mailbox()) == Words(4));
}

// They are only compiled, since a simulator would take minutes over such rows.
TEST_CASE("the longest kernels of the row ops fit the processors' room for code", "[shared]") {
    const DataType dtype = GENERATE(DataType::bfloat16, DataType::float32);
    const std::uint32_t cores = GENERATE(1, 0);  // the row streams, or is spread
    const TensorSpec rows{{33, 24001}, dtype};
    const TensorSpec vector{{24001}, dtype};
    const auto compile = [&](const auto& op) { detail::prepare(device(), op, {.cores = cores}); };
    CHECK_NOTHROW(compile(LayerNorm{.input = rows, .weight = vector, .bias = vector}));
    CHECK_NOTHROW(compile(Softmax{rows}));
}

}  // namespace
}  // namespace sluice::test
