// What `layer_norm` and `rms_norm` ask of their arguments.
#pragma once

#include <sluice/host.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace sluice::ops::rows {

/// What PyTorch asks, for norms over the last dimension alone.
inline void check_norm(const char* op, const Operand& input,
                       const std::optional<std::vector<std::int64_t>>& normalized_shape, double eps) {
    const std::vector<std::int64_t> last{input.spec().width()};
    std::string given;
    for (const std::int64_t size : normalized_shape.value_or(last)) {
        given += (given.empty() ? "" : ", ") + std::to_string(size);
    }
    require(normalized_shape.value_or(last) == last, op,
            " works along the last dimension, so normalized_shape must be [", last[0], "], not [", given, ']');
    require(eps >= 0 && eps <= std::numeric_limits<float>::max(), op,
            " needs an eps that is finite and not negative, not ", eps);
}

}  // namespace sluice::ops::rows
