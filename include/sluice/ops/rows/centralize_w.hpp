// centralize_w: each row less its mean.
#pragma once

#include <sluice/ops/rows/centralize_w_kernels.hpp>
#include <sluice/patterns.hpp>

namespace sluice {

struct CentralizeW {
    static constexpr const char* name = "centralize_w";
    static constexpr const char* alias = "centralize_w_rm";
    static constexpr const char* doc = R"(Subtracts from each row its mean, as `x - x.mean(-1, keepdim=True)` does.

>>> import torch, sluice
>>> sluice.centralize_w(torch.tensor([[1.0, 2.0, 6.0]], dtype=torch.bfloat16)).tolist()
[[-2.0, -1.0, 3.0]]
)";

    Operand input;
    Precision precision = Precision::exact;

    void plan(Plan& plan) const {
        RowWise rows(plan, name, precision);
        if (plan.precision_for(name, precision, input.spec().dtype) == Precision::exact || rows.spreads(input) ||
            plan.varies(input, -1)) {
            rows.compute([](auto x) { return x - mean(x); }, input);
        } else {
            rows.compute_with<ops::rows::CentralizeKernels>(input);
        }
    }
};

inline Tensor centralize_w(const Tensor& input, const RunOptions& options = {}) {
    return run(CentralizeW{input}, options);
}

}  // namespace sluice
