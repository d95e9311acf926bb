// The windows of a linear interpolation: the two sticks around each output, and the share of each.
#pragma once

#include <sluice/ops/integers.hpp>
#include <sluice/ops/windows/geometry.hpp>

#include <cstdint>

namespace sluice::ops::windows {

/// One output along one axis, worked out in float32 as PyTorch does.
class Between {
public:
    Between(const Axis& axis, std::uint32_t output) : span_{output, axis.taps} {
        if (axis.taps != 1) {
            const auto step = __builtin_bit_cast(float, axis.stride);
            const auto index = static_cast<float>(output);
            const float place =
                axis.spacing == Spacing::centres ? step * index : most(step * (index + 0.5F) - 0.5F, 0.0F);
            span_.first = least(static_cast<std::uint32_t>(place), axis.size - 1);
            second_ = least(place - static_cast<float>(span_.first), 1.0F);
        }
    }

    Span span() const { return span_; }
    float share(std::uint32_t tap) const { return tap == 0 ? 1 - second_ : (tap == 1 ? second_ : 0); }

private:
    Span span_;
    float second_ = 0;
};

}  // namespace sluice::ops::windows
