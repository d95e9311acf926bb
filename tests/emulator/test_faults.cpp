// Each fault in raw calls is stopped under its rule, at its line, and leaves the device usable.
#include "kernels/cases.hpp"
#include "support.hpp"

#include <chrono>
#include <iostream>
#include <optional>

namespace sluice::test {
namespace {

using protocol::Case;

struct Setup {
    std::uint32_t pages = 2;  ///< Of the CB `in`.
    DataType in = DataType::bfloat16;
    DataType other = DataType::bfloat16;
    bool fp32_dest = false;
};

Program program_of(Case which, const Setup& setup, const CoreRangeSet& cores = one_core) {
    Program program{.name = "protocol"};
    for (const Processor processor : {Processor::reader, Processor::compute, Processor::writer}) {
        program.kernels.push_back(
            kernel(processor, kernels / "protocol.cpp", {static_cast<std::uint32_t>(which), address(0)}, {}, cores));
        program.kernels.back().compute.fp32_dest = setup.fp32_dest;
    }
    program.buffers = {tiles(protocol::in, "in", setup.pages, setup.in, cores),
                       tiles(protocol::other, "other", 2, setup.other, cores),
                       tiles(protocol::kept, "kept", 1, setup.other, cores),
                       tiles(protocol::out, "out", 2, DataType::bfloat16, cores)};
    program.buffers[2].constant = true;
    program.semaphores = {{cores, 0}};
    return program;
}

Tensor tensor_on(const Device& device) { return numbers(device, {{64, 1024}}); }

/// `file:line` of the line whose closing comment holds `name`.
std::string marked_line(const std::string& name) {
    for (const char* file : {"protocol_reader.hpp", "protocol_compute.hpp", "protocol_writer.hpp"}) {
        std::ifstream text(kernels / file);
        int number = 1;
        for (std::string line; std::getline(text, line); ++number) {
            const std::size_t comment = line.find("  //");
            if (comment != std::string::npos && (line + ' ').find(' ' + name + ' ', comment) != std::string::npos) {
                return detail::concat(file, ':', number);
            }
        }
    }
    FAIL("no line is marked " << name);
    return {};
}

struct Expected {
    Case which;
    const char* name;
    Rule rule;
    const char* words;
    Setup setup{};
};

void check_report(const Device& device, const Expected& expected) {
    const std::string report = fault_of(device, program_of(expected.which, expected.setup), {tensor_on(device)});
    INFO(expected.name << ": " << report);
    // The cause comes before the list of blocked kernels, which names other lines and CBs too.
    const std::string cause = report.substr(0, report.find("\n  core ")) + ' ';
    CHECK(report.starts_with(detail::concat("sluice [", name_of(expected.rule), "]: ")));
    CHECK_THAT(cause, says(expected.words));
    CHECK_THAT(cause, says(marked_line(expected.name)));
    CHECK(centralizes(device, centralize_program(one_core, 2), 2));
}

#define CASE(name) Case::name, #name

constexpr Setup bfloat8_page{.pages = 1, .in = DataType::bfloat8_b};
constexpr Setup two_formats{.other = DataType::float32};

TEST_CASE("faults in the use of CBs are named") {
    const std::vector<Expected> all{
        {CASE(never_popped), Rule::deadlock, "CB 'other' (1), which is never popped"},
        {CASE(operand_per_row), Rule::deadlock, "CB 'other' (1) and is 1 short: reader has returned"},
        {CASE(push_per_stick), Rule::page_unit, "pushes one for each 128 bytes"},
        {CASE(push_per_stick), Rule::page_unit, "CB 'in' (0) has pages of one tile", {32}},
        {CASE(last_pass_short), Rule::deadlock, "21 short", {78}},
        {CASE(scaler_short), Rule::deadlock, "2 pages of CB 'other' (1) and is 1 short"},
        {CASE(compiled_out), Rule::imbalance, "CB 'in' (0) ends with 1 page left"},
        {CASE(reserve_too_many), Rule::over_capacity, "3 pages of CB 'in' (0), which has room for 2"},
        {CASE(steps_of_three), Rule::ring_end, "3 pages from page 3 of 4", {4}},
        {CASE(ring_position), Rule::ring_end, "4 pages from page 1 of 4", {4}},
        {CASE(waits_do_not_add), Rule::use_without_wait, "page 31 of CB 'in' (0) is read with 8 pages", {32}},
        {CASE(two_consumers), Rule::two_owners, "two consumers"},
        {CASE(cycle), Rule::deadlock, "cycle: reader cannot go on until CB 'in' (0) is popped"},
        {CASE(push_before_barrier), Rule::missing_barrier, "noc_async_read_barrier"},
        {CASE(pop_before_flush), Rule::missing_barrier, "noc_async_writes_flushed"},
        {CASE(read_at_exit), Rule::missing_barrier, "returns with a read"},
        {CASE(write_at_exit), Rule::missing_barrier, "returns with a write"},
        {CASE(scaler_by_noc), Rule::page_unit, "1088 bytes in the format bfloat8_b", bfloat8_page},
        {CASE(scaler_by_stores), Rule::page_unit, "1088 bytes in the format bfloat8_b", bfloat8_page},
        {CASE(push_unreserved), Rule::push_without_reserve, "2 pages of CB 'in' (0) with 1 reserved"},
        {CASE(pop_unwaited), Rule::use_without_wait, "with 0 waited for"},
        {CASE(pack_unreserved), Rule::push_without_reserve, "CB 'out' (16)"},
    };
    for (const Expected& expected : all) {
        check_report(emulator(), expected);
    }
}

TEST_CASE("faults in the use of the compute engine are named") {
    const std::vector<Expected> all{
        {CASE(dest_eight), Rule::dest_overflow, "it holds 8 tiles"},
        {CASE(dest_four), Rule::dest_overflow, "it holds 4 tiles of float32", {.fp32_dest = true}},
        {CASE(scalar_to_row), Rule::broadcast, "only one element valid"},
        {CASE(scalar_to_column), Rule::broadcast, "only one element valid"},
        {CASE(no_start_up), Rule::wrong_init, "compute_kernel_hw_startup"},
        {CASE(no_init), Rule::wrong_init, "set up for nothing"},
        {CASE(other_init), Rule::wrong_init, "a sub runs while the engine is set up for an add"},
        {CASE(still_tilizing), Rule::wrong_init, "tilize_uninit"},
        {CASE(still_masking), Rule::wrong_init, "reduce_uninit"},
        {CASE(vector_init_lost), Rule::wrong_init, "constants of recip_tile_init; call exp_tile_init"},
        {CASE(stale_source), Rule::stale_format, "holds float32, but SrcA is set for bfloat16", two_formats},
        {CASE(stale_packer), Rule::stale_format, "pack_reconfig_data_format", two_formats},
        {CASE(math_unacquired), Rule::dest_order, "tile_regs_acquire"},
        {CASE(pack_unwaited), Rule::dest_order, "tile_regs_wait"},
        {CASE(acquire_twice), Rule::dest_order, "comes again"},
        {CASE(unwritten_scaler), Rule::scaler, "never written"},
    };
    for (const Expected& expected : all) {
        check_report(emulator(), expected);
    }
}

TEST_CASE("faults in addresses and signals are named") {
    const std::vector<Expected> all{
        {CASE(read_by_16), Rule::noc_alignment, "on wormhole the two must agree modulo 32"},
        {CASE(write_by_8), Rule::noc_alignment, "modulo 16"},
        {CASE(past_tensor), Rule::out_of_bounds, "is in no tensor"},
        {CASE(past_l1), Rule::out_of_bounds, "past the end of L1"},
        {CASE(logical_core), Rule::out_of_bounds, "not logical ones"},
        {CASE(no_such_cb), Rule::out_of_bounds, "no CB 9"},
        {CASE(wild_pointer), Rule::out_of_bounds, "a pointer to 0x3500"},
        {CASE(unset_argument), Rule::unset_argument, "argument 2 is read, but this core was given 2"},
        {CASE(failed_assert), Rule::failed_assert, "to % 4096 == 1"},
        {CASE(lost_signal), Rule::deadlock, "for 1 on semaphore 0, which holds 0"},
        {CASE(multicast_count), Rule::deadlock, "reaches 0 cores but num_dests is 1"},
    };
    for (const Expected& expected : all) {
        check_report(emulator(), expected);
    }
}

TEST_CASE("a device that is not strict lists what is untidy once, and still stops what corrupts") {
    std::optional<Device> device = open_emulator({.strict = false});
    const Program untidy = program_of(Case::compiled_out, {}, device->chip().grid());
    CHECK(fault_of(*device, untidy, {tensor_on(*device)}) == "no fault");
    CHECK(fault_of(*device, untidy, {tensor_on(*device)}) == "no fault");
    check_report(*device, {CASE(read_at_exit), Rule::missing_barrier, "returns with a read"});
    std::ostringstream listed;
    std::streambuf* const errors = std::cerr.rdbuf(listed.rdbuf());
    device.reset();
    std::cerr.rdbuf(errors);
    CHECK_THAT(listed.str(), says("1 line is untidy"));
    CHECK_THAT(listed.str(), says("sluice [imbalance]: CB 'in' (0) ends with 1 page left"));
    CHECK_THAT(listed.str(), says(marked_line("compiled_out")));
}

TEST_CASE("a rule that is allowed is not checked, and the others are") {
    const std::vector<std::pair<Case, Rule>> all{{Case::compiled_out, Rule::imbalance},
                                                 {Case::push_before_barrier, Rule::missing_barrier},
                                                 {Case::read_at_exit, Rule::missing_barrier},
                                                 {Case::unset_argument, Rule::unset_argument},
                                                 {Case::failed_assert, Rule::failed_assert},
                                                 {Case::still_masking, Rule::wrong_init},
                                                 {Case::math_unacquired, Rule::dest_order},
                                                 {Case::pop_unwaited, Rule::use_without_wait},
                                                 {Case::pack_unreserved, Rule::push_without_reserve},
                                                 {Case::write_by_8, Rule::noc_alignment}};
    for (const auto& [which, rule] : all) {
        const Device device = open_emulator({.allow = {rule}});
        CHECK_THAT(fault_of(device, program_of(which, {}), {tensor_on(device)}),
                   !says(detail::concat('[', name_of(rule), ']')));
        check_report(device,
                     {CASE(reserve_too_many), Rule::over_capacity, "3 pages of CB 'in' (0), which has room for 2"});
    }
}

TEST_CASE("a read from DRAM is aligned for the chosen chip") {
    CHECK(fault_of(emulator(), program_of(Case::read_by_32, {}), {tensor_on(emulator())}) == "no fault");
    check_report(emulator(Arch::blackhole), {CASE(read_by_32), Rule::noc_alignment, "modulo 64"});
}

TEST_CASE("the watchdog ends a spin that polls") {
    const Device device = open_emulator({.watchdog = std::chrono::milliseconds(200)});
    check_report(device, {CASE(polling_spin), Rule::endless_spin, "reader has run for 200 ms"});
}

// ThreadSanitizer holds a signal back until the next library call, which such a loop never makes.
TEST_CASE("the watchdog ends a spin that makes no call", "[signals]") {
    const Device device = open_emulator({.watchdog = std::chrono::milliseconds(200)});
    check_report(device, {CASE(bare_spin), Rule::endless_spin, "reader has run for 200 ms"});
}

TEST_CASE("an interrupt ends a launch") {
    bool interrupting = false;
    const Device device = open_emulator({.interrupted = [&] { return interrupting; }});
    const CoreRangeSet cores = device.chip().grid();
    launch(device, program_of(Case::no_work, {}, cores), {tensor_on(device)});
    interrupting = true;
    CHECK_THROWS_WITH(launch(device, program_of(Case::polling_spin, {}, cores), {tensor_on(device)}), "interrupted");
    interrupting = false;
    CHECK(centralizes(device, centralize_program(cores, 1), 64));
}

TEST_CASE("legal uses of CBs are accepted") {
    const std::vector<std::pair<Case, std::uint32_t>> all{
        {Case::five_and_seven, 12}, {Case::cumulative_waits, 32}, {Case::large_reserve, 2},  {Case::constant_stays, 2},
        {Case::many_pages, 3},      {Case::no_work, 2},           {Case::write_flush_pop, 2}};
    for (const auto& [which, pages] : all) {
        CAPTURE(which);
        CHECK(fault_of(emulator(), program_of(which, {pages}), {tensor_on(emulator())}) == "no fault");
    }
}

TEST_CASE("a hang report folds cores in the same state") {
    Program program = program_of(Case::scaler_short, {}, CoreRange{{0, 0}, {3, 1}});
    for (KernelSpec& spec : program.kernels) {
        spec.args[{3, 1}][0] = static_cast<std::uint32_t>(Case::no_work);
        spec.args[{2, 1}][0] = static_cast<std::uint32_t>(Case::lost_signal);
    }
    const std::string report = fault_of(emulator(), program, {tensor_on(emulator())});
    CHECK_THAT(report, says("\n  6 cores {(0,0)-(3,0) (0,1)-(1,1)}:\n"));
    CHECK_THAT(report, says("cb_reserve_back of 1 page on CB 'in' (0), which holds 2 of 2\n"));
    CHECK_THAT(report,
               says(marked_line("scaler_short") + ": cb_wait_front of 2 pages on CB 'other' (1), which holds 1"));
    CHECK_THAT(report, says("\n  core (2,1):\n"));
    CHECK_THAT(report, !says("(3,1)"));
}

TEST_CASE("of several cores with a fault, the first is reported") {
    const Program program = program_of(Case::reserve_too_many, {}, emulator().chip().grid());
    for (int i = 0; i < 20; ++i) {
        CHECK_THAT(fault_of(emulator(), program, {tensor_on(emulator())}), says("on core (0,0)"));
    }
}

TEST_CASE("a CB may overlap no tensor") {
    const Device& device = emulator();
    const MemoryConfig sharded{Placement::height, BufferType::l1, {one_core, 512, 1024}};
    const Tensor shard(device, {{512, 1024}, DataType::bfloat16, Layout::row_major, sharded});
    CHECK_THAT(fault_of(device, program_of(Case::no_work, {200}), {tensor_on(device)}), says("[buffer-overlap]"));
    Program program = program_of(Case::no_work, {513});
    program.buffers[0].tensor = 1;
    CHECK_THAT(fault_of(device, program, {tensor_on(device), shard}), says("the shard that it lies on has 1048576"));
}

TEST_CASE("a call that is not covered fails to compile, by name") {
    const auto compile = [](Processor processor, const std::string& text) {
        launch(emulator(), {.kernels = {kernel(processor, text)}});
    };
    CHECK_THROWS_WITH(compile(Processor::reader, "void kernel_main() { noc_async_read_pcie(0, 0, 0); }"),
                      says("<reader>:1:") && says("noc_async_read_pcie"));
    CHECK_THROWS_WITH(compile(Processor::compute,
                              "#include \"api/compute/add_int_sfpu.h\"\n"
                              "void kernel_main() { add_int_tile_init(); }"),
                      says("does not cover add_int_tile_init"));
    CHECK_THROWS_WITH(compile(Processor::writer, "void main_is_missing() {}"), says("kernel_main"));
}

}  // namespace
}  // namespace sluice::test
