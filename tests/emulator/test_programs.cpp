// Right programs of raw kernels: memory, timing of transfers, signals, and what the emulator tells about a launch.
#include "support.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace sluice::test {
namespace {

bool is_poison(float value) { return std::isnan(value); }

TEST_CASE("the raw centralize_w runs on one core and on all, with any number of threads") {
    const Arch arch = GENERATE(Arch::wormhole, Arch::blackhole);
    const Device device = open_emulator({.arch = arch, .threads = GENERATE(1U, 5U)});
    const CoreRangeSet grid = device.chip().grid();
    CHECK(grid.size() == (arch == Arch::wormhole ? 64 : 130));
    CHECK(centralizes(device, centralize_program(one_core, 9), 9));
    CHECK(centralizes(device, centralize_program(grid, 3), grid.size() * 3));
    const LaunchStats stats = last_launch_stats(device);
    CHECK(stats.busy_cores == grid.size());
    CHECK(stats.dram_bytes_read == grid.size() * 3 * 4096);
    CHECK(stats.dram_bytes_written == stats.dram_bytes_read);
    CHECK(stats.noc_bytes_read == stats.dram_bytes_read + grid.size() * 2048);
}

TEST_CASE("new tensors are poisoned, also in memory that is reused") {
    const MemoryConfig memory =
        GENERATE(MemoryConfig{}, MemoryConfig{.buffer_type = BufferType::l1},
                 MemoryConfig{Placement::width, BufferType::l1, {CoreRange{{1, 1}, {2, 2}}, 333, 80}});
    const TensorSpec spec{{333, 300}, DataType::bfloat16, Layout::row_major, memory};
    const Tensor before = numbers(emulator(), {{3, 5}});
    std::uint32_t address = 0;
    {
        const Tensor first = numbers(emulator(), spec);
        CHECK(first.to_vector() == whole_numbers(spec.elements(), 100));
        address = first.address();
    }
    const Tensor second(emulator(), spec);
    CHECK(second.address() == address);
    CHECK(std::ranges::all_of(second.to_vector(), is_poison));
    CHECK(before.to_vector() == whole_numbers(15, 100));
}

TEST_CASE("a tensor that does not fit is refused with the numbers") {
    const TensorSpec spec{{64, 400'000}, DataType::bfloat16, Layout::row_major, {.buffer_type = BufferType::l1}};
    const Tensor first(emulator(), spec);
    CHECK_THROWS_AS(Tensor(emulator(), spec), DeviceError);
    CHECK_THROWS_WITH(Tensor(emulator(), spec), says("needs 800000 bytes of each core, which has 592640 free"));
}

TEST_CASE("transfers land as late as they may, and CBs start poisoned in each launch") {
    const std::string source = R"(
        void kernel_main() {
            const InterleavedAddrGen<true> tensor{get_arg_val<uint32_t>(0), 64};
            const uint32_t at = get_write_ptr(0);
            auto* const l1 = reinterpret_cast<volatile float*>(at);
            noc_async_read_set_trid(1);
            noc_async_read(tensor.get_noc_addr(0), at, 64);
            noc_async_read_set_trid(2);
            noc_async_read(tensor.get_noc_addr(0), at + 64, 64);
            l1[48] = l1[0];
            noc_async_read_barrier_with_trid(1);
            l1[49] = l1[0];
            l1[50] = l1[16];
            noc_async_read_barrier();
            l1[51] = l1[16];
            noc_async_write(at, get_noc_addr(at + 128), 64);
            l1[0] = 7;
            noc_async_writes_flushed();
            l1[0] = 8;
            l1[52] = l1[32];
            noc_async_write_barrier();
            l1[53] = l1[32];
            noc_async_write(at + 192, tensor.get_noc_addr(1), 64);
            noc_async_write_barrier();
        })";
    const Tensor tensor(emulator(), {{2, 16}, DataType::float32}, std::vector<float>(32, 5));
    for (int i = 0; i < 2; ++i) {
        launch(emulator(), {.kernels = {kernel(Processor::reader, source, {address(0)})}, .buffers = {tiles(0, "", 1)}},
               {tensor});
        std::vector<float> seen = tensor.to_vector();
        std::ranges::replace_if(seen, is_poison, -1);
        CHECK(std::vector<float>(&seen[16], &seen[22]) == std::vector<float>{-1, 5, -1, 5, -1, 7});
    }
}

TEST_CASE("a transfer runs on into the next page of its bank, and the rest of a tensor stays poisoned") {
    const std::string source = R"(void kernel_main() {
        noc_async_read(get_noc_addr_from_bank_id<true>(1, get_arg_val<uint32_t>(0) + 2048), get_write_ptr(0), 8192);
        noc_async_read_barrier();
        noc_async_write(get_write_ptr(0), get_noc_addr_from_bank_id<true>(1, get_arg_val<uint32_t>(1) + 2048), 8192);
        noc_async_write_barrier();
    })";
    const TensorSpec spec{{36, 1024}, DataType::float32};
    const Tensor input = numbers(emulator(), spec);
    const Tensor output(emulator(), spec);
    launch(emulator(),
           {.kernels = {kernel(Processor::reader, source, {address(0), address(1)})}, .buffers = {tiles(0, "", 4)}},
           {input, output});
    std::vector<float> expected = input.to_vector();
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const std::size_t in_bank = i / 1024 / 12 * 1024 + i % 1024;
        expected[i] = i / 1024 % 12 == 1 && in_bank >= 512 && in_bank < 2560 ? expected[i] : 999;
    }
    std::vector<float> seen = output.to_vector();
    std::ranges::replace_if(seen, is_poison, 999);
    CHECK(seen == expected);
}

