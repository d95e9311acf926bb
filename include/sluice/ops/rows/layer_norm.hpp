// layer_norm: each row with mean zero and variance one, times a weight, plus a bias.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/rows/factory.hpp>
#include <sluice/ops/rows/norm_kernels.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace sluice {

struct LayerNorm {
    static constexpr const char* name = "layer_norm";
    static constexpr const char* doc = R"(Normalizes each row, as `torch.nn.functional.layer_norm` does.

It works along the last dimension, so `normalized_shape` may be left out.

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

    void plan(Plan& plan) const {
        detail::rows::check_norm(name, input, normalized_shape, eps);
        detail::rows::plan_rows<detail::rows::LayerNormKernels>(
            plan, {.op = name, .input = input, .weight = weight, .bias = bias, .number = eps});
    }
};

inline Tensor layer_norm(const Tensor& input, const std::optional<Tensor>& weight = {},
                         const std::optional<Tensor>& bias = {}, double eps = LayerNorm{}.eps,
                         const RunOptions& options = {}) {
    return run(LayerNorm{.input = input, .weight = weight, .bias = bias, .eps = eps}, options);
}

}  // namespace sluice
