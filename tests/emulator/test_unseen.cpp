// Faults of an op that its proof cannot see: the host and the emulator name them, at the user's line.
#include "kernels/unseen_kernels.hpp"
#include "support.hpp"

#include <sluice/host.hpp>

#include <iostream>

namespace sluice::test {
namespace {

using unseen::Case;

const TensorSpec twelve_tiles{{384, 32}, DataType::bfloat16, Layout::tile};

struct Unseen {
    static constexpr const char* name = "unseen";
    Operand input;
    std::int64_t which = 0;

    void plan(Plan& plan) const {
        const Operand output = plan.output(input.shape(), DataType::bfloat16, Layout::tile);
        ProgramFactory<unseen::Kernels> factory({plan.map(input), static_cast<Case>(which)});
        factory.on({0, 0}, {input.address(), output.address(), 12, 0});
        plan.add(factory.program());
    }
};

std::vector<float> result_of(Case which) {
    return run(Unseen{numbers(emulator(), twelve_tiles), static_cast<std::int64_t>(which)}).to_vector();
}

std::string marked(const std::string& name) {
    const std::string text = text_of(kernels / "unseen_kernels.hpp");
    const std::string before = text.substr(0, text.find("  // " + name + '\n'));
    return detail::concat("unseen_kernels.hpp:", std::ranges::count(before, '\n') + 1);
}

#define CHECK_STOPPED(name, rule, words)     \
    CHECK_THROWS_WITH(result_of(Case::name), \
                      says("sluice [" rule "]: ") && says(words) && says(marked(#name)) && !says("/sluice/kernel/"))

TEST_CASE("a page that nothing wrote is reported, unless that is declared") {
    CHECK_STOPPED(never_written, "unwritten", "was never written: reader pushes it");
    CHECK_STOPPED(written_once, "unwritten", "declare the buffer recycled");
    const std::vector<float> input = whole_numbers(twelve_tiles.elements(), 100);
    CHECK(result_of(Case::only_a_signal) == input);
    std::vector<float> first_tile = input;
    for (std::size_t i = 1024; i < first_tile.size(); ++i) {
        first_tile[i] = first_tile[i - 1024];
    }
    CHECK(result_of(Case::recycled) == first_tile);
    CHECK(result_of(Case::partly_rewritten) == first_tile);
    CHECK(result_of(Case::stored_by_pointer).back() == first_tile.back());
}

TEST_CASE("transfers that race each other are reported") {
    CHECK_STOPPED(popped_under_copy, "missing-barrier", "is popped while the copy");
    CHECK_STOPPED(sent_before_it_came, "missing-barrier", "may not have brought yet");
    CHECK_STOPPED(reloaded_early, "missing-barrier", "noc_async_write_barrier");
    CHECK_STOPPED(reloaded_by_reader, "missing-barrier", "noc_async_write_barrier");
    CHECK(result_of(Case::reloaded_after_barrier) == result_of(Case::sound));
}

TEST_CASE("a fault inside a helper is reported at the user's line") {
    CHECK_STOPPED(page_past_tensor, "out-of-bounds", "is in no tensor");
}

TEST_CASE("code that only the reader's compilation sees is proved too") {
    CHECK_THROWS_WITH(result_of(Case::guarded_raw_call),
                      Catch::StartsWith("sluice [undecidable]: ") && says("raw call"));
}

TEST_CASE("an order of arguments other than the proof's is explained") {
    try {
        const std::vector<float> result = result_of(Case::argument_order);
        CHECK(result == result_of(Case::sound));
    } catch (const KernelFault& fault) {
        CHECK_THAT(fault.what(), says("C++ leaves their order open") && says(marked("argument_order")));
    }
}

template <class Kernels>
struct OnShard {
    static constexpr const char* name = "on_shard";
    Operand input;
    std::int64_t pages = 0;
    bool recycled = false;

    void plan(Plan& plan) const {
        const Operand output = plan.output(input.shape(), DataType::bfloat16, Layout::tile);
        ProgramFactory<Kernels> factory({plan.map(output), recycled ? Buffer::tiles(2).recycled() : Buffer::tiles(2)});
        factory.on_shard(Kernels::buffer::in, input);
        factory.on({0, 0}, {output.address(), static_cast<std::uint32_t>(pages)});
        plan.add(factory.program());
    }
};

Tensor shard_of_four(DataType dtype = DataType::bfloat16, Layout layout = Layout::tile) {
    return numbers(emulator(), {{128, 32}, dtype, layout, {Placement::height, BufferType::l1, {one_core, 128, 32}}});
}

TEST_CASE("a buffer on a shard must fit what the shard holds") {
    using Op = OnShard<unseen::ShardKernels>;
    CHECK_THROWS_WITH(run(Op{shard_of_four(DataType::float32), 2}), says("[page-unit]: a buffer of bfloat16 tiles"));
    CHECK_THROWS_WITH(run(Op{shard_of_four(DataType::bfloat16, Layout::row_major), 2}), says("[layout]"));
    CHECK_THROWS_WITH(run(Op{shard_of_four(), 3}), Catch::StartsWith("sluice [ring-end]") && says("did not compile"));
    const std::vector<float> input = shard_of_four().to_vector();
    CHECK(run(Op{shard_of_four(), 2}).to_vector()[2047] == input[2047]);
    CHECK(run(Op{shard_of_four(), 4, true}).to_vector().back() == input[2047]);
}

TEST_CASE("an opt-out that is only inherited draws a warning, and a wrap on a shard is still found") {
    std::ostringstream printed;
    std::streambuf* const usual = std::cerr.rdbuf(printed.rdbuf());
    CHECK_THROWS_WITH(run(OnShard<unseen::Heir>{shard_of_four(), 3}), says("[ring-end]: cb_push_back wraps"));
    std::cerr.rdbuf(usual);
    CHECK_THAT(printed.str(),
               says("unseen::Heir is not proved, since it inherits SLUICE_UNPROVED from unseen::OptsOut"));
}

TEST_CASE("a CB has at most 65535 pages") {
    Program program{.kernels = {kernel(Processor::reader, "void kernel_main() {}")},
                    .buffers = {{.cores = one_core, .page_bytes = 16, .pages = 65536}}};
    CHECK_THROWS_WITH(launch(emulator(), program), says("[over-capacity]"));
    program.buffers[0].pages = 65535;
    CHECK(fault_of(emulator(), program) == "no fault");
}

TEST_CASE("no kernel ends the process by a signal", "[signals]") {
    CHECK_STOPPED(divided_by_zero, "crash", "divided by zero");
    const std::string source = R"(
        #include <cstdlib>
        #include <cstring>
        __attribute__((noinline)) uint32_t deeper(volatile uint32_t* above) {
            volatile uint32_t frame[100] = {above[0]};
            return frame[0] == 7 ? 0 : deeper(frame) + frame[1];
        }
        __attribute__((noinline)) void huge(uint32_t at) { volatile char frame[1 << 22]; frame[at] = 1; }
        void kernel_main() {
            volatile uint32_t zero = get_arg_val<uint32_t>(1);
            switch (get_arg_val<uint32_t>(0)) {
                case 0: zero = int32_t(zero + 0x80000000U) % int32_t(zero - 1); break;
                case 1: __builtin_trap();
                case 2: std::abort();
                case 3: deeper(&zero); break;
                case 4: huge(zero); break;
                case 5: std::memset(reinterpret_cast<void*>(uintptr_t{zero} + 64), 0, zero + 4096); break;
                default: reinterpret_cast<void (*)()>(uintptr_t{zero})();
            }
        })";
    const std::vector<std::string> causes{"divided",         "a trap",    "aborts",   "stack overflows",
                                          "stack overflows", "not in L1", "not in L1"};
    for (std::uint32_t which = 0; which < 2 * causes.size(); ++which) {
        const auto place = static_cast<std::uint32_t>(which % causes.size());
        CHECK_THAT(fault_of(emulator(), {.kernels = {kernel(Processor::reader, source, {place, 0U})}}),
                   says(causes[place]));
    }
    CHECK(centralizes(emulator(), centralize_program(one_core, 2), 2));
}

}  // namespace
}  // namespace sluice::test
