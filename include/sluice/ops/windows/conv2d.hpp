// depthwise_conv2d and separable_conv2d, with weights in PyTorch's layout.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/windows/arguments.hpp>
#include <sluice/ops/windows/conv_kernels.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

namespace ops::windows {

inline void check_numbers(const Images& images, const char* name, const Operand& tensor) {
    require(format_of(tensor.spec().dtype).is_float, images.op(), ": ", name, " must hold real numbers, not ",
            name_of(tensor.spec().dtype));
}

inline std::optional<Operand> bias_for(Plan& plan, const Images& images, const char* name,
                                       const std::optional<Operand>& bias, std::uint32_t channels) {
    if (!bias) {
        return {};
    }
    check_numbers(images, name, *bias);
    require(bias->shape() == Shape{channels}, images.op(), ": ", name, " must have shape [", channels, "], not ",
            shape_text(bias->shape()));
    return in_whole_rows(plan, *bias);
}

/// The weights as a matrix of `shape`, with a row for each tap and a column for each filter.
inline Operand weights_by_tap(Plan& plan, const Operand& weight, const Shape& shape, Layout layout) {
    const Operand given = in_whole_rows(plan, weight);
    Operand matrix = plan.scratch({shape, given.spec().dtype, layout});
    const std::uint32_t filters = weight.shape()[0];
    const auto taps = static_cast<std::uint32_t>(weight.spec().elements() / filters);
    ProgramFactory<WeightKernels> factory({plan.map(given), plan.map(matrix)});
    for (const Share& share : split_work_to_cores(plan.cores(), tiles_in(shape[0]) * tiles_in(shape[1])).shares) {
        factory.on(share.core, {given.address(), matrix.address(), filters, taps, shape[0], share.first, share.count});
    }
    plan.add(factory.program());
    return matrix;
}

inline Operand with_channels_repeated(Plan& plan, const Operand& input, std::uint32_t channels) {
    if (channels == input.spec().width()) {
        return input;
    }
    const auto sticks = static_cast<std::uint32_t>(input.spec().rows());
    Operand repeated = plan.scratch({{sticks, channels}, input.spec().dtype});
    ProgramFactory<RepeatKernels> factory({plan.map(input), plan.map(repeated)});
    for (const Share& share : split_work_to_cores(plan.cores(), sticks).shares) {
        factory.on(share.core, {input.address(), repeated.address(), share.first, share.count});
    }
    plan.add(factory.program());
    return repeated;
}

inline Geometry depthwise_geometry(const Images& images, const char* name, const Operand& weight,
                                   StridedArguments given) {
    const Shape& shape = weight.shape();
    check_numbers(images, name, weight);
    require(shape.size() == 4 && shape[0] % images.channels == 0 && shape[1] == 1, images.op(), ": ", name,
            " must have shape [a multiple of ", images.channels, ", 1, kH, kW], not ", shape_text(shape));
    images.pair("stride", given.stride, 1);  // a pool may leave it empty, and a convolution may not
    given.kernel_size = images.pair("the kernel_size", {shape[2], shape[3]}, 1);
    return images.strided(given);
}

inline void add_depthwise(Plan& plan, const Operand& input, const Geometry& geometry, const Operand& weight,
                          const std::optional<Operand>& bias, const Operand& output) {
    const std::uint32_t filters = weight.shape()[0];
    const auto taps = static_cast<std::uint32_t>(geometry.taps());
    const Operand weights =
        weights_by_tap(plan, weight, {round_up(taps, step_taps_for(taps)), filters}, Layout::row_major);
    add_pass(plan, with_channels_repeated(plan, input, filters), geometry,
             {.combine = Combine::weighted_sum, .weights = weights, .bias = bias}, {output});
}

inline void add_pointwise(Plan& plan, const Operand& input, const Operand& weight, const std::optional<Operand>& bias,
                          const Operand& output) {
    const auto even_parts = [](std::uint32_t width, std::uint32_t most_tiles) {
        return ceil_div(tiles_in(width), ceil_div(tiles_in(width), most_tiles));
    };
    const auto sticks = static_cast<std::uint32_t>(input.spec().rows());
    const std::uint32_t filters = output.spec().width();
    PointwiseKernels::Params params{plan.map(input),
                                    {},
                                    bias ? plan.map(*bias) : TensorMap{},
                                    plan.map(output),
                                    even_parts(input.spec().width(), 16),
                                    even_parts(filters, 4),
                                    plan.chip().matmul_fidelity()};
    params.weights.dtype = params.output.dtype = DataType::float32;  // the most room that they could take
    while (params.slice > 1 && l1_bytes_of<PointwiseKernels>(params) > plan.free_l1()) {
        params.slice = ceil_div(params.slice, 2U);
    }
    const std::uint32_t slices = params.slices();
    const Shape padded{slices * params.slice * tile_side, params.groups() * params.group * tile_side};
    const Operand weights = weights_by_tap(plan, weight, padded, Layout::tile);
    // A running sum would be cut to TF32 each time that it went back to DEST. This way each slice is cut only once.
    const Operand products = slices == 1 ? output : plan.scratch({{slices, sticks, filters}, DataType::float32});
    params.weights = plan.map(weights);
    params.output = plan.map(products);
    if (slices != 1) {
        params.bias = {};
    }

    ProgramFactory<PointwiseKernels> factory(params);
    for (const Share& share : split_work_to_cores(plan.cores(), tiles_in(sticks) * slices * params.groups()).shares) {
        factory.on(share.core, {input.address(), weights.address(), bias ? bias->address() : Argument(),
                                products.address(), sticks, share.first, share.count});
    }
    plan.add(factory.program());
    if (slices != 1) {
        add_pass(plan, products, {1, {.size = slices, .taps = slices}, Axis{}.unchanged(sticks)}, {.bias = bias},
                 {output});
    }
}

}  // namespace ops::windows

