// rms_norm: each row over its root mean square, times a weight.
#pragma once

#include <sluice/ops/rows/norm.hpp>
#include <sluice/patterns.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace sluice {

struct RmsNorm {
    static constexpr const char* name = "rms_norm";
    static constexpr const char* doc =
        R"(Divides each row by its root mean square, as `torch.nn.functional.rms_norm` does.

With no `normalized_shape`, it works along the last dimension. The default `eps` is float32's epsilon, or float64's for
an array of that type.

>>> import torch, sluice
>>> sluice.rms_norm(torch.tensor([[4.0, -4.0]], dtype=torch.bfloat16), weight=torch.tensor([1.0, 3.0])).tolist()
[[1.0, -3.0]]
)";
    static constexpr bool is_epsilon(std::string_view field) { return field == "eps"; }

    Operand input;
    std::optional<std::vector<std::int64_t>> normalized_shape{};
    std::optional<Operand> weight{};
    std::optional<double> eps{};
    Precision precision = Precision::exact;

    static constexpr bool is_per_call(std::string_view field) { return field == "eps"; }
    std::vector<Number> per_call() const {
        return ops::rows::checked_eps(name, eps.value_or(std::numeric_limits<float>::epsilon()));
    }

    void plan(Plan& plan) const {
        const ops::rows::Norm norm(name, input, normalized_shape);
        const auto math = [](auto x, auto gain, auto epsilon) { return x * rsqrt(mean(square(x)) + epsilon) * gain; };
        norm.axes().map(plan, precision, input.spec().dtype, [&](auto& pattern, const Operand& rows) {
            pattern.compute(math, rows, norm.vector(plan, "weight", weight, 1), plan.per_call(0));
        });
    }
};

inline Tensor rms_norm(const Tensor& input, const std::optional<Tensor>& weight = {}, std::optional<double> eps = {},
                       const RunOptions& options = {}) {
    return run(RmsNorm{.input = input, .weight = weight, .eps = eps}, options);
}

}  // namespace sluice
