// The gate of a transformer's feed-forward layer, on the pattern for element-wise ops.
#pragma once

#include <sluice/patterns.hpp>

// [op]
struct Swiglu {
    static constexpr const char* name = "swiglu";
    static constexpr const char* doc = "Multiplies `up` by the SiLU of `input`, with PyTorch's broadcasting.";

    sluice::Operand input;
    sluice::Operand up;

    static constexpr auto math = [](auto gate, auto up) { return silu(gate) * up; };

    void plan(sluice::Plan& plan) const { sluice::Elementwise(plan, name).compute(math, input, up); }
};
// [/op]
