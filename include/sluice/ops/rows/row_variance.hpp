// row_variance: the variance of each row.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/rows/factory.hpp>
#include <sluice/ops/rows/row_variance_kernels.hpp>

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
        detail::rows::check_input(name, input);
        const std::uint32_t width = input.spec().width();
        require(std::isfinite(correction) && correction < width, name,
                " needs a finite correction below the row length ", width, ", not ", correction);
        detail::rows::plan_rows<detail::rows::VarianceKernels>(
            plan, {.op = name, .input = input, .number = 1 / (width - correction), .reduces = true});
    }
};

inline Tensor row_variance(const Tensor& input, double correction = 0, const RunOptions& options = {}) {
    return run(RowVariance{input, correction}, options);
}

}  // namespace sluice
