// interpolate: an image or a volume, resized.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/resize/linear.hpp>
#include <sluice/ops/resize/nearest.hpp>

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sluice {

struct Interpolate {
    static constexpr const char* name = "interpolate";
    static constexpr const char* doc =
        R"(Resizes NHWC images and NDHWC volumes, or NCHW and NCDHW with `channels_first=True`.

Give `size` or `scale_factor`, as one number or one for each axis. `mode` is "nearest", "bilinear" or "trilinear". The
result is that of `torch.nn.functional.interpolate` on the same tensor with its channels first.

>>> sluice.interpolate(torch.arange(5.0).reshape(1, 5, 1, 1), scale_factor=(1.5, 1)).flatten().tolist()
[0.0, 0.0, 1.0, 2.0, 2.0, 3.0, 4.0]
)";

    Operand input;
    std::optional<std::vector<std::int64_t>> size{};
    std::optional<std::vector<double>> scale_factor{};
    std::string mode = "nearest";
    std::optional<bool> align_corners{};
    bool channels_first = false;
    Precision precision = Precision::exact;  ///< Of the linear modes.

    void plan(Plan& plan) const {
        namespace resize = ops::resize;
        const std::size_t rank = input.shape().size();
        require(rank == 4 || rank == 5, name, " needs 4 or 5 dimensions, ",
                channels_first ? "(N, C, [D,] H, W)" : "(N, [D,] H, W, C)", ", and ", shape_text(input.shape()),
                " has ", rank);
        const char* linear = rank == 4 ? "bilinear" : "trilinear";
        require(mode == "nearest" || mode == linear, "mode must be \"nearest\" or ", std::quoted(linear), " for ", rank,
                " dimensions, not ", std::quoted(mode));
        require(mode == linear || !align_corners, "align_corners is only for the mode ", std::quoted(linear));
        const ops::layout::Sticks sticks(input, channels_first, rank - 2);
        Shape shape = sticks.shape();
        require(size.has_value() != scale_factor.has_value(), name, " needs either size or scale_factor",
                size ? ", not both" : "");
        std::vector<double> scales;
        if (scale_factor) {
            scales = resize::for_each_axis("scale_factor", *scale_factor, shape);
            shape = resize::scaled_shape(shape, scales);
        } else {
            constexpr std::int64_t largest = std::numeric_limits<std::uint32_t>::max();
            std::size_t axis = 0;
            for (const std::int64_t each : resize::for_each_axis("size", *size, shape)) {
                require(each >= 1 && each <= largest, "size must be from 1 to ", largest, ", not ", each);
                shape[++axis] = static_cast<std::uint32_t>(each);
            }
        }
        if (mode == "nearest") {
            return resize::plan_nearest(plan, sticks, shape, scales);
        }
        require_floats(name, "input for a linear mode", input);
        const Operand result = sticks.into(plan, shape, [&](const Operand& from, const Operand& to) {
            resize::add_linear(plan, from, to, scales, align_corners.value_or(false),
                               plan.precision_for(name, precision, input.spec().dtype));
        });
        sticks.may_split_batch(plan, {result});
        sticks.may_split_channels(plan, {result});
    }
};

/// One of the first two: `interpolate(x, {.size = {7, 14}})` or `interpolate(x, {.scale_factor = {1.5}})`.
struct InterpolateOptions {
    std::vector<std::int64_t> size{};
    std::vector<double> scale_factor{};
    std::string mode = "nearest";
    std::optional<bool> align_corners{};
};

inline Tensor interpolate(const Tensor& input, const InterpolateOptions& how, const RunOptions& options = {}) {
    const auto given = [](const auto& values) { return values.empty() ? std::nullopt : std::optional(values); };
    return run(Interpolate{input, given(how.size), given(how.scale_factor), how.mode, how.align_corners}, options);
}

}  // namespace sluice
