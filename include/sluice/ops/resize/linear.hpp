// Plans a bilinear or trilinear resize, as passes of the sliding-window engine.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/windows/engine.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace sluice::ops::resize {

/// `from` and `to` have their channels last. `scales` is empty if the caller gave sizes.
inline void add_linear(Plan& plan, const Operand& from, const Operand& to, const std::vector<double>& scales,
                       bool align_corners, Precision precision) {
    using namespace windows;
    const Shape& in = from.shape();
    const Shape& out = to.shape();
    const auto axis = [&](std::size_t i) {
        const std::uint32_t ends = align_corners ? 1 : 0;
        const float ratio = out[i] == ends ? 0 : static_cast<float>(in[i] - ends) / static_cast<float>(out[i] - ends);
        const float step = align_corners || scales.empty() ? ratio : static_cast<float>(1 / scales[i - 1]);
        return windows::Axis{.size = in[i],
                             .outputs = out[i],
                             .taps = in[i] == out[i] ? 1U : 2U,
                             .stride = std::bit_cast<std::uint32_t>(step),
                             .spacing = align_corners ? Spacing::centres : Spacing::edges,
                             .border = Border::replicate,
                             .padding_after = 1};
    };
    const Reduction blend = Reduction{.combine = Combine::interpolation}.in(precision, from.spec().dtype);
    if (in.size() == 4) {
        return add_pass(plan, from, {in[0], axis(1), axis(2)}, blend, {to});
    }
    // Each slice is an image. The depth is then the height of another, which is as wide as a slice has sticks.
    const Operand slices = plan.scratch({{in[0], in[1], out[2], out[3], in[4]}, DataType::float32});
    add_pass(plan, from, {in[0] * in[1], axis(2), axis(3)}, blend, {slices});
    add_pass(plan, slices, {in[0], axis(1), axis(1).unchanged(out[2] * out[3])}, blend, {to});
}

}  // namespace sluice::ops::resize
