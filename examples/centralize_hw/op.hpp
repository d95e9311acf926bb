// An op of several programs, which reduces over two axes by making one row of them.
#pragma once

// [op]
#include <sluice/ops/layout/reshape.hpp>
#include <sluice/patterns.hpp>

#include <cstdint>

struct CentralizeHw {
    static constexpr const char* name = "centralize_hw";
    static constexpr const char* doc = "Subtracts from each matrix, which is the last two axes, its mean.";

    sluice::Operand input;

    void plan(sluice::Plan& plan) const {
        const sluice::TensorSpec& spec = input.spec();
        const auto count = static_cast<std::uint32_t>(spec.batches());
        const sluice::Operand rows = plan.scratch({{count, spec.height() * spec.width()}, spec.dtype});
        const sluice::Operand centred = plan.scratch(rows.spec());
        sluice::add_reshape(plan, input, rows);
        sluice::RowWise(plan, name).into(0, centred).compute([](auto x) { return x - mean(x); }, rows);
        sluice::add_reshape(plan, centred, plan.output(spec.shape, spec.dtype, spec.layout));
    }
};
// [/op]
