// centralize_w: each row less its mean.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/rows/centralize_w_kernels.hpp>

#include <algorithm>
#include <cstdint>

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

    void plan(Plan& plan) const {
        using Kernels = detail::rows::CentralizeKernels;
        const TensorSpec& spec = input.spec();
        require(!spec.shape.empty(), name, " needs at least one dimension");
        require(spec.dtype == DataType::bfloat16 && spec.layout == Layout::row_major, name,
                " takes row-major bfloat16, not ", spec);
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);

        Kernels::Params params{.input = plan.map(input), .output = plan.map(output), .depth = 2};
        if (l1_bytes_of<Kernels>(params) > plan.free_l1()) {
            params.depth = 1;
        }
        ProgramFactory<Kernels> factory(params);
        const auto rows = static_cast<std::uint32_t>(spec.rows());
        for (const Share& share : split_work_to_cores(plan.cores(), tiles_in(rows)).shares) {
            factory.on(share.core, {.input = input.address(),
                                    .output = output.address(),
                                    .first_row = share.first * tile_side,
                                    .rows = rows - share.first * tile_side,
                                    .tile_rows = share.count});
        }
        plan.add(factory.program());
    }
};

inline Tensor centralize_w(const Tensor& input, const RunOptions& options = {}) {
    return run(CentralizeW{input}, options);
}

}  // namespace sluice
