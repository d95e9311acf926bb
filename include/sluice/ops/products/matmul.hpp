// matmul: the product of two matrices, vectors or batches of matrices.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/products/product.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sluice {

struct Matmul {
    static constexpr const char* name = "matmul";
    static constexpr const char* doc = R"(Multiplies matrices, vectors or batches of matrices, as `torch.matmul` does.

`activation` is "relu", "gelu", "silu", "sigmoid" or "tanh". `fidelity` is "lofi", "hifi2", "hifi3" or "hifi4", and by
default the fastest that multiplies every bit of the operands, but at most "hifi3" on Wormhole.

>>> import torch, sluice
>>> sluice.matmul(torch.tensor([[1.0, 2.0]]), torch.tensor([[3.0, -4.0], [5.0, 1.0]]), activation="relu").tolist()
[[13.0, 0.0]]
)";

    Operand input;
    Operand other;
    std::optional<std::string> activation{};
    std::optional<std::string> fidelity{};

    static constexpr bool is_tiled(std::string_view /*field*/) { return true; }

    void plan(Plan& plan) const {
        using namespace ops::products;
        require_floats(name, "input", input);
        require_floats(name, "other", other);
        const bool transposed = other.shape().size() == 1;
        Product{name, input, other, transposed, product_shape(name, input, other, transposed), {}, activation, fidelity}
            .add_to(plan);
    }
};

inline Tensor matmul(const Tensor& input, const Tensor& other, const std::optional<std::string>& activation = {},
                     const RunOptions& options = {}) {
    return run(Matmul{input, other, activation}, options);
}

}  // namespace sluice
