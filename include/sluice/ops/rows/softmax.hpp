// softmax: the exponentials of each row, over their sum.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/rows/factory.hpp>
#include <sluice/ops/rows/softmax_kernels.hpp>

#include <cstdint>

namespace sluice {

struct Softmax {
    static constexpr const char* name = "softmax";
    static constexpr const char* doc = R"(The softmax of each row, as `torch.softmax(x, -1)`.

It subtracts the row's maximum first, so large logits do not overflow. `dim` must name the last dimension.

>>> import torch, sluice
>>> sluice.softmax(torch.tensor([[200.0, 200.0, 0.0]], dtype=torch.bfloat16)).tolist()
[[0.5, 0.5, 0.0]]
)";

    Operand input;
    std::int64_t dim = -1;

    void plan(Plan& plan) const {
        detail::rows::check_input(name, input);
        const auto last = static_cast<std::int64_t>(input.shape().size()) - 1;
        require(dim == -1 || dim == last, name, " works along the last dimension, so dim must be -1 or ", last,
                ", not ", dim);
        detail::rows::plan_rows<detail::rows::SoftmaxKernels>(plan, {.op = name, .input = input});
    }
};

inline Tensor softmax(const Tensor& input, const RunOptions& options = {}) { return run(Softmax{input}, options); }

}  // namespace sluice
