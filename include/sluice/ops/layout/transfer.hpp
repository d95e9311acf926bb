// Plans the programs that copy a tensor into one of another layout or placement. Any op's plan can use it.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/layout/block_kernels.hpp>
#include <sluice/ops/layout/shard_kernels.hpp>
#include <sluice/ops/layout/tile_kernels.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace sluice {

/// A shard's core, its rows of the grid of pages, and its first column.
struct ShardShare : Share {
    std::uint32_t column = 0;
};

/// A share of work for each shard of a tensor, on the core that holds it. An interleaved tensor has none.
/// Ask `Plan::can_follow_shards` first.
inline std::vector<ShardShare> shard_shares(const TensorSpec& spec) {
    require(!spec.memory.is_sharded() || spec.memory.is_sharded_in_l1(), "no core holds the shards of ", spec);
    const Paging paging = spec.paging();
    std::vector<ShardShare> shares;
    for (std::uint32_t shard = 0; shard < paging.shard_cores.size(); ++shard) {
        const std::uint32_t top = shard / paging.shards_across() * paging.shard_rows;
        shares.push_back({{paging.shard_cores[shard], top, std::min(paging.shard_rows, paging.rows - top)},
                          shard % paging.shards_across() * paging.shard_columns});
    }
    return shares;
}

namespace ops::layout {

/// Halves the `size` in `params` until the buffers fit beside the plan's tensors.
template <class Kernels>
typename Kernels::Params fitted(typename Kernels::Params params, std::uint32_t Kernels::Params::*size,
                                const Plan& plan) {
    while (params.*size > 1 && l1_bytes_of<Kernels>(params) > plan.free_l1()) {
        params.*size /= 2;
    }
    return params;
}

/// The maps of both ends of a copy, for a whole range of widths if its width changes from call to call.
inline std::pair<TensorMap, TensorMap> maps_of(const Plan& plan, const Operand& from, const Operand& to) {
    const TensorMap input = plan.map(from);
    const TensorMap output = plan.map(to);
    if (plan.varies(from, -1) && input.is_interleaved() && output.is_interleaved()) {
        return {input.up_to(range_of(input.width)), output.up_to(range_of(input.width))};
    }
    return {input, output};
}

inline void add_blocks(Plan& plan, const Operand& from, const Operand& to) {
    constexpr std::uint32_t widest_row = 1024;  // bytes; the buffers then take 97 KiB at most
    const TensorSpec& spec = from.spec();
    // With no tiles on either side, the rows of all matrices count as one.
    const auto height = static_cast<std::uint32_t>(spec.layout == to.spec().layout ? spec.rows() : spec.height());
    const auto bands = static_cast<std::uint32_t>(spec.rows() / height) * tiles_in(height);
    const auto [input, output] = maps_of(plan, from, to);
    const std::uint32_t tiles = tiles_in(input.width);
    const std::uint32_t across = std::max(ceil_div(tiles, widest_row / tile_side / element_bytes(spec.dtype)),
                                          plan.cores().size() / bands);  // narrower blocks rather than idle cores
    const auto params =
        fitted<BlockKernels>({input, output, ceil_div(tiles, across)}, &BlockKernels::Params::block_tiles, plan);
    ProgramFactory<BlockKernels> factory(params);
    for (const Share& share : split_work_to_cores(plan.cores(), bands * params.blocks_across(spec.width())).shares) {
        factory.on(share.core, {from.address(), to.address(), height, spec.width(), share.first, share.count});
    }
    plan.add(factory.program());
}

/// Whether the cores that hold `own` can move their pages straight from or to `other`, which has the same layout.
inline bool moves_directly(const TensorMap& own, const TensorMap& other, std::uint32_t alignment) {
    const std::uint32_t step = own.columns == 1 ? own.page_stride : own.page_bytes;
    return step % alignment == 0 && other.has_aligned_cuts();
}

inline void add_shard_copy(Plan& plan, const Operand& own, const Operand& other, bool pulls) {
    ProgramFactory<ShardKernels> factory({plan.map(own), plan.map(other), pulls});
    for (const ShardShare& share : shard_shares(own.spec())) {
        factory.on(share.core, {own.address(), other.address(), share.first, share.count, share.column});
    }
    plan.add(factory.program());
}

inline void add_tile_copy(Plan& plan, const Operand& from, const Operand& to) {
    const auto [input, output] = maps_of(plan, from, to);
    const auto params = fitted<CopyKernels>({input, output, 4}, &CopyKernels::Params::batch, plan);
    ProgramFactory<CopyKernels> factory(params);
    for (const Share& share : split_work_to_cores(plan.cores(), from.spec().paging().pages()).shares) {
        const std::uint32_t rest = share.count % params.batch;
        factory.on(share.core, {.input = from.address(),
                                .output = to.address(),
                                .width = from.spec().width(),
                                .first = share.first,
                                .batches = share.count / params.batch,
                                .rest_first = share.first + share.count - rest,
                                .rest = rest});
    }
    plan.add(factory.program());
}

inline void add_conversion(Plan& plan, const Operand& from, const Operand& to) {
    const auto [input, output] = maps_of(plan, from, to);
    ProgramFactory<ConvertKernels> factory({input, output});
    for (const Share& share : split_work_to_cores(plan.cores(), from.spec().paging().pages()).shares) {
        factory.on(share.core, {from.address(), to.address(), from.spec().width(), share.first, share.count});
    }
    plan.add(factory.program());
}

inline void add_copy(Plan& plan, const Operand& from, const Operand& to) {
    const TensorMap input = plan.map(from);
    const TensorMap output = plan.map(to);
    const bool same_layout = input.layout == output.layout;
    if (same_layout && plan.can_follow_shards(to.spec()) && moves_directly(output, input, input.alignment)) {
        add_shard_copy(plan, to, from, /*pulls=*/true);
    } else if (same_layout && plan.can_follow_shards(from.spec()) &&
               moves_directly(input, output, Chip::l1_alignment)) {
        add_shard_copy(plan, from, to, /*pulls=*/false);
    } else if (same_layout && input.layout == Layout::tile) {
        add_tile_copy(plan, from, to);
    } else {
        add_blocks(plan, from, to);
    }
}

/// The dtype in which rows hold every value of `dtype`.
constexpr DataType row_major_dtype(DataType dtype) {
    return format_of(dtype).shares_exponent ? DataType::bfloat16 : dtype;
}

}  // namespace ops::layout

