// layer_norm: each row with mean zero and variance one, times a weight, plus a bias.
#pragma once

#include <sluice/ops/rows/norm.hpp>
#include <sluice/patterns.hpp>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sluice {

struct LayerNorm {
    static constexpr const char* name = "layer_norm";
    static constexpr const char* doc = R"(Normalizes each row, as `torch.nn.functional.layer_norm` does.

With no `normalized_shape`, it works along the last dimension.

>>> import torch, sluice
>>> x = torch.tensor([[1.0, 5.0]], dtype=torch.bfloat16)
>>> sluice.layer_norm(x, weight=torch.tensor([2.0, 3.0]), bias=torch.tensor([0.0, 1.0])).tolist()
[[-2.0, 4.0]]
)";

    Operand input;
    std::optional<std::vector<std::int64_t>> normalized_shape{};
    std::optional<Operand> weight{};
    std::optional<Operand> bias{};
    double eps = 1e-5;
    Precision precision = Precision::exact;

    static constexpr bool is_per_call(std::string_view field) { return field == "eps"; }
    std::vector<Number> per_call() const { return ops::rows::checked_eps(name, eps); }

    void plan(Plan& plan) const {
        const ops::rows::Norm norm(name, input, normalized_shape);
        const Precision taken = plan.precision_for(name, precision, input.spec().dtype);
        norm.axes().map(plan, taken, input.spec().dtype, [&](auto& pattern, const Operand& rows) {
            const auto math = [&](auto x, auto gain, auto shift, auto epsilon) {
                const auto centred = ops::rows::centred(x, rows, taken);
                return centred * rsqrt(mean(square(centred)) + epsilon) * gain + shift;
            };
            const RowVector gain = norm.vector(plan, "weight", weight, 1);
            pattern.compute(math, rows, gain, norm.vector(plan, "bias", bias, 0), plan.per_call(0));
        });
    }
};

inline Tensor layer_norm(const Tensor& input, const std::optional<Tensor>& weight = {},
                         const std::optional<Tensor>& bias = {}, double eps = LayerNorm{}.eps,
                         const RunOptions& options = {}) {
    return run(LayerNorm{.input = input, .weight = weight, .bias = bias, .eps = eps}, options);
}

}  // namespace sluice
