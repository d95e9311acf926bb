// linear: each row times the transpose of a weight, plus a bias.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/products/product.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sluice {

struct Linear {
    static constexpr const char* name = "linear";
    static constexpr const char* doc = R"(Gives `input @ weight.T + bias`, as `torch.nn.functional.linear` does.

`weight` has a row for each output feature. `activation` and `fidelity` are those of `matmul`.

>>> import torch, sluice
>>> sluice.linear(torch.tensor([[1.0, 2.0]]), torch.tensor([[3.0, 5.0]]), torch.tensor([0.5])).tolist()
[[13.5]]
)";

    Operand input;
    Operand weight;
    std::optional<Operand> bias{};
    std::optional<std::string> activation{};
    std::optional<std::string> fidelity{};

    static constexpr bool is_tiled(std::string_view field) { return field != "bias"; }

    void plan(Plan& plan) const {
        using namespace ops::products;
        require_floats(name, "input", input);
        require_floats(name, "weight", weight);
        const TensorSpec& w = weight.spec();
        require(!input.shape().empty(), name, " needs an input with at least one dimension, not a scalar");
        require(!w.shape.empty() && w.batches() == 1 && w.width() == input.spec().width(), name,
                " needs a weight of shape [out_features, ", input.spec().width(), "] for an input of shape ",
                shape_text(input.shape()), ", not ", shape_text(w.shape));
        Shape shape(input.shape().begin(), input.shape().end() - 1);
        if (w.shape.size() > 1) {
            shape.push_back(w.height());
        }
        Product{name, input, weight, true, shape, bias, activation, fidelity}.add_to(plan);
    }
};

inline Tensor linear(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},
                     const std::optional<std::string>& activation = {}, const RunOptions& options = {}) {
    return run(Linear{input, weight, bias, activation}, options);
}

}  // namespace sluice
