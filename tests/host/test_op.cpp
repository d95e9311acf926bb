// Tensors, plans, the program cache and the checks on a program.
#include "recording_backend.hpp"

#include <support/catch.hpp>

#include <sluice/host/op.hpp>

#include <cmath>
#include <thread>

using namespace sluice;
using test::says;

namespace {

/// Its program is named after all that went into the plan, so a stale one shows.
struct Probe {
    static constexpr const char* name = "probe";
    Operand input;
    std::optional<Operand> weight{};
    std::optional<Operand> bias{};
    double eps = 1e-5;
    std::vector<std::int64_t> kernel_size{};
    std::vector<std::int64_t> stride{};
    std::string mode{};
    bool ceil_mode = false;

    void plan(Plan& plan) const {
        const Operand output = plan.output(input.shape(), input.spec().dtype, input.spec().layout);
        plan.add({.name = detail::concat(detail::describe(*this), output, plan.cores())});
    }
};

struct Stretch {
    static constexpr const char* name = "probe";
    Operand input;
    Required<std::int64_t> rows{};

    void plan(Plan& plan) const {
        plan.scratch({{1}});
        plan.output({static_cast<std::uint32_t>(*rows), input.spec().width()}, DataType::bfloat16, Layout::row_major);
        plan.add({.name = "stretch"});
    }
};

struct Split {
    static constexpr const char* name = "split";
    static constexpr std::size_t results = 3;
    Operand input;
    Operand state;
    bool forget_last = false;

    void plan(Plan& plan) const {
        plan.output({1}, DataType::float32, Layout::row_major);
        plan.output_in_place(state);
        if (!forget_last) {
            plan.output({2}, DataType::float32, Layout::row_major);
        }
    }
};

struct Fixture {
    test::Record record;
    Device device = test::recording_device(record);

    Tensor tensor(TensorSpec spec) const { return {device, std::move(spec)}; }
};

constexpr CoreRange one_core{{0, 0}, {0, 0}};
constexpr CoreRange two_cores{{0, 0}, {1, 0}};

}  // namespace

TEST_CASE("fields are walked in order and by name") {
    CHECK(detail::describe(Stretch{TensorSpec{{2, 3}}, 7}) ==
          "{input = ([2, 3] bfloat16 row_major, interleaved in dram), rows = 7}");
}

TEST_CASE_METHOD(Fixture, "a tensor rounds its values, and its last handle frees it") {
    std::optional<Tensor> first(std::in_place, device, TensorSpec{{2}}, std::vector<float>{1.001F, -2});
    std::optional<Tensor> second = first;
    first.reset();
    CHECK(second->to_vector() == std::vector<float>{1, -2});
    CHECK_THROWS_WITH(second->write_pages(std::vector<std::byte>(5)), says("take 4 bytes, not 5"));
    second.reset();
    CHECK_THROWS_AS(Tensor(device, {{2}}, std::vector<float>(3)), InvalidArgument);
    CHECK(record.live_tensors == 0);
}

TEST_CASE_METHOD(Fixture, "several results come as a tuple, in the order of the plan") {
    const Tensor input = tensor({{3}});
    const Tensor state = tensor({{4}});
    const std::tuple<Tensor, Tensor, Tensor> results = run(Split{input, state});
    CHECK(std::get<0>(results).shape() == Shape{1});
    CHECK(&storage_of(std::get<1>(results)) == &storage_of(state));
    CHECK(std::get<2>(results).shape() == Shape{2});

    const Plan plan = make_plan(Split{input, state}, device.chip(), {});
    CHECK(plan.results() == std::vector<std::uint32_t>{2, 1, 3});
    CHECK(plan.result() == 2);
    CHECK_THROWS_WITH(run(Split{input, state, true}), says("adds 2 results, and the op declares 3"));
}

TEST_CASE("a device stays open for its tensors, and its cache holds none") {
    test::Record record;
    std::optional<Tensor> result = run(Probe{Tensor(test::recording_device(record), {{4}})});
    CHECK(record.live_tensors == 1);
    CHECK_FALSE(record.closed);
    result.reset();
    CHECK(record.closed);
}

