// softmax: the exponentials of each row, over their sum.
#pragma once

#include <sluice/patterns.hpp>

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

    static constexpr auto math = [](auto x) {
        const auto e = exp(x - max(x));
        return e / sum(e);
    };

    void plan(Plan& plan) const {
        const auto last = static_cast<std::int64_t>(input.shape().size()) - 1;
        require(dim == -1 || dim == last, name, " works along the last dimension, so dim must be -1 or ", last,
                ", not ", dim);
        RowWise(plan, name).compute(math, input);
    }
};

inline Tensor softmax(const Tensor& input, const RunOptions& options = {}) { return run(Softmax{input}, options); }

}  // namespace sluice
