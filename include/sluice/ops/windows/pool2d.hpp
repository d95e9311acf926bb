// The pools with a fixed kernel and stride: max_pool2d, avg_pool2d and lp_pool2d.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/windows/arguments.hpp>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

struct MaxPool2d {
    static constexpr const char* name = "max_pool2d";
    static constexpr const char* doc =
        R"(The maximum of each window of NHWC images, or NCHW with `channels_first=True`.

Padding takes no part, unless `padding_mode` is given: the result is then that of `pad` followed by the pool. With
`return_indices`, or True for `padding_mode`, it also returns where in its image each maximum lies.

>>> sluice.max_pool2d(np.arange(16.0).reshape(1, 4, 4, 1), 2)[0, :, :, 0].tolist()
[[5.0, 7.0], [13.0, 15.0]]
)";

    Operand input;
    Required<std::vector<std::int64_t>> kernel_size{};
    std::optional<std::vector<std::int64_t>> stride{};
    std::vector<std::int64_t> padding{0};
    std::vector<std::int64_t> dilation{1};
    bool ceil_mode = false;
    std::optional<std::string> padding_mode{};
    SLUICE_OPS_POOL_FIELDS;
    SLUICE_OPS_RETURN_INDICES(padding_mode);

    void plan(Plan& plan) const {
        using namespace ops::windows;
        const Images images = images_of(*this);
        const Pair kernel = images.pair("kernel_size", *kernel_size, 1);
        require(!return_indices || !padding_mode, name, " takes return_indices or a padding_mode, not both");
        images.pool(plan, images.strided({kernel, stride.value_or(Ints{}), padding, dilation, ceil_mode, padding_mode}),
                    maximum(), return_indices);
    }
};

struct AvgPool2d {
    static constexpr const char* name = "avg_pool2d";
    static constexpr const char* doc =
        R"(The mean of each window of NHWC images, or NCHW with `channels_first=True`.

With `padding_mode` the result is that of `pad` followed by the pool, so the padding always counts.

>>> sluice.avg_pool2d(np.arange(16.0).reshape(1, 4, 4, 1), 2)[0, :, :, 0].tolist()
[[2.5, 4.5], [10.5, 12.5]]
)";

    Operand input;
    Required<std::vector<std::int64_t>> kernel_size{};
    std::optional<std::vector<std::int64_t>> stride{};
    std::vector<std::int64_t> padding{0};
    bool ceil_mode = false;
    bool count_include_pad = true;
    std::optional<std::int64_t> divisor_override{};
    std::optional<std::string> padding_mode{};
    SLUICE_OPS_POOL_FIELDS;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        const Images images = images_of(*this);
        const Pair kernel = images.pair("kernel_size", *kernel_size, 1);
        require(divisor_override != 0, name, ": divisor_override must not be zero");
        const Border own = count_include_pad ? Border::zeros : Border::none;
        images.pool(plan, images.strided({kernel, stride.value_or(Ints{}), padding, {1}, ceil_mode, padding_mode, own}),
                    divisor_override ? Reduction{.scale = 1 / static_cast<double>(*divisor_override)} : average());
    }
};

struct LpPool2d {
    static constexpr const char* name = "lp_pool2d";
    static constexpr const char* doc =
        R"(`sum(x ** p) ** (1 / p)` over each window of NHWC images, or NCHW with `channels_first=True`.

`padding` adds zeros first. A `norm_type` of infinity gives the largest magnitude.

>>> sluice.lp_pool2d(torch.tensor([[[[3.0], [-4.0]]]], dtype=torch.bfloat16), 2, (1, 2)).item()
5.0
)";

    Operand input;
    Required<double> norm_type{};
    Required<std::vector<std::int64_t>> kernel_size{};
    std::optional<std::vector<std::int64_t>> stride{};
    bool ceil_mode = false;
    std::vector<std::int64_t> padding{0};
    SLUICE_OPS_POOL_FIELDS;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        const Images images = images_of(*this);
        const Pair kernel = images.pair("kernel_size", *kernel_size, 1);
        const double p = *norm_type;
        require(p > 0 && (std::isinf(p) || (p >= 0x1p-10 && p <= 0x1p10)), name,
                ": norm_type must be from 1/1024 to 1024, or infinity, not ", p);
        // PyTorch takes the mean and multiplies it by the kernel's area, also where ceil_mode cuts a window short.
        const Reduction norm{.averages = true,
                             .scale = 1.0 * kernel[0] * kernel[1],
                             .power = static_cast<float>(p),
                             .root = static_cast<float>(1 / p)};
        images.pool(plan, images.strided({kernel, stride.value_or(Ints{}), padding, {1}, ceil_mode, "zeros"}),
                    std::isinf(p) ? Reduction{.combine = Combine::max, .power = 0} : norm);
    }
};

// An empty `stride` is the kernel's size. For the arguments that these leave out, `run` the struct.

inline Tensor max_pool2d(const Tensor& input, const std::vector<std::int64_t>& kernel_size,
                         const std::vector<std::int64_t>& stride = {}, const std::vector<std::int64_t>& padding = {0},
                         const std::vector<std::int64_t>& dilation = {1}, bool ceil_mode = false,
                         const RunOptions& options = {}) {
    return run(MaxPool2d{input, kernel_size, stride, padding, dilation, ceil_mode}, options);
}

inline Tensor avg_pool2d(const Tensor& input, const std::vector<std::int64_t>& kernel_size,
                         const std::vector<std::int64_t>& stride = {}, const std::vector<std::int64_t>& padding = {0},
                         bool ceil_mode = false, bool count_include_pad = true,
                         std::optional<std::int64_t> divisor_override = {}, const RunOptions& options = {}) {
    return run(AvgPool2d{input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override}, options);
}

inline Tensor lp_pool2d(const Tensor& input, double norm_type, const std::vector<std::int64_t>& kernel_size,
                        const std::vector<std::int64_t>& stride = {}, bool ceil_mode = false,
                        const std::vector<std::int64_t>& padding = {0}, const RunOptions& options = {}) {
    return run(LpPool2d{input, norm_type, kernel_size, stride, ceil_mode, padding}, options);
}

}  // namespace sluice
