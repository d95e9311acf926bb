// What `layer_norm` and `rms_norm` make of their arguments.
#pragma once

#include <sluice/ops/layout/reshape.hpp>
#include <sluice/ops/rows/axes.hpp>
#include <sluice/patterns.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace sluice::ops::rows {

/// What a norm's `per_call` gives.
inline std::vector<Number> checked_eps(const char* op, double eps) {
    require(eps >= 0 && eps <= std::numeric_limits<float>::max(), op,
            " needs an eps that is finite and not negative, not ", eps);
    return {static_cast<float>(eps)};
}

/// A norm over the last axes of its input, which `normalized_shape` spells out.
class Norm {
public:
    Norm(const char* op, const Operand& input, const std::optional<std::vector<std::int64_t>>& normalized_shape)
        : op_(op), shape_(last_sizes(op, input, normalized_shape)), axes_(op, input, last_dims(shape_.size())) {}

    const Axes& axes() const { return axes_; }

    /// A weight or a bias, as one row.
    RowVector vector(Plan& plan, const char* name, const std::optional<Operand>& tensor, double absent) const {
        if (!tensor || shape_.size() == 1) {
            return {name, tensor, absent};
        }
        require_floats(op_, name, *tensor);
        require(tensor->shape() == shape_, op_, " needs a ", name, " of shape ", shape_text(shape_), ", not ",
                shape_text(tensor->shape()));
        return {name, reshaped(plan, *tensor, {axes_.width()}), absent};
    }

private:
    static Shape last_sizes(const char* op, const Operand& input,
                            const std::optional<std::vector<std::int64_t>>& given) {
        if (!given) {
            return {input.spec().width()};
        }
        const Shape& shape = input.shape();
        const auto count = static_cast<std::ptrdiff_t>(std::min(given->size(), shape.size()));
        Shape last(shape.end() - count, shape.end());
        std::string text;
        for (const std::int64_t size : *given) {
            text += (text.empty() ? "" : ", ") + std::to_string(size);
        }
        require(!given->empty() && std::ranges::equal(last, *given), op,
                ": normalized_shape must be the last sizes of ", shape_text(shape), ", not [", text, ']');
        return last;
    }

    static std::vector<std::int64_t> last_dims(std::size_t count) {
        std::vector<std::int64_t> dims;
        while (dims.size() < count) {
            dims.push_back(-1 - static_cast<std::int64_t>(dims.size()));
        }
        return dims;
    }

    const char* op_;
    Shape shape_;
    Axes axes_;
};

}  // namespace sluice::ops::rows
