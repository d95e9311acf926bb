// Step 3 on the host: a second tensor, and work that is shared by rows of tiles.
#pragma once

#include <sluice/host.hpp>

#include "kernels.hpp"

namespace ladder {

struct AddBias {
    static constexpr const char* name = "add_bias";
    static constexpr const char* doc = "Adds a vector to each row of a tiled tensor.";

    Operand input;
    Operand bias;

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        require(spec.layout == Layout::tile, name, " takes tiles, not ", spec);
        require(bias.shape() == Shape{spec.width()}, "bias must have ", spec.width(), " elements, and is ", bias);
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);

        ProgramFactory<AddBiasKernels> factory(
            {.input = plan.map(input), .bias = plan.map(bias), .output = plan.map(output)});
        for (const Share& share : split_work_to_cores(plan.cores(), spec.tiles() / tiles_in(spec.width())).shares) {
            factory.on(share.core, {.input = input.address(),
                                    .bias = bias.address(),
                                    .output = output.address(),
                                    .first = share.first,
                                    .count = share.count});
        }
        plan.add(factory.program());
    }
};

}  // namespace ladder
