// Plans a nearest-neighbour resize of a channel-last image or volume.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/layout/sticks.hpp>
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/ops/resize/fetch_kernels.hpp>
#include <sluice/ops/resize/spread_kernels.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace sluice::ops::resize {

/// One value for each spatial axis of `shape`, from one for all or one for each.
template <class T>
std::vector<T> for_each_axis(const char* argument, std::vector<T> values, const Shape& shape) {
    const std::size_t axes = shape.size() - 2;
    require(values.size() == 1 || values.size() == axes, argument, " needs 1 or ", axes,
            " values for a tensor of shape ", shape_text(shape), ", not ", values.size());
    values.resize(axes, T{values.front()});
    return values;
}

inline Shape scaled_shape(Shape shape, const std::vector<double>& scales) {
    for (std::size_t i = 0; i < scales.size(); ++i) {
        require(scales[i] > 0 && std::isfinite(scales[i]), "scale_factor must be positive and finite, not ", scales[i]);
        const double size = std::floor(shape[i + 1] * scales[i]);
        require(size >= 1, "scale_factor ", scales[i], " leaves nothing of a size of ", shape[i + 1]);
        require(size <= std::numeric_limits<std::uint32_t>::max(), "scale_factor ", scales[i], " makes a size of ",
                shape[i + 1], " into ", size, ", and a tensor must stay under 4 GiB");
        shape[i + 1] = static_cast<std::uint32_t>(size);
    }
    return shape;
}

/// Whether plain division gives the same indices, which float32 does not promise: 41 * float(1 / 41) is under 1.
inline bool is_whole(const Axis& axis) {
    constexpr std::uint32_t longest = 1U << 16U;  // a longer axis is not worth the check
    const std::uint32_t copies = axis.outputs() / axis.inputs();
    bool same = axis.outputs() % axis.inputs() == 0 && axis.inputs() <= longest;
    for (std::uint32_t i = 0; same && i < axis.inputs(); ++i) {
        same = axis.input_of(i * copies) == i && axis.input_of((i + 1) * copies - 1) == i;
    }
    return same;
}

/// The axes as PyTorch resizes them on the CPU. `scales` is empty if the caller gave sizes.
inline Volume volume_of(const Shape& from, const Shape& to, const std::vector<double>& scales, bool channels_first) {
    // For these tensors it runs a kernel that ignores the scale if an axis keeps its size or doubles.
    const bool shortcuts = (!channels_first && from.back() > 3) || (to.size() == 4 && to[1] + to[2] <= 128);
    const auto axis = [&](std::size_t i) {
        const float step = scales.empty() ? static_cast<float>(from[i]) / static_cast<float>(to[i])
                                          : static_cast<float>(1 / scales[i - 1]);
        const Axis scaled(from[i], to[i], std::bit_cast<std::uint32_t>(step));
        const bool plain = (shortcuts && (to[i] == from[i] || to[i] == 2 * from[i])) || is_whole(scaled);
        return plain ? Axis(from[i], to[i], Axis::whole) : scaled;
    };
    return from.size() == 4 ? Volume{{1, 1, Axis::whole}, axis(1), axis(2)} : Volume{axis(1), axis(2), axis(3)};
}

/// The kernels' arguments differ only in the last few.
template <class Kernels, class... Rest>
void run_on(ProgramFactory<Kernels>& factory, const Share& share, const Operand& from, const Operand& to,
            const Volume& v, Rest... rest) {
    factory.on(share.core, {from.address(), to.address(),             //
                            v.d.inputs(), v.d.outputs(), v.d.step(),  //
                            v.h.inputs(), v.h.outputs(), v.h.step(),  //
                            v.w.inputs(), v.w.outputs(), v.w.step(),  //
                            share.first, share.count, rest...});
}

inline constexpr std::uint32_t pass_bytes = 16384;

inline void add_sticks(Plan& plan, const Operand& from, const Operand& to, const Volume& v) {
    constexpr std::uint32_t most_sticks = 64;
    StickKernels::Params params{plan.map(from), plan.map(to), 0, 0};
    for (std::uint32_t bytes = pass_bytes; bytes >= 64; bytes /= 2) {
        params.piece = round_up(std::min(params.input.row_bytes(), bytes), params.input.alignment);
        params.batch = std::min(bytes / params.piece, most_sticks);
        if (l1_bytes_of<StickKernels>(params) <= plan.free_l1()) {
            break;
        }
    }
    ProgramFactory<StickKernels> factory(params);
    const std::uint32_t reads = from.shape().front() * v.d.runs() * v.h.runs() * v.w.runs();
    for (const Share& share : split_work_to_cores(plan.cores(), reads).shares) {
        run_on(factory, share, from, to, v, ceil_div(share.count, params.batch) * params.pieces());
    }
    plan.add(factory.program());
}

/// Adds nothing and returns false unless whole lines pay: they have many small sticks, and keep enough cores busy.
inline bool add_lines(Plan& plan, const Operand& from, const Operand& to, const Volume& v) {
    const TensorMap output = plan.map(to);
    const std::uint32_t lines = from.shape().front() * v.d.runs() * v.h.runs();
    const std::uint64_t line_bytes = std::uint64_t{v.w.outputs()} * output.page_stride;
    const std::uint64_t room = std::bit_ceil(std::max<std::uint64_t>(line_bytes, pass_bytes));
    const std::uint32_t busy_by_sticks = std::min(plan.cores().size(), lines * v.w.runs());
    if (output.home != TensorMap::Home::dram || output.page_stride > 1024 || v.w.outputs() < 24 ||
        lines < busy_by_sticks / 2 || room > 4 * std::uint64_t{pass_bytes} || 2 * room > plan.free_l1()) {
        return false;
    }
    ProgramFactory<LineKernels> factory({plan.map(from), output, static_cast<std::uint32_t>(room)});
    const auto batch = static_cast<std::uint32_t>(room / line_bytes);
    for (const Share& share : split_work_to_cores(plan.cores(), lines).shares) {
        run_on(factory, share, from, to, v, batch, ceil_div(share.count, batch));
    }
    plan.add(factory.program());
    return true;
}

inline void add_fetch(Plan& plan, const Operand& from, const Operand& to, const Volume& v) {
    ProgramFactory<FetchKernels> factory({plan.map(from), plan.map(to)});
    for (const layout::ShardShare& share : layout::shard_shares(to.spec())) {
        run_on(factory, share, from, to, v, share.column);
    }
    plan.add(factory.program());
}

/// Makes the plan's output, which has `shape` with its channels last.
inline void plan_nearest(Plan& plan, const layout::Sticks& input, const Shape& shape,
                         const std::vector<double>& scales) {
    const Volume volume = volume_of(input.shape(), shape, scales, input.channels_first());
    const Operand result = input.into(plan, shape, [&](const Operand& from, const Operand& to) {
        if (plan.can_follow_shards(to.spec()) && from.spec().memory.buffer_type == BufferType::l1) {
            add_fetch(plan, from, to, volume);
        } else if (!add_lines(plan, from, to, volume)) {
            add_sticks(plan, from, to, volume);
        }
    });
    input.may_split_batch(plan, {result});
    input.may_split_channels(plan, {result});
}

}  // namespace sluice::ops::resize
