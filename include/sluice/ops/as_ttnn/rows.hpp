// TT-NN's norms, which take a residual and a bias, and its softmax with a scale and a mask.
#pragma once

#include <sluice/ops/layout/reshape.hpp>
#include <sluice/ops/rows/norm.hpp>
#include <sluice/ops/rows/softmax.hpp>
#include <sluice/patterns.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace sluice::ops::as_ttnn {

/// A pattern whose result has the input's dtype, as TT-NN's has, even beside a wider `other`.
inline RowWise pattern_for(Plan& plan, const char* op, Precision precision, const Operand& input,
                           const std::optional<Operand>& other, bool in_place = false) {
    require_floats(op, "input_tensor", input);
    RowWise pattern(plan, op, precision);
    if (in_place) {
        pattern.into(0, input);
    } else if (other && other->spec().dtype == DataType::float32 && input.spec().dtype != DataType::float32) {
        pattern.into(0, plan.output(input.shape(), input.spec().dtype, input.spec().layout));
    }
    return pattern;
}

template <bool Centres>
struct Norm {
    static constexpr const char* name = Centres ? "sluice.ttnn.layer_norm" : "sluice.ttnn.rms_norm";
    static constexpr const char* doc = "Normalizes each row of `input_tensor + residual_input_tensor`.";

    Operand input_tensor;
    std::optional<Operand> weight{};
    std::optional<Operand> bias{};
    std::optional<Operand> residual_input_tensor{};
    double epsilon = 0;
    Precision precision = Precision::exact;

    static constexpr bool is_per_call(std::string_view field) { return field == "epsilon"; }
    std::vector<Number> per_call() const { return rows::checked_eps(name, epsilon); }

    void plan(Plan& plan) const {
        const Operand& input = input_tensor;
        const std::optional<Operand>& residual = residual_input_tensor;
        const Precision taken = plan.precision_for(name, precision, input.spec().dtype);
        const auto math = [&](auto x, auto gain, auto shift, auto eps) {
            const auto centred = Centres ? rows::centred(x, input, taken) : x;
            return centred * rsqrt(mean(square(centred)) + eps) * gain + shift;
        };
        RowWise pattern = pattern_for(plan, name, taken, input, residual);
        const RowVector gain{"weight", weight, 1};
        const RowVector shift{"bias", bias, 0};
        if (!residual) {
            pattern.compute(math, input, gain, shift, plan.per_call(0));
            return;
        }
        require(residual->shape() == input.shape(), name, " needs a residual_input_tensor of shape ",
                shape_text(input.shape()), ", not ", shape_text(residual->shape()));
        pattern.compute([&](auto x, auto more, auto... rest) { return math(x + more, rest...); }, input, *residual,
                        gain, shift, plan.per_call(0));
    }
};

struct ScaleMaskSoftmax {
    static constexpr const char* name = "sluice.ttnn.scale_mask_softmax";
    static constexpr const char* doc = "The softmax of each row of `input_tensor * scale + mask`.";

    Operand input_tensor;
    std::optional<Operand> mask{};
    double scale = 1;
    bool in_place = false;
    Precision precision = Precision::exact;

    static constexpr bool is_mask(std::string_view field) { return field == "mask"; }

    void plan(Plan& plan) const {
        const Operand& input = input_tensor;
        RowWise pattern = pattern_for(plan, name, precision, input, mask, in_place);
        if (!mask) {
            pattern.compute([this](auto x) { return Softmax::math(x * scale); }, input);
            return;
        }
        const Operand added = is_folded() ? reshaped(plan, *mask, unfolded()) : *mask;
        require(broadcast_shapes(added.shape(), input.shape()) == input.shape(), name,
                " needs a mask that broadcasts to ", shape_text(input.shape()), ", not ", shape_text(mask->shape()));
        const Operand result =
            pattern.compute([this](auto x, auto hidden) { return Softmax::math(x * scale + hidden); }, input, added)[0];
        for (int back = 2; is_folded() && back <= std::ssize(input.shape()); ++back) {
            plan.may_split(-back, {input, back == 2 ? std::nullopt : mask, result});
        }
    }

private:
    /// TT-NN's row-major mask holds each row as [W / 32, 32].
    bool is_folded() const {
        const TensorSpec& spec = mask->spec();
        return spec.layout == Layout::row_major && spec.width() == tile_side && spec.height() > 1 &&
               spec.height() * tile_side == input_tensor.spec().width();
    }

    Shape unfolded() const {
        Shape shape = mask->shape();
        shape[shape.size() - 2] = 1;
        shape.back() = input_tensor.spec().width();
        return shape;
    }
};

}  // namespace sluice::ops::as_ttnn
