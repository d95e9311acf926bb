// Step 4 on the host: blocks of 32 rows, of which the last may be short.
#pragma once

#include <sluice/host.hpp>

#include "kernels.hpp"

#include <cstdint>

namespace ladder {

/// Step 5 plans in the same way.
template <class Kernels>
void plan_blocks(Plan& plan, const Operand& input) {
    const TensorSpec& spec = input.spec();
    require(spec.layout == Layout::row_major, "the input must be row-major, not ", spec);
    const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);
    const typename Kernels::Params params{.input = plan.map(input), .output = plan.map(output)};
    require(l1_bytes_of<Kernels>(params) <= plan.free_l1(), "rows of ", spec.width(), " elements do not fit L1");

    ProgramFactory<Kernels> factory(params);
    const auto rows = static_cast<std::uint32_t>(spec.rows());
    for (const Share& share : split_work_to_cores(plan.cores(), tiles_in(rows)).shares) {
        factory.on(share.core, {.input = input.address(),
                                .output = output.address(),
                                .first_row = share.first * tile_side,
                                .rows = rows - share.first * tile_side,  // up to the tensor's end
                                .blocks = share.count});
    }
    plan.add(factory.program());
}

struct SubtractMax {
    static constexpr const char* name = "subtract_max";
    static constexpr const char* doc = "Subtracts from each row its largest element.";

    Operand input;

    void plan(Plan& plan) const { plan_blocks<SubtractMaxKernels>(plan, input); }
};

}  // namespace ladder