TEST_CASE_METHOD(Fixture, "a cached program runs on the tensors of the new call") {
    const Tensor first = tensor({{4, 32}});
    const Tensor second = tensor({{4, 32}});
    run(Probe{first});
    const Tensor result = run(Probe{second});
    CHECK(record.compiled == 1);
    CHECK(record.addresses == std::vector{second.address(), result.address()});
}

TEST_CASE_METHOD(Fixture, "no call gets the program of another, whatever ran before") {
    const Shape shape{4, 1, 32, 32};
    const Tensor x = tensor({shape});
    const Tensor w = tensor({{32}});
    const auto placed = [&](const CoreRangeSet& cores, Orientation orientation) {
        return tensor({shape, DataType::bfloat16, Layout::row_major,
                       create_sharded_memory_config(shape, cores, Placement::height, orientation)});
    };
    const MemoryConfig l1{Placement::interleaved, BufferType::l1};
    const std::vector<std::pair<Probe, RunOptions>> calls{
        {{x}, {}},
        {{tensor({{1, 4, 32, 32}})}, {}},
        {{tensor({{4, 32, 32}})}, {}},
        {{tensor({shape, DataType::float32})}, {}},
        {{tensor({shape, DataType::bfloat16, Layout::tile})}, {}},
        {{tensor({shape, DataType::bfloat16, Layout::row_major, l1})}, {}},
        {{placed(two_cores, Orientation::row_major)}, {}},
        {{placed(two_cores, Orientation::col_major)}, {}},
        {{placed(CoreRange{{1, 0}, {2, 0}}, Orientation::row_major)}, {}},
        {{.input = x, .weight = w}, {}},
        {{.input = x, .bias = w}, {}},
        {{.input = x, .eps = std::nextafter(1e-5, 1)}, {}},
        {{.input = x, .eps = 0.0}, {}},
        {{.input = x, .eps = -0.0}, {}},
        {{.input = x, .kernel_size = {1, 2}, .stride = {3}}, {}},
        {{.input = x, .kernel_size = {1}, .stride = {2, 3}}, {}},
        {{.input = x, .kernel_size = {12}, .stride = {3}}, {}},
        {{.input = x, .mode = "reflect"}, {}},
        {{.input = x, .ceil_mode = true}, {}},
        {{x}, {.cores = 1}},
        {{x}, {.memory_config = l1}},
    };
    for (int round = 0; round < 2; ++round) {
        for (const auto& [op, options] : calls) {
            run(op, options);
            CHECK(record.launched == make_plan(op, device.chip(), options).programs().front().name);
        }
        CHECK(record.compiled == static_cast<int>(calls.size()));
    }
    run(Stretch{x, 1});
    CHECK(record.launched == "stretch");
}

TEST_CASE_METHOD(Fixture, "a full cache drops the call that was used longest ago") {
    const Tensor x = tensor({{4}});
    const auto capacity = static_cast<int>(detail::CallCache<int>::capacity);
    for (int rows = 2; rows <= capacity + 1; ++rows) {
        run(Stretch{x, 1});
        run(Stretch{x, rows});
    }
    CHECK(device.program_cache_size() == detail::CallCache<int>::capacity);
    run(Stretch{x, 1});
    CHECK(record.compiled == capacity + 1);
    run(Stretch{x, 2});
    CHECK(record.compiled == capacity + 2);
}

TEST_CASE("the cache counts programs as well as calls") {
    detail::CallCache<int> cache;
    for (int call = 0; call < 100; ++call) {
        cache.add({std::to_string(call), "", {}}, 0, 64, nullptr);
    }
    CHECK(cache.size() == detail::CallCache<int>::program_capacity / 64);
}

TEST_CASE_METHOD(Fixture, "a failed compile is not cached") {
    const Probe op{tensor({{4}})};
    record.fail_to_compile = true;
    CHECK_THROWS_AS(run(op), CompileError);
    CHECK(device.program_cache_size() == 0);
    record.fail_to_compile = false;
    CHECK(run(op).shape() == Shape{4});
}

