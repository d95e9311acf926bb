// A transformer's residual connection and the norm after it: an op with two results, one of which may be in place.
#pragma once

#include <sluice/patterns.hpp>

struct AddRmsNorm {
    static constexpr const char* name = "add_rms_norm";
    static constexpr const char* doc =
        R"(Returns the RMS norm of `input + residual`, times `weight`, and that sum itself.

With `inplace`, the sum is written over `residual`.)";
    // [op]
    static constexpr std::size_t results = 2;

    sluice::Operand input;
    sluice::Operand residual;
    std::optional<sluice::Operand> weight{};
    double eps = 1e-6;
    bool inplace = false;

    static constexpr auto math = [](auto x, auto residual, auto weight, auto eps) {
        const auto total = x + residual;
        return std::tuple(total * rsqrt(mean(total * total) + eps) * weight, total);
    };

    static constexpr bool is_per_call(std::string_view field) { return field == "eps"; }
    std::vector<sluice::Number> per_call() const {
        sluice::require(eps >= 0, name, " needs an eps that is not negative, not ", eps);
        return {static_cast<float>(eps)};
    }

    void plan(sluice::Plan& plan) const {
        sluice::RowWise pattern(plan, name);
        if (inplace) {
            pattern.into(1, residual);
        }
        pattern.compute(math, input, residual, sluice::RowVector{"weight", weight, 1}, plan.per_call(0));
    }
    // [/op]
};
