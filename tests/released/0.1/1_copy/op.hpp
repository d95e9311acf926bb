// Step 1 on the host: describe the result, and share the tiles among the cores.
#pragma once

#include <sluice/host.hpp>

#include "kernels.hpp"

namespace ladder {

struct Copy {
    static constexpr const char* name = "copy_tiles";
    static constexpr const char* doc = "Copies a tiled tensor.";

    Operand input;

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        require(spec.layout == Layout::tile, name, " takes tiles, not ", spec);
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);

        ProgramFactory<CopyKernels> factory({.input = plan.map(input), .output = plan.map(output)});
        for (const Share& share : split_work_to_cores(plan.cores(), spec.tiles()).shares) {
            factory.on(
                share.core,
                {.input = input.address(), .output = output.address(), .first = share.first, .count = share.count});
        }
        plan.add(factory.program());
    }
};

}  // namespace ladder