TEST_CASE_METHOD(Fixture, "threads that share a device take turns") {
    const auto work = [&] {
        for (int rows = 1; rows <= 100; ++rows) {
            run(Stretch{tensor({{4}}), rows});
        }
    };
    std::thread other(work);
    work();
    other.join();
    CHECK(record.compiled == 100);
    CHECK(record.live_tensors == 0);
}

TEST_CASE_METHOD(Fixture, "the output is placed like the input unless the caller says otherwise") {
    const Tensor x =
        tensor({{6, 8}, DataType::bfloat16, Layout::row_major, {Placement::height, BufferType::l1, {two_cores, 4, 8}}});
    CHECK(run(Probe{x}).spec() == x.spec());
    CHECK(run(Stretch{x, 20}).spec().memory.shard == ShardSpec{two_cores, 10, 8});
    CHECK(run(Probe{x}, {.memory_config = MemoryConfig{}}).spec().memory == MemoryConfig{});
    const RunOptions by_height{.memory_config = MemoryConfig{Placement::height, BufferType::l1}, .cores = 2};
    CHECK(run(Probe{tensor({{6, 8}})}, by_height).spec().memory.shard == ShardSpec{two_cores, 3, 8});
    CHECK(record.live_tensors == 1);
}

TEST_CASE_METHOD(Fixture, "a bad call is refused by name") {
    test::Record elsewhere;
    const Tensor x = tensor({{4}});
    const Tensor foreign(test::recording_device(elsewhere), {{4}});
    CHECK_THROWS_WITH(run(Stretch{x}), says("probe needs rows"));
    CHECK_THROWS_WITH(run(Probe{}), says("needs a tensor for input"));
    CHECK_THROWS_WITH(run(Probe{x, foreign}), says("weight is on another device"));
    CHECK_THROWS_WITH(run(Probe{x}, {.cores = 9}), says("has 8 cores, not 9"));
    CHECK_THROWS_WITH(run(Stretch{x, 1 << 29}), says("under 4 GiB"));
    const MemoryConfig off_chip{Placement::height, BufferType::l1, {CoreRange{{4, 0}, {4, 0}}, 1, 4}};
    CHECK_THROWS_WITH(run(Probe{x}, {.memory_config = off_chip}), says("(4,0) is outside the chip's grid of 4x2"));
    CHECK(record.compiled == 0);
}

TEST_CASE_METHOD(Fixture, "a bad program is refused before it is compiled") {
    Program program{.kernels = {{.cores = one_core, .source = "void kernel_main() {}"}},
                    .buffers = {{.cores = one_core, .page_bytes = 2048, .pages = 32}}};
    launch(device, program);
    KernelSpec& kernel = program.kernels.front();
    CircularBufferSpec& buffer = program.buffers.front();
    const auto refused = [&](const std::string& cause) {
        CHECK_THROWS_WITH(launch(device, program), says(cause));
        CHECK(record.compiled == 1);
    };
    SECTION("no source") {
        kernel.source.clear();
        refused("either a file or a source");
        kernel.file = "no such kernel.cpp";
        refused("does not exist");
    }
    SECTION("two kernels on one processor") {
        program.kernels.push_back(KernelSpec(kernel));
        refused("core (0,0) has two reader kernels");
    }
    SECTION("arguments") {
        kernel.args[{0, 0}] = {Argument::address_of(1)};
        refused("uses 2 tensors, and got 0");
        kernel.args[{0, 0}].resize(257);
        refused("257 run-time arguments, and the limit is 256");
        kernel.args = {{{1, 0}, {}}};
        refused("where it does not run");
    }
    SECTION("buffers") {
        buffer.pages = 33;
        refused("take 67584 bytes, and its L1 has 65536");
        buffer.pages = 1U << 21U;
        refused("take 4294967296 bytes");
        buffer.pages = 0;
        refused("is empty");
        buffer.index = 32;
        refused("past the 32");
    }
    SECTION("two buffers of one index") {
        program.buffers.push_back(CircularBufferSpec(buffer));
        refused("two CBs of index 0");
    }
    SECTION("semaphores") {
        program.semaphores.resize(9);
        refused("9 semaphores, and the limit is 8");
    }
}
