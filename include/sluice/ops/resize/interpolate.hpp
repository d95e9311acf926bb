// interpolate: an image or a volume, resized by nearest neighbour.
#pragma once

#include <sluice/host.hpp>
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
        R"(Resizes an (N, H, W, C) image or an (N, D, H, W, C) volume by nearest neighbour.

Give `size` or `scale_factor`, as one number or one for each axis. The result is that of
`torch.nn.functional.interpolate` on the same tensor with its channels moved first.

>>> sluice.interpolate(torch.arange(5.0).reshape(1, 5, 1, 1), scale_factor=(1.5, 1)).flatten().tolist()
[0.0, 0.0, 1.0, 2.0, 2.0, 3.0, 4.0]
)";

    Operand input;
    std::optional<std::vector<std::int64_t>> size{};
    std::optional<std::vector<double>> scale_factor{};
    std::string mode = "nearest";

    void plan(Plan& plan) const {
        namespace resize = ops::resize;
        Shape shape = input.shape();
        require(shape.size() == 4 || shape.size() == 5, name, " needs 4 or 5 dimensions, (N, [D,] H, W, C), and ",
                shape_text(shape), " has ", shape.size());
        require(mode == "nearest", "mode must be \"nearest\", not ", std::quoted(mode));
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
        resize::plan_nearest(plan, input, shape, scales);
    }
};

/// One of the two: `interpolate(x, {.size = {7, 14}})` or `interpolate(x, {.scale_factor = {1.5}})`.
struct InterpolateOptions {
    std::vector<std::int64_t> size{};
    std::vector<double> scale_factor{};
};

inline Tensor interpolate(const Tensor& input, const InterpolateOptions& how, const RunOptions& options = {}) {
    const auto given = [](const auto& values) { return values.empty() ? std::nullopt : std::optional(values); };
    return run(Interpolate{input, given(how.size), given(how.scale_factor)}, options);
}

}  // namespace sluice
