// The C++ functions of the sliding-window ops. Each case shows that the arguments reach the op in their order.
#include <support/catch.hpp>
#include <support/device.hpp>

#include <sluice/ops/windows.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

using namespace sluice;

namespace {

constexpr std::uint32_t channels = 8;
using Values = std::vector<float>;

/// One image, one position high, whose channels all hold `values`.
Tensor line(const Values& values) {
    Values elements;
    for (const float value : values) {
        elements.insert(elements.end(), channels, value);
    }
    return {test::device(), {{1, 1, static_cast<std::uint32_t>(values.size()), channels}}, elements};
}

Tensor filled(const Shape& shape, float value) {
    const TensorSpec spec{shape};
    return {test::device(), spec, Values(spec.elements(), value)};
}

Values first_channel(const Tensor& tensor) {
    const Values elements = tensor.to_vector();
    Values values;
    for (std::size_t i = 0; i < elements.size(); i += tensor.shape().back()) {
        values.push_back(elements[i]);
    }
    return values;
}

}  // namespace

TEST_CASE("the manual's pools") {
    const Tensor x = line({3, 4, -6, 8});
    // [manual]
    const Tensor pooled = max_pool2d(x, /*kernel_size=*/{1, 3}, /*stride=*/{2}, /*padding=*/{0, 1});
    const Tensor wrapped =
        run(MaxPool2d{.input = x, .kernel_size = {{1, 3}}, .padding = {0, 1}, .padding_mode = "circular"});
    // [/manual]
    CHECK(first_channel(pooled) == Values{4, 8});
    CHECK(first_channel(wrapped) == Values{8, 8});
}

TEST_CASE("the pools take their arguments in PyTorch's order") {
    const Tensor x = line({3, 4, -6, 8});
    CHECK(first_channel(max_pool2d(x, {1, 2}, {3}, {0}, {1, 2}, true)) == Values{3, 8});
    CHECK(first_channel(avg_pool2d(x, {1, 2}, {2}, {0, 1}, false, false)) == Values{3, -1, 8});
    CHECK(first_channel(avg_pool2d(x, {1, 3}, {}, {0}, true, true, 4)) == Values{0.25, 2});
    CHECK(first_channel(lp_pool2d(x, 2, {1, 2})) == Values{5, 10});
    CHECK(first_channel(adaptive_avg_pool2d(x, {1, 3})) == Values{3.5, -1, 1});
    CHECK(first_channel(adaptive_max_pool2d(x, {1, 3})) == Values{4, 4, 8});
    CHECK(first_channel(global_avg_pool2d(x)) == Values{2.25});
    CHECK(first_channel(global_max_pool2d(x)) == Values{8});
    CHECK(first_channel(multi_scale_pool2d(x, {1, 2}, "max")) == Values{8, 4, 8, 4, 8});
    CHECK(first_channel(fractional_max_pool2d(x, {1, 3}, {1, 2}, 5)) == Values{4, 8});
    CHECK(first_channel(fractional_avg_pool2d(x, {1, 2}, {1, 3}, 5)) == Values{3.5, -1, 1});
}

TEST_CASE("indices are read as integers") {
    const Tensor x = line({3, 4, -6, 8});
    const std::vector<Tensor> results =
        run_all(AdaptiveMaxPool2d{.input = x, .output_size = {{1, 2}}, .return_indices = true});
    const std::vector<std::int64_t> indices = results.at(1).to_integers();
    CHECK((indices.front() == 1 && indices.back() == 3));
    CHECK_THROWS_WITH(x.to_integers(), test::says("is read as floats"));
}

TEST_CASE("the convolutions take their arguments in PyTorch's order") {
    const Tensor x = line({3, 4, -6, 8});
    const Tensor weight = filled({channels, 1, 1, 3}, 2);
    const Tensor bias = filled({channels}, 0.5);
    CHECK(first_channel(depthwise_conv2d(x, weight, bias, {3}, {0, 2}, {1, 2})) == Values{-5.5, 24.5});
    const Tensor mixing = filled({channels, channels, 1, 1}, 0.25);
    CHECK(first_channel(separable_conv2d(x, weight, mixing, bias, {3}, {0, 2}, {1, 2})) == Values{-11.5, 48.5});
}
