// A user's ops, for a Python module and a program.
#pragma once

#include "1_copy/op.hpp"
#include "2_scaled_exp/op.hpp"
#include "3_add_bias/op.hpp"
#include "4_subtract_max/op.hpp"
#include "5_scale_rows/op.hpp"
#include "helpers_kernels.hpp"
#include "l2_normalize.hpp"

#include <tuple>

namespace released {

struct Helpers {
    static constexpr const char* name = "helpers";
    static constexpr const char* alias = "other_name";
    static constexpr const char* doc = "Takes two tiles, and returns three.";

    Operand input;
    Required<double> number;

    void plan(Plan& plan) const {
        const Operand output = plan.output({96, 32}, DataType::float32, Layout::tile);
        ProgramFactory<HelperKernels> factory({plan.map(input), plan.map(output)});
        factory.on({0, 0},
                   {input.address(), output.address(), std::bit_cast<std::uint32_t>(static_cast<float>(*number))});
        plan.add(factory.program());
    }
};

using Ops = std::tuple<ladder::Copy, ladder::ScaledExp, ladder::AddBias, ladder::SubtractMax, ladder::ScaleRows,
                       outside::L2Normalize, Helpers>;

}  // namespace released
