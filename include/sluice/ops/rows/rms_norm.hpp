// rms_norm: each row over its root mean square, times a weight.
#pragma once

#include <sluice/ops/rows/norm.hpp>
#include <sluice/patterns.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace sluice {

struct RmsNorm {
    static constexpr const char* name = "rms_norm";
    static constexpr const char* doc =
        R"(Divides each row by its root mean square, as `torch.nn.functional.rms_norm` does.

It works along the last dimension, so `normalized_shape` may be left out. The default `eps` is float32's epsilon.

>>> import torch, sluice
>>> sluice.rms_norm(torch.tensor([[4.0, -4.0]], dtype=torch.bfloat16), weight=torch.tensor([1.0, 3.0])).tolist()
[[1.0, -3.0]]
)";

    Operand input;
    std::optional<std::vector<std::int64_t>> normalized_shape{};
    std::optional<Operand> weight{};
    std::optional<double> eps{};

    void plan(Plan& plan) const {
        const double number = eps.value_or(std::numeric_limits<float>::epsilon());
        ops::rows::check_norm(name, input, normalized_shape, number);
        const auto math = [=](auto x, auto gain) { return x * rsqrt(mean(square(x)) + number) * gain; };
        RowWise(plan, name).compute(math, input, RowVector{"weight", weight, 1});
    }
};

inline Tensor rms_norm(const Tensor& input, const std::optional<Tensor>& weight = {}, std::optional<double> eps = {},
                       const RunOptions& options = {}) {
    return run(RmsNorm{.input = input, .weight = weight, .eps = eps}, options);
}

}  // namespace sluice
