// An op of several programs, which reduces over two axes by making one row of them.
#pragma once

// [op]
#include <sluice/ops/layout/reshape.hpp>
#include <sluice/patterns.hpp>

#include <optional>

struct InstanceNorm {
    static constexpr const char* name = "instance_norm";
    static constexpr const char* doc = "Normalises each channel of each image in [N, C, H, W], and scales it.";

    sluice::Operand input;
    sluice::Required<double> eps;
    std::optional<sluice::Operand> weight{};  // of shape [C]

    static constexpr auto math = [](auto x, auto weight, auto eps) {
        const auto centred = x - mean(x);
        return centred * rsqrt(mean(square(centred)) + eps) * weight;
    };

    void plan(sluice::Plan& plan) const {
        const sluice::Shape shape = input.shape();
        sluice::require(shape.size() == 4, name, " needs four axes, not ", sluice::shape_text(shape));
        const sluice::Operand rows = sluice::reshaped(plan, input, {shape[0], shape[1], shape[2] * shape[3]});
        sluice::OptionalOperand column{.absent = 1};
        if (weight) {
            column.tensor = sluice::reshaped(plan, *weight, {shape[1], 1});  // It broadcasts along each row.
        }
        const sluice::Operand normed = plan.scratch(rows.spec());
        sluice::RowWise(plan, name).into(0, normed).compute(math, rows, column, *eps);
        sluice::add_reshape(plan, normed, plan.output(shape, input.spec().dtype, input.spec().layout));
    }
};
// [/op]