/// Adds the programs that copy `from` into `to`, which has the same shape, and any layout and placement. The dtypes may
/// differ as in `to_layout`; only that needs compute, or tensors in between. Tiles made of rows are padded with zeros.
inline void add_transfer(Plan& plan, const Operand& from, const Operand& to) {
    using ops::layout::add_conversion;
    using ops::layout::add_copy;
    using ops::layout::row_major_dtype;
    require(from.shape() == to.shape(), "add_transfer cannot copy a tensor of shape ", shape_text(from.shape()),
            " into one of shape ", shape_text(to.shape()));
    require(row_major_dtype(from.spec().dtype) == row_major_dtype(to.spec().dtype), "add_transfer cannot convert ",
            name_of(from.spec().dtype), " to ", name_of(to.spec().dtype));
    if (from.spec().dtype == to.spec().dtype) {
        add_copy(plan, from, to);
        return;
    }
    Operand current = from;
    const auto convert = [&](const Operand& next) { add_conversion(plan, std::exchange(current, next), next); };
    const auto copy = [&](const Operand& next) { add_copy(plan, std::exchange(current, next), next); };
    const auto bfloat16 = [&](Layout layout) { return plan.scratch({from.shape(), DataType::bfloat16, layout}); };
    const bool to_rows = to.spec().layout == Layout::row_major;
    // Padding that is not zero could take over the exponent that it shares with real elements. Rows have none.
    const bool drops_padding = format_of(to.spec().dtype).shares_exponent && to.spec().width() % 16 != 0;
    if (from.spec().layout == Layout::tile && (to_rows || drops_padding)) {
        if (from.spec().dtype != DataType::bfloat16) {
            convert(bfloat16(Layout::tile));
        }
        copy(to_rows ? to : bfloat16(Layout::row_major));
    }
    if (!to_rows) {
        if (current.spec().layout == Layout::row_major) {
            copy(bfloat16(Layout::tile));
        }
        convert(to);
    }
}

namespace ops::layout {

/// Adds an op's one result as a copy of its input. On a mesh each chip copies its own part, however it was cut.
inline void add_copy_of(Plan& plan, const Operand& input, DataType dtype, Layout layout) {
    const Operand result = plan.output(input.shape(), dtype, layout);
    add_transfer(plan, input, result);
    for (int axis = 0; axis < std::ssize(input.shape()); ++axis) {
        plan.may_split(axis, {input, result});
    }
}

inline bool has_whole_rows(const Operand& tensor) {
    return tensor.spec().layout == Layout::row_major && tensor.spec().paging().columns == 1;
}

/// A tensor with a row in each page: `tensor` itself, or else a copy.
inline Operand in_whole_rows(Plan& plan, const Operand& tensor) {
    if (has_whole_rows(tensor)) {
        return tensor;
    }
    Operand rows = plan.scratch({tensor.shape(), row_major_dtype(tensor.spec().dtype)});
    add_transfer(plan, tensor, rows);
    return rows;
}

}  // namespace ops::layout
}  // namespace sluice