TEST_CASE("a core's CB can be read after that core has signalled and returned") {
    const std::string source = R"(void kernel_main() {
        const uint32_t x = get_absolute_logical_x();
        *reinterpret_cast<volatile float*>(get_write_ptr(0)) = static_cast<float>(x + 5);
        if (x == 0) {
            noc_inline_dw_write(get_noc_addr(my_x[0] + 7, my_y[0], get_write_ptr(0) + 16), 1);
            noc_async_write_barrier();
        } else if (x == 7) {
            noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(get_write_ptr(0) + 16), 1);
            noc_async_read(get_noc_addr(my_x[0] - 7, my_y[0], get_write_ptr(0)), get_write_ptr(0), 16);
            noc_async_read_barrier();
            noc_async_write(get_write_ptr(0), get_noc_addr_from_bank_id<true>(0, get_arg_val<uint32_t>(0)), 4);
            noc_async_write_barrier();
        }
    })";
    const Device device = open_emulator({.threads = GENERATE(1U, 3U)});
    const CoreRange row{{0, 0}, {7, 0}};
    const Tensor output(device, {{1}, DataType::float32});
    launch(device,
           {.kernels = {kernel(Processor::reader, source, {address(0)}, {}, row)},
            .buffers = {tiles(0, "", 1, DataType::float32, row)}},
           {output});
    CHECK(output.to_vector() == std::vector<float>{5});
}

TEST_CASE("the manual's hang is reported as it shows") {
    // [hang]
    const CoreRange cores{{0, 0}, {3, 0}};
    Program program{.name = "example"};
    for (const Processor processor : {Processor::reader, Processor::compute}) {
        KernelSpec kernel{.processor = processor, .cores = cores, .file = kernels / "forgets_to_pop.cpp"};
        for (const CoreCoord core : kernel.cores.cores()) {
            kernel.args[core] = {10U};
        }
        program.kernels.push_back(kernel);
    }
    program.buffers = {{.index = 0, .name = "in", .cores = cores, .page_bytes = 2048, .pages = 2}};
    // [/hang]
    std::string report = fault_of(emulator(), program);
    const std::string folder = kernels / "";
    for (std::size_t at = 0; (at = report.find(folder)) != std::string::npos;) {
        report.erase(at, folder.size());
    }
    CHECK_THAT(text_of(SLUICE_SOURCE_DIR "/docs/emulator.md"), says(report));
}

TEST_CASE("a shard's address is a pointer, and tt-metal's accessor finds its pages") {
    const Device& device = emulator(GENERATE(Arch::wormhole, Arch::blackhole));
    const CoreRange cores{{6, 1}, {7, 2}};
    const Tensor input = numbers(
        device, {{6, 32}, DataType::float32, Layout::row_major, {Placement::block, BufferType::l1, {cores, 3, 16}}});
    const Tensor output(device, {{12, 16}, DataType::float32, Layout::row_major, {.buffer_type = BufferType::l1}});
    std::vector<std::uint32_t> words{1, 64, 2, 4, 6, 2, 3, 1, 0, 0, 0, 64};
    std::uint32_t bank = 0;
    for (const CoreCoord core : CoreRangeSet(cores).cores()) {
        words[8 + bank / 2] |= (device.chip().noc_x[core.x] << 8U | device.chip().noc_y[core.y]) << (bank % 2 * 16);
        ++bank;
    }
    const std::string source = R"(
        void kernel_main() {
            constexpr TensorAccessorArgs<0> in_args;
            const TensorAccessor in(in_args, get_arg_val<uint32_t>(0));
            const TensorAccessor out(TensorAccessorArgs<in_args.next_compile_time_args_offset()>(), get_arg_val<uint32_t>(1));
            *reinterpret_cast<float*>(get_arg_val<uint32_t>(0)) = 1234;
            for (const auto& page : in.pages(0, 12)) {
                noc_async_read(page.noc_addr(), get_write_ptr(0), 64);
                noc_async_read_barrier();
                noc_async_write_page(page.page_id(), out, get_write_ptr(0));
                noc_async_write_barrier();
            }
        })";
    const CoreRange first{cores.start, cores.start};
    std::vector<float> expected = input.to_vector();
    expected[0] = 1234;
    launch(device,
           {.kernels = {kernel(Processor::writer, source, {address(0), address(1)}, words, first)},
            .buffers = {tiles(0, "", 1, DataType::float32, first)}},
           {input, output});
    CHECK(output.to_vector() == expected);
}

