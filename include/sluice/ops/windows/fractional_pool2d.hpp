// The pools whose stride is a fraction: fractional_max_pool2d and fractional_avg_pool2d.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/windows/arguments.hpp>
#include <sluice/ops/windows/sample_kernels.hpp>

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sluice {

namespace ops::windows {

inline Pair fractional_outputs(const Images& images, const std::optional<Ints>& size,
                               const std::optional<std::vector<double>>& ratio) {
    require(size.has_value() != ratio.has_value(), images.op(), " needs either output_size or output_ratio");
    if (size) {
        return images.pair("output_size", *size, 1);
    }
    require(ratio->size() == 1 || ratio->size() == 2, images.op(), ": output_ratio takes one or two numbers, not ",
            ratio->size());
    const auto outputs = [&](double share, std::uint32_t length) {
        require(share * length >= 1 && share <= 1, images.op(), ": output_ratio must be from 1/", length, " to 1, not ",
                share);
        return static_cast<std::uint32_t>(share * length);
    };
    return {outputs(ratio->front(), images.size[0]), outputs(ratio->back(), images.size[1])};
}

inline Geometry fractional(const Images& images, const std::optional<Ints>& kernel_size, Pair outputs) {
    constexpr std::uint32_t max_size = 65536;  // float32 then places a window to well within one position
    const Pair kernel = kernel_size ? images.pair("kernel_size", *kernel_size, 1)
                                    : Pair{ceil_div(images.size[0], outputs[0]), ceil_div(images.size[1], outputs[1])};
    const auto axis = [&](std::size_t i) {
        const std::uint32_t size = images.size[i];
        const char* side = i == 0 ? "height" : "width";
        require(size <= max_size, images.op(), ": the input's ", side, " must be at most ", max_size, ", not ", size);
        require(outputs[i] + kernel[i] - 1 <= size, images.op(), ": an output_size of ", outputs[i],
                " with a kernel_size of ", kernel[i], " needs a ", side, " of ", outputs[i] + kernel[i] - 1,
                ", and the input's is ", size);
        const float step =
            outputs[i] == 1 ? 0 : static_cast<float>(size - kernel[i]) / static_cast<float>(outputs[i] - 1);
        return Axis{size, outputs[i], kernel[i], std::bit_cast<std::uint32_t>(step), 1, 0, Spacing::fractional};
    };
    return {images.count, axis(0), axis(1)};
}

inline Operand samples_for(Plan& plan, const Images& images, const std::optional<Operand>& given) {
    const Shape shape{images.count, images.channels, 2};
    if (given) {
        const Shape& has = given->shape();
        require(has.size() == 3 && has[0] >= shape[0] && has[1] == shape[1] && has[2] == 2, images.op(),
                ": random_samples must have shape [N, C, 2], which is ", shape_text(shape), ", not ", shape_text(has));
        require(given->spec().dtype == DataType::float32, images.op(), ": random_samples must be float32, not ",
                name_of(given->spec().dtype));
        return in_whole_rows(plan, *given);
    }
    Operand samples = plan.scratch({shape, DataType::float32});
    ProgramFactory<SampleKernels> factory({plan.map(samples)});
    factory.on(plan.cores().cores().front(), {samples.address(), plan.per_call(0), images.count * images.channels});
    plan.add(factory.program());
    return samples;
}

/// PyTorch's generator too takes only the low 32 bits of a seed.
template <class Op>
std::vector<Number> checked_seed(const Op& op) {
    require(!op.seed || !op.random_samples, Op::name, " takes a seed or random_samples, not both");
    return {Number::from_bits(op.seed.value_or(0))};
}

template <class Op>
void fractional_pool(Plan& plan, const Op& op, Reduction reduction, bool with_indices = false) {
    const Images images = images_of(op);
    const Geometry geometry =
        fractional(images, op.kernel_size, fractional_outputs(images, op.output_size, op.output_ratio));
    reduction.samples = samples_for(plan, images, op.random_samples);
    const std::vector<Operand> results = images.pool(plan, geometry, reduction, with_indices);
    if (!op.random_samples) {
        for (int axis = 0; axis < std::ssize(op.input.shape()); ++axis) {
            plan.refuse_split(
                {{op.input, axis}},
                "Each chip would draw the same samples from the seed: pass "
                "random_samples that are sharded as the batch or the channels are, or call ttnn.all_gather first.");
        }
        return;
    }
    if (op.random_samples->shape()[0] == images.count) {
        images.may_split_batch(plan, results, {{op.random_samples, 0}});
    }
    images.may_split_channels(plan, results, {{op.random_samples, 1}});
}

}  // namespace ops::windows

struct FractionalMaxPool2d {
    static constexpr const char* name = "fractional_max_pool2d";
    static constexpr const char* doc =
        R"(Max pooling at a fractional stride of NHWC images, or NCHW with `channels_first=True`.

`random_samples`, of shape [N, C, 2] and from 0 to 1, place the windows of each channel. Without them, they are those
that PyTorch draws after `torch.manual_seed(seed)`, with a default seed of 0. With no `kernel_size`, a window is
`ceil(in / out)` wide. With `return_indices`, or True for `random_samples`, it also returns where each maximum lies.

>>> x = np.arange(7.0).reshape(1, 1, 7, 1)
>>> sluice.fractional_max_pool2d(x, (1, 2), (1, 3), random_samples=np.zeros((1, 1, 2))).flatten().tolist()
[1.0, 3.0, 6.0]
)";
    static constexpr bool is_float32(std::string_view field) { return field == "random_samples"; }

    Operand input;
    std::optional<std::vector<std::int64_t>> kernel_size{};
    std::optional<std::vector<std::int64_t>> output_size{};
    std::optional<std::vector<double>> output_ratio{};
    std::optional<Operand> random_samples{};
    std::optional<std::int64_t> seed{};
    SLUICE_OPS_POOL_FIELDS;
    SLUICE_OPS_RETURN_INDICES(random_samples);

    static constexpr bool is_per_call(std::string_view field) { return field == "seed"; }
    std::vector<Number> per_call() const { return ops::windows::checked_seed(*this); }

    void plan(Plan& plan) const { ops::windows::fractional_pool(plan, *this, ops::windows::maximum(), return_indices); }
};

