// Faults between cores: the NoC's own rules, the race check, the tracing of poison, and seeds.
#include "kernels/cases.hpp"
#include "kernels/multicast_matmul.hpp"
#include "support.hpp"

#include <sluice/host.hpp>

#include <limits>
#include <set>

namespace sluice::test {
namespace {

constexpr CoreRange row{{0, 0}, {3, 0}};

struct Fault {
    Between which;
    const char* name;
    const char* rule;
    const char* words;
    bool needs_races = true;  ///< Otherwise any device names it.
};

#define FAULT(name, ...) \
    Fault { Between::name, #name, __VA_ARGS__ }

const std::vector<Fault> faults{
    FAULT(cleared_at_start, "lost-signal", "can so erase the increment"),
    FAULT(cleared_by_a_store, "lost-signal", "can so erase the increment"),
    FAULT(cleared_each_batch, "lost-signal", "can so erase the increment"),
    FAULT(two_set_one_flag, "lost-signal", "can so erase the signal"),
    FAULT(counted_past, "lost-signal", "can miss its signal"),
    FAULT(own_copy_after_flush, "race", "call noc_async_write_barrier after the multicast"),
    FAULT(source_overwritten, "race", "call noc_async_writes_flushed after the multicast"),
    FAULT(flag_overwritten, "race", "call noc_async_writes_flushed after the signal"),
    FAULT(poll_of_a_semaphore, "stale-read", "call invalidate_l1_cache"),
    FAULT(poll_of_a_plain_word, "stale-read", "call invalidate_l1_cache"),
    FAULT(signal_to_another_core, "race", "call noc_async_write_barrier"),
    FAULT(signal_on_another_channel, "race", "call noc_async_write_barrier"),
    FAULT(either_signal_will_do, "race", " wait"),
    FAULT(a_later_signal_will_do, "race", " wait"),
    FAULT(receiver_not_ready, "race", "call noc_semaphore_wait"),
    FAULT(read_before_ready, "race", "call noc_semaphore_wait"),
    FAULT(load_before_barrier, "race", "call noc_async_read_barrier"),
    FAULT(through_dram, "race", "page 4 of tensor 0, in DRAM"),
    FAULT(one_page_for_all, "race", "page 4 of tensor 0, in DRAM"),
    FAULT(ordinary_write_posted_flush, "race", "call noc_async_writes_flushed"),
    FAULT(poison_in_the_result, "poison", "of tensor 0"),
    FAULT(lone_multicast, "lone-multicast", "use noc_async_write", false),
    FAULT(empty_multicast, "lone-multicast", "leave the call out", false),
    FAULT(undone_read_state, "noc-state", "set the state again", false),
    FAULT(undone_write_state, "noc-state", "set the state again", false),
    FAULT(id_left_set, "noc-state", "noc_async_write_set_trid(0)", false),
    FAULT(posted_write_ordinary_barrier, "missing-barrier", "noc_async_posted_writes_flushed", false),
    FAULT(increment_in_flight, "missing-barrier", "noc_async_atomic_barrier", false),
    FAULT(unanswered_increment, "missing-barrier", "no peer has answered", false),
    FAULT(flag_in_flight, "missing-barrier", "a signal in flight", false),
};

/// The report, or "right" if each core saw what it should.
std::string outcome(const Device& device, Between which, bool bad, bool leader_first) {
    const std::vector<std::uint32_t>& xs = device.chip().noc_x;
    const auto flipped = [&](std::uint32_t i) { return leader_first ? i : 3 - i; };
    KernelSpec spec = kernel(Processor::reader, kernels / "between_cores.cpp", {}, {}, row);
    for (std::uint32_t x = 0; x < 4; ++x) {
        spec.args[{x, 0}] = {static_cast<std::uint32_t>(which),
                             bad ? 1U : 0U,
                             address(0),
                             flipped(x),
                             device.chip().noc_y[0],
                             xs[flipped(0)],
                             xs[flipped(1)],
                             xs[flipped(2)],
                             xs[flipped(3)]};
    }
    const Tensor output(device, {{8, 16}, DataType::float32});
    const std::string report = fault_of(
        device,
        {.kernels = {spec}, .buffers = {tiles(0, "page", 1, DataType::float32, row)}, .semaphores = {{row}, {row}}},
        {output});
    const std::vector<float> seen = output.to_vector();
    return report == "no fault" && std::count(seen.begin(), seen.begin() + 64, 5) == 64 ? "right" : report;
}

/// The lines whose comment has this name, and that `report` lacks.
std::string unnamed_lines(const std::string& report, const std::string& name) {
    std::istringstream text(text_of(kernels / "between_cores.cpp"));
    std::string missing;
    int number = 0;
    for (std::string line; ++number, std::getline(text, line);) {
        const std::size_t comment = line.find("  // ");
        const std::string place = detail::concat("between_cores.cpp:", number);
        if (comment != std::string::npos && (line.substr(comment) + ' ').find(' ' + name + ' ') != std::string::npos &&
            report.find(place) == std::string::npos) {
            missing += place + ' ';
        }
    }
    return missing;
}

void check_named(const Device& device, const Fault& fault, bool leader_first) {
    const std::string report = outcome(device, fault.which, true, leader_first);
    INFO(fault.name << (leader_first ? ", leader first: " : ", leader last: ") << report);
    CHECK_THAT(report, says(detail::concat("sluice [", fault.rule, "]: ")) && says(fault.words));
    if (fault.which != Between::either_signal_will_do && fault.which != Between::a_later_signal_will_do) {
        CHECK(unnamed_lines(report, fault.name).empty());
    }
    CHECK(outcome(device, fault.which, false, leader_first) == "right");
}

TEST_CASE("each fault between cores is named in each launch, with both lines, and its twin passes") {
    const Device device = open_emulator({.arch = Arch::blackhole, .threads = GENERATE(1U, 2U), .races = true});
    for (int launch = 0; launch < 40; ++launch) {
        for (const Fault& fault : faults) {
            check_named(device, fault, true);
            check_named(device, fault, false);
        }
    }
}

TEST_CASE("the verdict does not depend on the seed") {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        INFO("seed " << seed);
        const Device device = open_emulator({.arch = Arch::blackhole, .races = true, .seed = seed});
        const Device unchecked = open_emulator({.arch = Arch::blackhole, .seed = seed});
        for (const Fault& fault : faults) {
            check_named(device, fault, seed % 2 == 0);
            INFO(fault.name);
            CHECK(outcome(unchecked, fault.which, false, seed % 2 == 0) == "right");
        }
    }
}

TEST_CASE("Wormhole has no cache to invalidate, and kernels that clang compiles get the same verdicts") {
    const Device device = open_emulator({.compiler = "clang++", .races = true});
    for (const Fault& fault : faults) {
        const bool is_harmless = fault.rule == std::string("stale-read");
        CHECK_THAT(outcome(device, fault.which, true, false), says(is_harmless ? "right" : fault.words));
        CHECK(outcome(device, fault.which, false, false) == "right");
    }
}

TEST_CASE("the NoC's own rules need no race check") {
    for (const Fault& fault : faults) {
        INFO(fault.name);
        CHECK(outcome(emulator(), fault.which, false, true) == "right");
        if (!fault.needs_races) {
            check_named(emulator(), fault, true);
            check_named(emulator(), fault, false);
        }
    }
}

TEST_CASE("without the race check, a hang on a lost signal still names the line that erased it") {
    const Device device = open_emulator({.threads = 1});
    for (const Fault& fault : {faults[0], faults[2], faults[3], faults[4]}) {
        const std::string report = outcome(device, fault.which, true, false);
        INFO(report);
        CHECK_THAT(report, says("sluice [lost-signal]: ") && !says("no kernel sends"));
        CHECK(unnamed_lines(report, fault.name).empty());
    }
}

TEST_CASE("a report has both cores, and a rule may be allowed") {
    const Device device = open_emulator({.arch = Arch::blackhole, .allow = {Rule::stale_read}, .races = true});
    CHECK_THAT(outcome(device, Between::signal_on_another_channel, true, true),
               says("4 bytes from byte 64 of CB 'page' (0), on core (0,0)") &&
                   says("writes there, for the reader kernel on core (1,0)") &&
                   says("reads there, for the reader kernel on core (0,0)"));
    CHECK(outcome(device, Between::poll_of_a_plain_word, true, true) == "right");
}

TEST_CASE("a signal keeps its order with the data for its own destination only") {
    CHECK(outcome(emulator(), Between::signal_to_another_core, true, true) == "no fault");  // and wrong data
}

TEST_CASE("a seed gives the same order each time, and other seeds give others") {
    constexpr const char* all_write_one_page = R"(void kernel_main() {
        const InterleavedAddrGen<true> output{get_arg_val<uint32_t>(0), 64};
        *reinterpret_cast<volatile float*>(get_write_ptr(0)) = get_absolute_logical_x();
        for (uint32_t page = 0; page < 8; ++page) {
            noc_async_write(get_write_ptr(0), output.get_noc_addr(page), 4);
            noc_async_writes_flushed();
        }
        noc_async_write_barrier();
    })";
    const auto winners = [&](const Device& device) {
        const Tensor output(device, {{8, 16}, DataType::float32}, std::vector<float>(128));
        launch(device,
               {.kernels = {kernel(Processor::reader, all_write_one_page, {address(0)}, {}, row)},
                .buffers = {tiles(0, "page", 1, DataType::float32, row)}},
               {output});
        return output.to_vector();
    };
    std::set<std::vector<float>> orders;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const Device device = open_emulator({.arch = Arch::blackhole, .threads = 2, .seed = seed});
        const std::vector<float> first = winners(device);
        CHECK(winners(device) == first);
        CHECK(winners(open_emulator({.arch = Arch::blackhole, .threads = 1, .seed = seed})) == first);
        orders.insert(first);
    }
    CHECK(orders.size() >= 6);
}

