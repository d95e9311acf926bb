// What the chip loses, the emulator loses. tests/python/helpers/test_emulator_agrees.py compares it with ttsim.
#include "support.hpp"

#include <algorithm>
#include <cmath>

namespace sluice::test {
namespace {

enum class Step : std::uint32_t { add, sub_column, mul, mul_twice, sum_rows, sum_columns, max_rows, sum_many };

/// One step on the tiles `a` and `b`, into a float32 tile.
std::vector<float> compute(Step step, const Tensor& a, const Tensor& b, bool fp32_dest, Fidelity fidelity) {
    const DataType dtype = a.spec().dtype;
    const Tensor output(emulator(), {{32, 32}, DataType::float32, Layout::tile});
    Program program{
        .buffers = {tiles(0, "a", 1, dtype), tiles(1, "b", 1, dtype), tiles(2, "out", 1, DataType::float32)}};
    for (const Processor processor : {Processor::reader, Processor::compute}) {
        program.kernels.push_back(kernel(processor, kernels / "one_step.cpp",
                                         {address(0), address(1), address(2), static_cast<std::uint32_t>(step)}));
    }
    program.kernels[1].compute.fp32_dest = fp32_dest;
    program.kernels[1].compute.fidelity = fidelity;
    launch(emulator(), program, {a, b, output});
    return output.to_vector();
}

std::vector<float> compute(Step step, const std::vector<float>& a, const std::vector<float>& b, DataType dtype,
                           bool fp32_dest, Fidelity fidelity = Fidelity::hifi4) {
    const TensorSpec tile{{32, 32}, dtype, Layout::tile};
    return compute(step, Tensor(emulator(), tile, a), Tensor(emulator(), tile, b), fp32_dest, fidelity);
}

std::vector<float> all(float value) { return std::vector<float>(1024, value); }

TEST_CASE("the matrix unit drops the bits that the chip drops") {
    constexpr DataType float32 = DataType::float32;
    CHECK(compute(Step::mul, all(1), all(1 + 0x1p-10F + 0x1p-11F), float32, true) == all(1 + 0x1p-10F));
    CHECK(compute(Step::add, all(1024), all(0.25F), float32, true) == all(1024));
    CHECK(compute(Step::add, all(256), all(0.25F), float32, true) == all(256.25F));
    CHECK(compute(Step::add, all(256), all(0.25F), DataType::bfloat16, false) == all(256));
}

TEST_CASE("a block float's negative zero stands for minus infinity") {
    const TensorSpec spec{{32, 32}, DataType::bfloat8_b, Layout::tile};
    Tensor a(emulator(), spec, all(1));
    std::vector<std::byte> bytes = a.read_pages();
    bytes[64] = std::byte{0x80};  // the first element, after the exponents
    a.write_pages(bytes);
    const std::vector<float> sums = compute(Step::add, a, Tensor(emulator(), spec, all(1)), true, Fidelity::hifi4);
    CHECK(sums[0] < -1e38F);
    CHECK(sums[1] == 2);
}

TEST_CASE("each fidelity adds the product of two more parts") {
    const auto product = [](Fidelity fidelity) {
        return compute(Step::mul, all(1 + 0x1p-6F), all(1 + 0x1p-7F), DataType::bfloat16, true, fidelity)[0];
    };
    CHECK(product(Fidelity::lofi) == 1);
    CHECK(product(Fidelity::hifi2) == 1 + 0x1p-6F);
    CHECK(product(Fidelity::hifi3) == 1 + 0x1p-6F + 0x1p-7F);
    CHECK(product(Fidelity::hifi4) == 1 + 0x1p-6F + 0x1p-7F + 0x1p-13F);
}

TEST_CASE("a mean over 3200 ones drifts in a 16-bit DEST, and only there") {
    const auto mean = [](bool fp32_dest) {
        return compute(Step::sum_many, all(1), all(1.0F / 3200), DataType::bfloat16, fp32_dest)[0];
    };
    CHECK(std::abs(mean(true) - 1) < 0.004F);
    CHECK(std::abs(mean(false) - 1) > 0.02F);
}

// A NaN anywhere in a tile sends it through the general arithmetic.
TEST_CASE("a NaN changes no result that it has no part in") {
    const Step step = GENERATE(Step::add, Step::sub_column, Step::mul, Step::mul_twice, Step::sum_rows,
                               Step::sum_columns, Step::max_rows);
    const DataType dtype = GENERATE(DataType::bfloat16, DataType::float32);
    const bool fp32_dest = GENERATE(true, false);
    CAPTURE(step, dtype, fp32_dest);
    std::mt19937 random(1);
    const auto noise = [&] {
        std::vector<float> values(1024);
        std::ranges::generate(values, [&] {
            return std::ldexp(std::normal_distribution<float>()(random), static_cast<int>(random() % 12));
        });
        return values;
    };
    std::vector<float> a = noise();
    const std::vector<float> b = step < Step::sum_rows ? noise() : all(step == Step::max_rows ? 1 : 0.75F);
    std::vector<float> expected = compute(step, a, b, dtype, fp32_dest);
    a.back() = std::nanf("");
    const std::vector<float> actual = compute(step, a, b, dtype, fp32_dest);
    const std::size_t spoiled = step < Step::sum_rows ? 1023 : (step == Step::sum_columns ? 31 : 31 * 32);
    CHECK(!(std::abs(actual[spoiled]) < 1e30F));
    CHECK(expected[0] != 0);
    CHECK(std::ranges::equal(expected, actual,
                             [&](const float& x, float y) { return x == y || &x == &expected[spoiled]; }));
}

}  // namespace
}  // namespace sluice::test
