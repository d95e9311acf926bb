// An op that Sluice does not ship.
#pragma once

#include "subtract_max_kernels.hpp"

#include <sluice/host.hpp>

namespace outside {

struct SubtractMax {
    static constexpr const char* name = "subtract_max";
    static constexpr const char* doc = "Subtracts from each row its largest element.";

    sluice::Operand input;

    void plan(sluice::Plan& plan) const {
        const sluice::TensorSpec& spec = input.spec();
        sluice::require(spec.dtype == sluice::DataType::bfloat16 && spec.layout == sluice::Layout::row_major, name,
                        " takes row-major bfloat16, not ", spec);
        const sluice::Operand output = plan.output(spec.shape, spec.dtype, spec.layout);
        sluice::ProgramFactory<SubtractMaxKernels> factory({plan.map(input), plan.map(output)});
        const auto rows = static_cast<std::uint32_t>(spec.rows());
        for (const sluice::Share& share : sluice::split_work_to_cores(plan.cores(), sluice::tiles_in(rows)).shares) {
            factory.on(share.core, {.input = input.address(),
                                    .output = output.address(),
                                    .first_row = share.first * sluice::tile_side,
                                    .rows = rows - share.first * sluice::tile_side,
                                    .tile_rows = share.count});
        }
        plan.add(factory.program());
    }
};

}  // namespace outside
