// The row ops: their C++ functions, their traffic as the emulator counts it, and their use of L1.
#include <support/catch.hpp>
#include <support/device.hpp>

#include <sluice/emulator/stats.hpp>
#include <sluice/ops/rows.hpp>

#include <cmath>
#include <cstdint>
#include <tuple>
#include <vector>

using namespace sluice;
using test::emulator;
using test::says;

namespace {

Tensor ones(const TensorSpec& spec) { return {emulator(), spec, std::vector<float>(spec.elements(), 1)}; }

template <class Op>
std::uint64_t buffer_bytes(std::uint32_t width) {
    const Plan plan = make_plan(Op{TensorSpec{{32, width}}}, emulator().chip(), {.cores = 1});
    return test::buffer_bytes(plan.programs().at(0));
}

}  // namespace

TEST_CASE("each row op has a function") {
    const Device& device = emulator();
    const Tensor x(device, {.shape = {1, 2}}, std::vector<float>{1, 7});
    const Tensor weight(device, {.shape = {2}}, std::vector<float>{5, 10});
    const Tensor bias(device, {.shape = {2}}, std::vector<float>{1, 2});
    // [functions]
    const Tensor centered = centralize_w(x);
    const Tensor variance = row_variance(x, /*correction=*/1);
    const Tensor normal = layer_norm(x, weight, bias, /*eps=*/1e-6);
    const Tensor scaled = rms_norm(x, weight);
    const Tensor shares = softmax(x, {.cores = 1});
    // [/functions]
    CHECK(centered.to_vector() == std::vector<float>{-3, 3});
    CHECK(variance.to_vector() == std::vector<float>{18});
    CHECK(normal.to_vector() == std::vector<float>{-4, 12});
    CHECK(scaled.to_vector() == std::vector<float>{1, 14});
    CHECK(std::abs(shares.to_vector().at(0) * (1 + std::exp(6.0F)) - 1) < 0.01F);
    CHECK_THROWS_WITH(layer_norm(x, ones({{3}})), says("weight of shape [2]"));
}

TEST_CASE("a row that fits L1 is read once, and written once") {
    const auto check = [](const Tensor& x, const Tensor& y, std::uint32_t cores) {
        const LaunchStats stats = last_launch_stats(emulator());
        CHECK(stats.dram_bytes_read == x.spec().elements() * 2);
        CHECK(stats.dram_bytes_written == y.spec().elements() * 2);
        CHECK(stats.busy_cores == cores);
    };
    const Tensor narrow = ones({{2048, 1000}});
    check(narrow, centralize_w(narrow), 64);
    check(narrow, row_variance(narrow), 64);
    const Tensor wide = ones({{33, 8192}});
    check(wide, layer_norm(wide, {}, {}, 1e-5, {.cores = 2}), 2);
    check(wide, softmax(wide, {.cores = 2}), 2);
    const Tensor token = ones({{32, 4096}, DataType::bfloat16, Layout::tile});
    check(token, rms_norm(token), 16);
}

TEST_CASE("few rows spread over idle cores, and low shards stay on their own") {
    const CoreRangeSet holders = CoreRange{{3, 2}, {5, 3}};
    TensorSpec sharded{{64, 192}, DataType::bfloat16, Layout::tile};
    sharded.memory = create_sharded_memory_config(sharded.shape, holders, Placement::width, {}, Layout::tile);
    const auto check = [&]<class Op>(const Op& /*op*/) {
        const auto cores = [](const TensorSpec& spec) {
            return make_plan(Op{spec}, emulator().chip(), {}).programs().at(0).kernels.at(0).cores;
        };
        CHECK(cores({{1, 4096}}).size() == 16);
        CHECK(cores(sharded) == holders);
    };
    check(CentralizeW{});
    check(RowVariance{});
}

TEST_CASE("the buffers of a streamed row do not grow with it") {
    const auto check = []<class Op>(const Op& /*op*/) {
        CHECK(buffer_bytes<Op>(1U << 15U) == buffer_bytes<Op>(1U << 25U));
    };
    std::apply([&](const auto&... op) { (check(op), ...); }, ops::RowOps{});
}

TEST_CASE("a row op refuses what it cannot do") {
    const Chip& chip = emulator().chip();
    CHECK_THROWS_WITH(make_plan(Softmax{TensorSpec{{4, 8}, DataType::uint32}}, chip, {}), says("not uint32"));
    const Shape shape{chip.l1_bytes / 128 - 32, 32};
    const MemoryConfig one_core = create_sharded_memory_config(shape, CoreRange{}, Placement::height);
    CHECK_THROWS_WITH(make_plan(Softmax{TensorSpec{.shape = shape, .memory = one_core}}, chip, {}),
                      says("bytes of each core's L1"));
}
