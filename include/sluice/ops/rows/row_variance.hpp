// row_variance: the variance of each row.
#pragma once

#include <sluice/patterns.hpp>

#include <cmath>

namespace sluice {

struct RowVariance {
    static constexpr const char* name = "row_variance";
    static constexpr const char* alias = "row_mean_sub_square_reduce";
    static constexpr const char* doc = R"(The variance of each row, as `x.var(-1, correction=correction, keepdim=True)`.

The default is the population variance. A `correction` of 1 gives the sample variance.

>>> import torch, sluice
>>> sluice.row_variance(torch.tensor([[1.0, 3.0], [0.0, 6.0]], dtype=torch.bfloat16)).tolist()
[[1.0], [9.0]]
)";

    Operand input;
    double correction = 0;

    void plan(Plan& plan) const {
        const std::uint32_t width = input.spec().width();
        require(std::isfinite(correction) && correction < width, name,
                " needs a finite correction below the row length ", width, ", not ", correction);
        RowWise(plan, name).compute([&](auto x) { return sum(square(x - mean(x))) / (width - correction); }, input);
    }
};

inline Tensor row_variance(const Tensor& input, double correction = 0, const RunOptions& options = {}) {
    return run(RowVariance{input, correction}, options);
}

}  // namespace sluice
