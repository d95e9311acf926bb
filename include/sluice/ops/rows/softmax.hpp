// softmax: the exponentials of each row, over their sum.
#pragma once

#include <sluice/ops/rows/axes.hpp>
#include <sluice/patterns.hpp>

#include <cstdint>
#include <optional>

namespace sluice {

struct Softmax {
    static constexpr const char* name = "softmax";
    static constexpr const char* doc = R"(The softmax along one axis, as `torch.softmax(x, dim, dtype)`.

It subtracts the maximum first, so large logits do not overflow. With a `dtype`, the input is first cast to that.

>>> import torch, sluice
>>> sluice.softmax(torch.tensor([[200.0, 200.0, 0.0]], dtype=torch.bfloat16)).tolist()
[[0.5, 0.5, 0.0]]
)";

    Operand input;
    std::int64_t dim = -1;
    std::optional<DataType> dtype{};
    Precision precision = Precision::exact;

    static constexpr auto math = [](auto x) {
        const auto e = exp(x - max(x));
        return e / sum(e);
    };

    void plan(Plan& plan) const {
        const DataType to = dtype.value_or(input.spec().dtype);
        require(format_of(to).is_float, name, " needs a floating-point dtype, not ", name_of(to));
        const bool narrows = input.spec().dtype == DataType::float32 && to != DataType::float32;
        ops::rows::Axes(name, input, {dim}).map(plan, precision, to, [&](auto& pattern, const Operand& rows) {
            pattern.compute([&](auto x) { return math(narrows ? round_to_bfloat16(x) : x); }, rows);
        });
    }
};

inline Tensor softmax(const Tensor& input, const RunOptions& options = {}) { return run(Softmax{input}, options); }

}  // namespace sluice
