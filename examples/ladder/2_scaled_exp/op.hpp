// Step 2 on the host: a field becomes an option, a Python argument, and here a run-time argument.
#pragma once

#include <sluice/host.hpp>

#include "kernels.hpp"

namespace ladder {

struct ScaledExp {
    static constexpr const char* name = "scaled_exp";
    static constexpr const char* doc = "Computes exp(scale * x) on a tiled tensor.";

    Operand input;
    double scale = 1.0;

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        require(spec.layout == Layout::tile, name, " takes tiles, not ", spec);
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);

        ProgramFactory<ScaledExpKernels> factory({.input = plan.map(input), .output = plan.map(output)});
        for (const Share& share : split_work_to_cores(plan.cores(), spec.tiles()).shares) {
            factory.on(share.core, {.input = input.address(),
                                    .output = output.address(),
                                    .first = share.first,
                                    .count = share.count,
                                    .scale = static_cast<float>(scale)});
        }
        plan.add(factory.program());
    }
};

}  // namespace ladder