TEST_CASE("a program with no semaphores is checked on several threads, even where its cores meet") {
    constexpr const char* source = R"(void kernel_main() {
        const uint32_t how = get_arg_val<uint32_t>(1), x = get_absolute_logical_x(), page = get_write_ptr(0);
        const InterleavedAddrGen<true> tensor{get_arg_val<uint32_t>(0), 64};
        for (uint32_t i = 0; i < 100; ++i) {
            noc_async_read(tensor.get_noc_addr(how == 1 && i == 50 ? 0 : 100 * x + i), page, 64);
            noc_async_read_barrier();
            noc_async_write(page, tensor.get_noc_addr(how == 2 && i == 50 ? 799 : 100 * x + i), 64);
            if (i == 50) { noc_async_write(page, get_noc_addr(my_x[0] - x, my_y[0], page + 64 + (how == 3 ? 0 : 64 * x)), 64); }
            noc_async_write_barrier();
        }
    })";
    constexpr CoreRange eight{{0, 0}, {7, 0}};
    const Device device = open_emulator({.threads = 3, .races = true});
    const Tensor tensor = numbers(device, {{800, 16}, DataType::float32});
    for (std::uint32_t launch = 0; launch < 160; ++launch) {
        CHECK_THAT(fault_of(device,
                            {.kernels = {kernel(Processor::reader, source, {address(0), launch % 4}, {}, eight)},
                             .buffers = {tiles(0, "page", 1, DataType::float32, eight)}},
                            {tensor}),
                   says(launch % 4 == 0 ? "no fault" : "[race]"));
    }
}