struct DepthwiseConv2d {
    static constexpr const char* name = "depthwise_conv2d";
    static constexpr const char* doc =
        R"(`conv2d` with `groups=C`, on NHWC images, or NCHW with `channels_first=True`.

`weight` has PyTorch's shape, [C * multiplier, 1, kH, kW], and `bias` one element for each filter.

>>> x = np.arange(4.0).reshape(1, 1, 4, 1)
>>> sluice.depthwise_conv2d(x, np.array([[[[1.0, 2.0]]]]), np.array([0.5])).flatten().tolist()
[2.5, 5.5, 8.5]
)";

    Operand input;
    Operand weight;
    std::optional<Operand> bias{};
    std::vector<std::int64_t> stride{1};
    std::vector<std::int64_t> padding{0};
    std::vector<std::int64_t> dilation{1};
    std::string padding_mode = "zeros";
    bool channels_first = false;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        const Images images(name, input, channels_first);
        const Geometry geometry =
            depthwise_geometry(images, "weight", weight, {{}, stride, padding, dilation, false, padding_mode});
        const std::uint32_t filters = weight.shape()[0];
        const Shape size{geometry.y.outputs, geometry.x.outputs};
        const Operand result =
            images.into(plan, images.shape_of(size, filters), [&](const Operand& from, const Operand& to) {
                add_depthwise(plan, from, geometry, weight, bias_for(plan, images, "bias", bias, filters), to);
            });
        images.may_split_batch(plan, {result});
        images.may_split_channels(plan, {result}, {{weight, 0}, {bias, 0}});
    }
};

struct SeparableConv2d {
    static constexpr const char* name = "separable_conv2d";
    static constexpr const char* doc =
        R"(`depthwise_conv2d` and then a 1x1 convolution, on NHWC images, or NCHW with `channels_first=True`.

`pointwise_weight` has PyTorch's shape, [outputs, depthwise filters, 1, 1]. `bias` is added last, and `depthwise_bias`
between the two.

>>> x = np.arange(4.0).reshape(1, 1, 2, 2)
>>> sluice.separable_conv2d(x, np.ones((2, 1, 1, 2)), np.array([1.0, 10.0]).reshape(1, 2, 1, 1)).item()
42.0
)";

    Operand input;
    Operand depthwise_weight;
    Operand pointwise_weight;
    std::optional<Operand> bias{};
    std::vector<std::int64_t> stride{1};
    std::vector<std::int64_t> padding{0};
    std::vector<std::int64_t> dilation{1};
    std::string padding_mode = "zeros";
    std::optional<Operand> depthwise_bias{};
    bool channels_first = false;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        const Images images(name, input, channels_first);
        const Geometry geometry = depthwise_geometry(images, "depthwise_weight", depthwise_weight,
                                                     {{}, stride, padding, dilation, false, padding_mode});
        const std::uint32_t filters = depthwise_weight.shape()[0];
        const Shape& mixing = pointwise_weight.shape();
        check_numbers(images, "pointwise_weight", pointwise_weight);
        require(mixing == Shape{mixing.empty() ? 0 : mixing[0], filters, 1, 1}, name,
                ": pointwise_weight must have shape [outputs, ", filters, ", 1, 1], not ", shape_text(mixing));
        const Shape size{geometry.y.outputs, geometry.x.outputs};
        const Operand result =
            images.into(plan, images.shape_of(size, mixing[0]), [&](const Operand& from, const Operand& to) {
                const Operand filtered = plan.scratch({images.shape_of(size, filters), DataType::float32});
                add_depthwise(plan, from, geometry, depthwise_weight,
                              bias_for(plan, images, "depthwise_bias", depthwise_bias, filters), filtered);
                add_pointwise(plan, filtered, pointwise_weight, bias_for(plan, images, "bias", bias, mixing[0]), to);
            });
        images.may_split_batch(plan, {result});
        plan.may_split({{pointwise_weight, 0}, {bias, 0}, {result, channels_first ? -3 : -1}});
    }
};

// For the arguments that these leave out, `run` the struct.

inline Tensor depthwise_conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                               const std::vector<std::int64_t>& stride = {1},
                               const std::vector<std::int64_t>& padding = {0},
                               const std::vector<std::int64_t>& dilation = {1}, const RunOptions& options = {}) {
    return run(DepthwiseConv2d{input, weight, bias, stride, padding, dilation}, options);
}

inline Tensor separable_conv2d(const Tensor& input, const Tensor& depthwise_weight, const Tensor& pointwise_weight,
                               const std::optional<Tensor>& bias = {}, const std::vector<std::int64_t>& stride = {1},
                               const std::vector<std::int64_t>& padding = {0},
                               const std::vector<std::int64_t>& dilation = {1}, const RunOptions& options = {}) {
    return run(SeparableConv2d{input, depthwise_weight, pointwise_weight, bias, stride, padding, dilation}, options);
}

}  // namespace sluice
