// An op with a sum along each row, on the pattern for row-wise ops.
#pragma once

#include <sluice/patterns.hpp>

struct L2Normalize {
    static constexpr const char* name = "l2_normalize";
    static constexpr const char* doc = "Divides each row by its L2 norm, or by `eps` if that is larger.";

    sluice::Operand input;
    double eps = 1e-12;

    static constexpr auto math = [](auto x, double eps) { return x / max(sqrt(sum(x * x)), eps); };

    void plan(sluice::Plan& plan) const {
        sluice::require(eps >= 0, name, " needs an eps that is not negative, not ", eps);
        sluice::RowWise(plan, name).compute(math, input, eps);
    }
};