TEST_CASE("poison is traced through arithmetic, and only if it reaches a real element") {
    constexpr const char* reader = R"(void kernel_main() {
        cb_reserve_back(0, 1);
        noc_async_read(InterleavedAddrGen<true>{get_arg_val<uint32_t>(0), 2048}.get_noc_addr(0), get_write_ptr(0), 1024);
        noc_async_read_barrier();
        cb_push_back(0, 1);
    })";
    constexpr const char* compute = R"(#include "api/compute/eltwise_binary.h"
    #include "api/compute/eltwise_unary/exp.h"
    #include "api/compute/matmul.h"
    #include "api/compute/tile_move_copy.h"
    void kernel_main() {
        const uint32_t how = get_arg_val<uint32_t>(0);
        compute_kernel_hw_startup(0, 0, 16);
        cb_wait_front(0, 1);
        cb_reserve_back(16, 1);
        tile_regs_acquire();
        how == 0 ? add_init(0, 0) : how == 1 ? mul_init(0, 0) : copy_init(0);
        how == 0 ? add_tiles(0, 0, 0, 0, 0) : how == 1 ? mul_tiles(0, 0, 0, 0, 0) : copy_tile(0, 0, 0);
        if (how == 3) { exp_tile_init(); exp_tile(0); }
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, 16);
        tile_regs_release();
        cb_pop_front(0, 1);
        cb_push_back(16, 1);
    })";
    constexpr const char* writer = R"(void kernel_main() {
        cb_wait_front(16, 1);
        noc_async_write(get_read_ptr(16), InterleavedAddrGen<true>{get_arg_val<uint32_t>(0), 2048}.get_noc_addr(0), 2048);
        noc_async_write_barrier();
        cb_pop_front(16, 1);
    })";
    const Device device = open_emulator({.races = true});
    for (std::uint32_t how = 0; how < 4; ++how) {
        INFO(how);
        const auto report = [&](std::uint32_t height) {
            const TensorSpec spec{{height, 32}, DataType::bfloat16, Layout::tile};
            std::vector<float> values = whole_numbers(spec.elements(), 5);
            values[3] = std::numeric_limits<float>::quiet_NaN();
            return fault_of(device,
                            {.kernels = {kernel(Processor::reader, reader, {address(0)}),
                                         kernel(Processor::compute, compute, {how}),
                                         kernel(Processor::writer, writer, {address(1)})},
                             .buffers = {tiles(0, "in", 1), tiles(16, "out", 1)}},
                            {Tensor(device, spec, values), Tensor(device, spec)});
        };
        CHECK(report(16) == "no fault");
        CHECK_THAT(report(17), says("sluice [poison]: the unpack at <compute>:12") && says("element 512 of tensor 1") &&
                                   says("from byte 1024 of CB 'in'"));
    }
}

