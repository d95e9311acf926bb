// matmul, linear and attention: their C++ functions, their traffic as the emulator counts it, and their plans.
#include <support/catch.hpp>
#include <support/device.hpp>

#include <sluice/emulator/stats.hpp>
#include <sluice/ops/products.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

using namespace sluice;
using test::emulator;
using test::says;

namespace {

TensorSpec tiles(const Shape& shape) { return {shape, DataType::bfloat16, Layout::tile}; }
Tensor ones(const Shape& shape) { return {emulator(), tiles(shape), std::vector<float>(tiles(shape).elements(), 1)}; }

Program program_of(const ScaledDotProductAttention& op, const RunOptions& options = {}) {
    const Plan plan = make_plan(op, emulator().chip(), options);
    REQUIRE(plan.programs().size() == 1);
    return plan.programs().front();
}

}  // namespace

TEST_CASE("each product has a function") {
    const Tensor x(emulator(), tiles({2, 2}), std::vector<float>{1, 2, 3, -4});
    const Tensor bias(emulator(), tiles({2}), std::vector<float>{10, 0});
    // [matmul]
    const Tensor product = matmul(x, x);
    const Tensor hidden = linear(x, x, bias, "relu");
    // [/matmul]
    // [attention]
    const Tensor attended = scaled_dot_product_attention(x, x, x, {}, /*is_causal=*/true, /*scale=*/0);
    // [/attention]
    CHECK(product.to_vector() == std::vector<float>{7, -6, -9, 22});
    CHECK(hidden.to_vector() == std::vector<float>{15, 0, 5, 25});
    CHECK(attended.to_vector() == std::vector<float>{1, 2, 2, -1});
    CHECK_THROWS_WITH(matmul(x, ones({3, 2})), says("[2, 2] by [3, 2]"));
}

TEST_CASE("a matmul on 64 cores reads each operand from DRAM once") {
    for (const std::uint32_t rows : {2048U, 32U}) {  // by a grid of multicasts, and by a line
        const Tensor a = ones({rows, 2048});
        const Tensor b = ones({2048, 2048});
        const std::vector<float> product = matmul(a, b).to_vector();
        const LaunchStats stats = last_launch_stats(emulator());
        CHECK(stats.dram_bytes_read == (a.spec().elements() + b.spec().elements()) * 2);
        CHECK(stats.busy_cores >= (rows == 32 ? 16 : 64));
        CHECK(std::ranges::count(product, 2048.0F) == std::ssize(product));
    }
}

TEST_CASE("a causal mask halves the keys that are read") {
    const Tensor x = ones({16, 2048, 32});
    const auto bytes = [&](bool is_causal) {
        scaled_dot_product_attention(x, x, x, {}, is_causal);
        CHECK(last_launch_stats(emulator()).busy_cores == 64);
        return static_cast<double>(last_launch_stats(emulator()).dram_bytes_read);
    };
    CHECK(bytes(true) < 0.7 * bytes(false));
}

TEST_CASE("causal work is balanced over the cores") {
    using namespace ops::products;
    for (const Shape& shape : {Shape{1, 4096, 64}, Shape{9, 2048, 64}, Shape{32, 1024, 128}, Shape{5, 3000, 64}}) {
        const KernelSpec kernel = program_of({tiles(shape), tiles(shape), tiles(shape), {}, true}).kernels.front();
        AttentionKernels::Params params{};
        std::memcpy(static_cast<void*>(&params), kernel.compile_args.data(), sizeof params);
        std::vector<std::uint32_t> loads;
        for (const auto& entry : kernel.args) {
            const auto word = [&](std::uint32_t i) { return entry.second.at(i).value; };
            const auto work = detail::read_arguments<AttentionKernels>(word).work;
            loads.push_back(0);
            for (std::uint32_t unit = 0; unit < work.units; ++unit) {
                loads.back() += band_of(work, unit, params.block, true).last + 1;
            }
        }
        CHECK(std::ranges::max(loads) <= 1.25 * std::accumulate(loads.begin(), loads.end(), 0U) / 64);
    }
}

TEST_CASE("attention's buffers do not grow with the length") {
    const auto bytes = [](std::uint32_t length) {
        const TensorSpec x = tiles({1, length, 64});
        return test::buffer_bytes(program_of({x, x, x, {}, true}, {.cores = 1}));
    };
    CHECK(bytes(8192) == bytes(65536));
}

TEST_CASE("in decoding the keys are split, and a new token compiles nothing") {
    const auto decoding = [](std::uint32_t keys) {
        const TensorSpec cache = tiles({2, 2, keys, 64});
        return program_of({tiles({2, 2, 1, 64}), cache, cache, tiles({2, 1, 1, keys})});
    };
    const Program first = decoding(1);
    for (const std::uint32_t keys : {2U, 32U, 33U, 128U, 129U, 4096U, 100000U}) {
        const Program next = decoding(keys);
        CHECK(next.kernels.front().source == first.kernels.front().source);
        CHECK(next.kernels.front().compile_args == first.kernels.front().compile_args);
        CHECK(next.kernels.front().cores.size() == 4 * std::min(16U, (keys + 127) / 128));
    }
}

TEST_CASE("attention refuses more keys than a core can add up") {
    const TensorSpec cache = tiles({1U << 22U, 128});
    CHECK_THROWS_WITH(program_of({tiles({1, 128}), cache, cache}, {.cores = 1}), says("keys with these heads"));
}
