// Step 5 on the host.
#pragma once

#include "../4_subtract_max/op.hpp"
#include "kernels.hpp"

namespace ladder {

struct ScaleRows {
    static constexpr const char* name = "scale_rows";
    static constexpr const char* doc = "Divides each row by its largest magnitude, as before quantising it.";

    Operand input;

    void plan(Plan& plan) const { plan_blocks<ScaleRowsKernels>(plan, input); }
};

}  // namespace ladder