/// The pages that the cores wrote. The input holds fives.
std::vector<float> multicast(const Device& device, const CoreRange& cores, bool same_channel) {
    const std::uint32_t count = CoreRangeSet(cores).size();
    const Chip& chip = device.chip();
    KernelSpec spec = kernel(Processor::reader, kernels / "multicast.cpp", {}, {2, 64}, cores);
    std::uint32_t number = 0;
    for (const CoreCoord core : spec.cores.cores()) {
        spec.args[core] = {address(0),
                           address(1),
                           number++,
                           count,
                           chip.noc_x[cores.start.x],
                           chip.noc_y[cores.start.y],
                           chip.noc_x[cores.end.x],
                           chip.noc_y[cores.end.y],
                           same_channel ? 1U : 0U};
    }
    const Tensor output(device, {{count, 16}, DataType::float32});
    launch(device,
           {.kernels = {spec},
            .buffers = {tiles(0, "page", 1, DataType::float32, cores)},
            .semaphores = {{cores}, {cores}}},
           {Tensor(device, {{1, 16}, DataType::float32}, std::vector<float>(16, 5)), output});
    return output.to_vector();
}

TEST_CASE("multicast data arrives before its semaphore, and each core has its own globals") {
    const Device& device = emulator(GENERATE(Arch::wormhole, Arch::blackhole));
    const CoreRange grid = device.chip().grid();
    std::vector<float> expected(std::size_t{CoreRangeSet(grid).size()} * 16, 5);
    for (std::size_t core = 0; core * 16 < expected.size(); ++core) {
        expected[core * 16] += static_cast<float>(1000 + core);
    }
    for (int i = 0; i < 5; ++i) {
        CHECK(multicast(device, grid, true) == expected);
    }
}

TEST_CASE("a signal on another channel overtakes the data") {
    CHECK(is_poison(multicast(emulator(), {{0, 0}, {1, 0}}, false).back()));
}

TEST_CASE("a kernel that spins on L1 lets the others run", "[signals]") {
    const std::string waits = R"(void kernel_main() {
        auto* word = reinterpret_cast<volatile uint32_t*>(get_semaphore(0));
        while (*word != 3) {}
    })";
    const std::string sets = R"(void kernel_main() {
        noc_semaphore_inc(get_noc_addr(get_semaphore(0)), 2);
        noc_async_atomic_barrier();
    })";
    const Program program{.kernels = {kernel(Processor::reader, waits), kernel(Processor::writer, sets)},
                          .semaphores = {{one_core, 1}}};
    CHECK(fault_of(emulator(), program) == "no fault");
}

TEST_CASE("DPRINT writes whole lines under the kernel's name") {
    std::ostringstream printed;
    const Device device = open_emulator({.print = &printed});
    const std::string source = R"(#include "api/debug/dprint.h"
        void kernel_main() {
            DPRINT("{} {:#x} {:.2f} ", -3, 255U, 1.5F);
            DPRINT("{{{}}} {} {:03}\nrest", "text", bf16_t(0x4040), uint8_t{7});
            DPRINT_DATA0("only the writer's");
        })";
    launch(device, {.kernels = {kernel(Processor::reader, source)}});
    CHECK(printed.str() == "(0,0) reader: -3 0xff 1.50 {text} 3 007\n(0,0) reader: rest\n");
}

TEST_CASE("a launch is explained, drawn and traced") {
    const Folder folder;
    std::ostringstream explained;
    const Device device = open_emulator({.explain = &explained, .trace = folder / "t.json", .graph = folder / "g.dot"});
    Program program = centralize_program(CoreRange{{0, 0}, {1, 0}}, 3);
    program.buffers[3].name = "the \"mean\"";
    CHECK(centralizes(device, program, 6));

    CHECK_THAT(explained.str(), says("centralize on wormhole: 2 of 64 cores, 2 busy\n"));
    CHECK_THAT(explained.str(), says("CB 'in' (0): 4 x 2048 B of bfloat16, reader -> compute\n"));
    CHECK_THAT(explained.str(), says("L1 of a core: 28672 B of CBs"));
    CHECK_THAT(explained.str(), says("DRAM: 24576 B read, 24576 B written\n"));
    for (const char* part :
         {"tensor0 -> reader;", "reader -> cb0;", "cb0 -> compute;", "writer -> tensor1;", "the \\\"mean\\\""}) {
        CHECK_THAT(text_of(folder / "g.dot"), says(part));
    }
    const nlohmann::json trace = nlohmann::json::parse(text_of(folder / "t.json"));
    std::vector<int> levels;
    int ends = 0;
    for (const nlohmann::json& event : trace.at("traceEvents")) {
        if (event.at("ph") == "C" && event.at("pid") == 2 && event.at("name") == "the \"mean\"") {
            levels.push_back(event.at("args").at("pages").get<int>());
        }
        ends += event.at("ph") == "X" && event.at("name") == "to its end" ? 1 : 0;
    }
    CHECK(levels == std::vector<int>{1, 0, 1, 0, 1, 0});
    CHECK(ends == 6);
}

}  // namespace
}  // namespace sluice::test