struct FractionalAvgPool2d {
    static constexpr const char* name = "fractional_avg_pool2d";
    static constexpr const char* doc =
        R"(Average pooling at a fractional stride of NHWC images, or NCHW with `channels_first=True`.

The windows are those of `fractional_max_pool2d`.

>>> x = np.arange(7.0).reshape(1, 1, 7, 1)
>>> sluice.fractional_avg_pool2d(x, (1, 2), (1, 3), random_samples=np.zeros((1, 1, 2))).flatten().tolist()
[0.5, 2.5, 5.5]
)";
    static constexpr bool is_float32(std::string_view field) { return FractionalMaxPool2d::is_float32(field); }

    Operand input;
    std::optional<std::vector<std::int64_t>> kernel_size{};
    std::optional<std::vector<std::int64_t>> output_size{};
    std::optional<std::vector<double>> output_ratio{};
    std::optional<Operand> random_samples{};
    std::optional<std::int64_t> seed{};
    SLUICE_OPS_POOL_FIELDS;

    static constexpr bool is_per_call(std::string_view field) { return field == "seed"; }
    std::vector<Number> per_call() const { return ops::windows::checked_seed(*this); }

    void plan(Plan& plan) const { ops::windows::fractional_pool(plan, *this, ops::windows::average()); }
};

// For a ratio or for samples of your own, `run` the struct.

inline Tensor fractional_max_pool2d(const Tensor& input, const std::vector<std::int64_t>& kernel_size,
                                    const std::vector<std::int64_t>& output_size, std::int64_t seed = 0,
                                    const RunOptions& options = {}) {
    return run(FractionalMaxPool2d{input, kernel_size, output_size, {}, {}, seed}, options);
}

inline Tensor fractional_avg_pool2d(const Tensor& input, const std::vector<std::int64_t>& kernel_size,
                                    const std::vector<std::int64_t>& output_size, std::int64_t seed = 0,
                                    const RunOptions& options = {}) {
    return run(FractionalAvgPool2d{input, kernel_size, output_size, {}, {}, seed}, options);
}

}  // namespace sluice
