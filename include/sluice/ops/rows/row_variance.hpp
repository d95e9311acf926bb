// row_variance: the variance of each row.
#pragma once

#include <sluice/ops/rows/axes.hpp>
#include <sluice/patterns.hpp>

#include <cmath>
#include <cstdint>
#include <vector>

namespace sluice {

struct RowVariance {
    static constexpr const char* name = "row_variance";
    static constexpr const char* alias = "row_mean_sub_square_reduce";
    static constexpr const char* doc =
        R"(The variance of each row, as `x.var(dim, correction=correction, keepdim=True)`.

`dim` is one axis or several. The default is the population variance. A `correction` of 1 gives the sample variance.

>>> import torch, sluice
>>> sluice.row_variance(torch.tensor([[1.0, 3.0], [0.0, 6.0]], dtype=torch.bfloat16)).tolist()
[[1.0], [9.0]]
)";

    Operand input;
    double correction = 0;
    std::vector<std::int64_t> dim{-1};
    Precision precision = Precision::exact;

    void plan(Plan& plan) const {
        const ops::rows::Axes axes(name, input, dim);
        const std::uint32_t width = axes.width();
        require(std::isfinite(correction) && correction < width, name,
                " needs a finite correction below the row length ", width, ", not ", correction);
        const Precision taken = plan.precision_for(name, precision, input.spec().dtype);
        axes.reduce(plan, taken, [&](auto& pattern, const Operand& rows) {
            const auto math = [&](auto x) {
                // What one centring leaves of the mean counts only as its square, which the fast path does not miss.
                const auto centred = taken == Precision::exact ? ops::rows::centred(x, rows, taken) : x - mean(x);
                return sum(square(centred)) / (width - correction);
            };
            pattern.compute(math, rows);
        });
    }
};

inline Tensor row_variance(const Tensor& input, double correction = 0, const RunOptions& options = {}) {
    return run(RowVariance{input, correction}, options);
}

}  // namespace sluice