struct MulticastMatmul {
    static constexpr const char* name = "multicast_matmul";
    static constexpr std::uint32_t side = 3;
    Operand a;
    Operand b;
    std::int64_t left_out = 0;

    void plan(Plan& plan) const {
        const Operand output = plan.output({32 * side, 32 * side}, DataType::float32, Layout::tile);
        const std::vector<std::uint32_t>& xs = plan.chip().noc_x;
        const std::vector<std::uint32_t>& ys = plan.chip().noc_y;
        const CoreRangeSet cores = CoreRange{{0, 0}, {side - 1, side - 1}};
        ProgramFactory<multicast_matmul::Kernels> factory({plan.map(a), plan.map(b), plan.map(output), side});
        for (const CoreCoord core : cores.cores()) {
            factory.on(core, {a.address(), b.address(), output.address(), core.x, core.y, xs[core.x], ys[core.y], xs[0],
                              xs[1], xs[side - 1], ys[0], ys[1], ys[side - 1], static_cast<std::uint32_t>(left_out)});
        }
        Program program = factory.program();
        program.semaphores.assign(4, {cores});
        plan.add(program);
    }
};

TEST_CASE("a multicast matmul is clean, and each barrier and wait that is taken out of it is named or harmless") {
    constexpr std::uint32_t outer = 32 * MulticastMatmul::side;
    constexpr std::uint32_t inner = 192;
    const Device device = open_emulator({.races = true});
    const Tensor a = numbers(device, {{outer, inner}, DataType::bfloat16, Layout::tile}, 3, 1);
    const Tensor b = numbers(device, {{inner, outer}, DataType::bfloat16, Layout::tile}, 3, 2);
    const std::vector<float> left = a.to_vector();
    const std::vector<float> right = b.to_vector();
    std::vector<float> product(std::size_t{outer} * outer);
    for (std::size_t i = 0; i < product.size() * inner; ++i) {
        product[i / inner] +=
            left[i / inner / outer * inner + i % inner] * right[i % inner * outer + i / inner % outer];
    }
    CHECK(run(MulticastMatmul{a, b, 2 * multicast_matmul::calls}).to_vector() == product);
    for (std::int64_t call = 0; call < 2 * multicast_matmul::calls; ++call) {
        INFO("call " << call);
        // A page is refilled only after the receivers have answered, and an op's kernel ends with a barrier anyway.
        if (call % multicast_matmul::calls == multicast_matmul::write_barrier) {
            CHECK(run(MulticastMatmul{a, b, call}).to_vector() == product);
            continue;
        }
        CHECK_THROWS_WITH(
            run(MulticastMatmul{a, b, call}),
            (says("[race]") || says("[lost-signal]") || says("[missing-barrier]")) && says("multicast_matmul.hpp:"));
    }
}

}  // namespace
}  // namespace sluice::test
