// Plans the programs of the sliding-window engine. An op gives it a geometry and says how taps are combined.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/ops/windows/blocking.hpp>
#include <sluice/ops/windows/engine_kernels.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

namespace sluice::ops::windows {

/// What becomes of a window: `(scale * combined(tap ^ power) / count) ^ root`, plus the bias.
struct Reduction {
    Combine combine = Combine::sum;
    bool averages = false;  ///< Whether to divide by the count of taps.
    double scale = 1;
    float power = 1;
    float root = 1;
    std::optional<Operand> weights{};
    std::optional<Operand> bias{};
    std::optional<Operand> samples{};  ///< For fractional windows.
    bool is_exact = false;
    bool is_wide = false;  ///< The op's input is float32, so nothing may be cut to TF32.

    /// The same in `precision`, for an op whose input has `dtype`.
    Reduction in(Precision precision, DataType dtype) const {
        Reduction made = *this;
        made.is_exact = precision == Precision::exact;
        made.is_wide = made.is_exact && dtype == DataType::float32;
        return made;
    }
};

inline Reduction maximum() { return {.combine = Combine::max}; }
inline Reduction average() { return {.averages = true}; }

/// Where results go. Those of an image lie together, and something else may lie between two images.
struct Target {
    Operand tensor;
    std::uint32_t first_stick = 0;
    std::uint32_t image_sticks = 0;  ///< From one image to the next. Zero if there is no gap.
};

using layout::in_whole_rows;

/// Of three and four, the one that leaves fewer tiles to spare in the last step.
inline std::uint32_t step_taps_for(std::uint32_t taps) { return round_up(taps, 3U) < round_up(taps, 4U) ? 3 : 4; }

inline bool counts_alike(const Axis& axis) {
    for (std::uint32_t output = 1; output < axis.outputs; ++output) {
        if (axis.counted(output) != axis.counted(0)) {
            return false;
        }
    }
    return true;
}

template <class Kernels = EngineKernels>
void add_pass(Plan& plan, const Operand& input, const Geometry& geometry, const Reduction& reduction,
              const Target& target) {
    constexpr std::uint32_t most_resident_taps = 64;
    constexpr std::uint32_t ample_l1 = 256 << 10;  // for two such steps of float32, their weights and a patch
    const auto& [images, y, x] = geometry;
    const auto map = [&](const std::optional<Operand>& tensor) { return tensor ? plan.map(*tensor) : TensorMap{}; };
    const auto address = [](const std::optional<Operand>& tensor) { return tensor ? tensor->address() : Argument(); };
    const auto taps = static_cast<std::uint32_t>(geometry.taps());
    PassParams params{.input = plan.map(input),
                      .output = plan.map(target.tensor),
                      .weights = map(reduction.weights),
                      .bias = map(reduction.bias),
                      .samples = map(reduction.samples),
                      .power = reduction.power,
                      .root = reduction.root,
                      .step_taps = step_taps_for(taps),
                      .combine = reduction.combine,
                      .divides = reduction.averages && !(counts_alike(y) && counts_alike(x)),
                      .is_exact = reduction.is_exact,
                      .has_exact_buffers = reduction.is_wide};
    // A step has a fixed cost and ends in a barrier, so the usual 3 x 3 window takes just one, where L1 has the room.
    if (taps == 9 && plan.free_l1() >= ample_l1) {
        params.step_taps = taps;
    }
    const std::uint32_t steps = ceil_div(taps, params.step_taps);
    if (reduction.weights) {
        params.weight_steps = steps;
        if (taps > most_resident_taps || l1_bytes_of<Kernels>(params) > plan.free_l1()) {
            params.weight_steps = std::min(steps, 2U);
        }
    } else if (reduction.combine == Combine::interpolation) {
        params.weight_steps = 1;
        params.weights.dtype = DataType::float32;
    }
    const std::uint32_t taken = std::min<std::uint64_t>(l1_bytes_of<Kernels>(params), plan.free_l1());
    const auto [blocking, gather, bytes] = Scheduler(plan, geometry, input.spec(), plan.free_l1() - taken).best();
    params.gather = gather;
    params.gather_bytes = bytes;
    const double count = reduction.averages && !params.divides ? 1.0 * y.counted(0) * x.counted(0) : 1.0;

    ProgramFactory<Kernels> factory(params);
    for (const Share& share : split_work_to_cores(plan.cores(), blocking.count()).shares) {
        factory.on(share.core, {.input = input.address(),
                                .output = target.tensor.address(),
                                .weights = address(reduction.weights),
                                .bias = address(reduction.bias),
                                .samples = address(reduction.samples),
                                .first_block = share.first,
                                .blocks = share.count,
                                .steps = steps,
                                .scale = std::bit_cast<std::uint32_t>(static_cast<float>(reduction.scale / count)),
                                .lane = blocking.lane,
                                .block_rows = blocking.rows,
                                .block_cols = blocking.cols,
                                .planes = blocking.planes,
                                .plane_rows = blocking.plane_rows,
                                .first_stick = target.first_stick,
                                .image_sticks = target.image_sticks != 0 ? target.image_sticks : y.outputs * x.outputs,
                                .spacing = static_cast<std::uint32_t>(y.spacing),
                                .border = static_cast<std::uint32_t>(y.border),
                                .height = y.size,
                                .out_h = y.outputs,
                                .taps_h = y.taps,
                                .stride_h = y.stride,
                                .dilation_h = y.dilation,
                                .pad_h = y.padding,
                                .pad_bottom = y.padding_after,
                                .width = x.size,
                                .out_w = x.outputs,
                                .taps_w = x.taps,
                                .stride_w = x.stride,
                                .dilation_w = x.dilation,
                                .pad_w = x.padding,
                                .pad_right = x.padding_after});
    }
    plan.add(factory.program());
}

/// Pools large windows one axis at a time, first the one that leaves less. That takes fewer taps where windows overlap,
/// and gives each core work even if there is only one window.
inline void add_pool(Plan& plan, const Operand& input, const Geometry& geometry, const Reduction& reduction,
                     const Target& target) {
    constexpr std::uint32_t most_taps_at_once = 64;
    const auto& [images, y, x] = geometry;
    if (geometry.taps() <= most_taps_at_once || y.taps == 1 || x.taps == 1) {
        add_pass(plan, input, geometry, reduction, target);
        return;
    }
    const DataType dtype = reduction.combine == Combine::max ? input.spec().dtype : DataType::float32;
    const bool rows_first = std::uint64_t{y.size} * x.outputs <= std::uint64_t{y.outputs} * x.size;
    const Geometry first{images, rows_first ? y.unchanged(y.size) : y, rows_first ? x : x.unchanged(x.size)};
    const Geometry second{images, rows_first ? y : y.unchanged(y.outputs), rows_first ? x.unchanged(x.outputs) : x};
    const Operand between = plan.scratch({{images, first.y.outputs, first.x.outputs, input.spec().width()}, dtype});
    Reduction opening = reduction;
    opening.scale = opening.root = 1;
    Reduction closing = reduction;
    closing.power = 1;
    add_pass(plan, input, first, opening, {between});
    add_pass(plan, between, second, closing, target);
}

}  // namespace sluice::ops::windows
