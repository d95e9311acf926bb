// An op that Sluice does not ship.
#pragma once

#include <sluice/host.hpp>

#include "l2_normalize_kernels.hpp"

#include <cstdint>

namespace outside {

struct L2Normalize {
    static constexpr const char* name = "l2_normalize";
    static constexpr const char* doc = "Divides each row by max(its L2 norm, eps).";

    Operand input;
    double eps = 1e-12;

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        require(spec.layout == Layout::row_major, name, " takes row-major input, not ", spec);
        require(eps >= 0, "eps must not be negative, and is ", eps);
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);

        ProgramFactory<L2NormalizeKernels> factory({.input = plan.map(input), .output = plan.map(output)});
        const auto rows = static_cast<std::uint32_t>(spec.rows());
        for (const Share& share : split_work_to_cores(plan.cores(), tiles_in(rows)).shares) {
            factory.on(share.core, {.input = input.address(),
                                    .output = output.address(),
                                    .first_row = share.first * tile_side,
                                    .rows = rows - share.first * tile_side,
                                    .blocks = share.count,
                                    .eps = static_cast<float>(eps)});
        }
        plan.add(factory.program());
    }
};

}  // namespace outside
