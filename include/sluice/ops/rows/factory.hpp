// The factory of all row ops: it checks the tensors, shares the rows among cores, and fits the blocks to L1.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/ops/rows/params.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace sluice::detail::rows {

struct RowCall {
    const char* op;
    Operand input;
    std::optional<Operand> weight{};
    std::optional<Operand> bias{};
    double number = 0;     ///< Reaches the kernels as a float32.
    bool reduces = false;  ///< The output has one element for each row.
};

inline void check_input(const char* op, const Operand& input) {
    require(!input.shape().empty(), op, " needs an input with at least one dimension, not a scalar");
    require(input.spec().dtype != DataType::uint32, op, " needs a floating-point input, not uint32");
}

/// What PyTorch asks of a norm's arguments, for norms over the last dimension alone.
inline void check_norm(const char* op, const Operand& input,
                       const std::optional<std::vector<std::int64_t>>& normalized_shape, double eps) {
    check_input(op, input);
    const std::vector<std::int64_t> last{input.spec().width()};
    require(normalized_shape.value_or(last) == last, op,
            " works along the last dimension, so normalized_shape must be ", describe(last), ", not ",
            describe(normalized_shape));
    require(eps >= 0 && eps <= std::numeric_limits<float>::max(), op,
            " needs an eps that is finite and not negative, not ", eps);
}

inline void check_vector(const RowCall& call, const char* name, const std::optional<Operand>& vector) {
    if (vector) {
        const TensorSpec& spec = vector->spec();
        const std::uint32_t width = call.input.spec().width();
        require(!spec.shape.empty() && spec.width() == width && spec.rows() == 1, call.op, " needs a ", name,
                " of shape [", width, "] for rows of that length, not ", shape_text(spec.shape));
        require(spec.dtype != DataType::uint32, call.op, " needs a floating-point ", name, ", not uint32");
    }
}

/// `tensor`, or a stand-in in DRAM if shards cut its rows where the NoC cannot join them.
inline Operand reachable(Plan& plan, const Operand& tensor) {
    return plan.map(tensor).has_aligned_cuts() ? tensor : plan.scratch({tensor.shape(), tensor.spec().dtype});
}

inline void copy_if_apart(Plan& plan, const Operand& from, const Operand& to) {
    if (from.index() != to.index()) {
        ops::layout::add_copy(plan, from, to);
    }
}

inline Operand readable(Plan& plan, const Operand& tensor) {
    Operand source = reachable(plan, tensor);
    copy_if_apart(plan, tensor, source);
    return source;
}

/// Each core's rows of pages: its own shard if that holds whole rows, and else an even share of the rows of tiles.
inline std::vector<Share> share_rows(const Plan& plan, const TensorSpec& input, std::uint32_t per_tile_row) {
    if (input.memory.placement == Placement::height) {
        const auto shards = shard_shares(input);
        return {shards.begin(), shards.end()};
    }
    const std::uint32_t rows = input.paging().rows;
    std::vector<Share> shares = split_work_to_cores(plan.cores(), ceil_div(rows, per_tile_row)).shares;
    for (Share& share : shares) {
        share.first *= per_tile_row;
        share.count = std::min(share.count * per_tile_row, rows - share.first);
    }
    return shares;
}

/// The ways to cut rows into blocks, fastest first, for a core with `tile_rows` rows of tiles.
inline std::vector<RowParams> blockings(RowParams p, std::uint32_t tile_rows) {
    constexpr std::uint32_t dest_tiles = ComputeConfig{.fp32_dest = true}.dest_tiles();
    constexpr std::uint32_t enough_tiles = 32;  // for a helper's set-up to cost little beside its work
    const std::uint32_t width = tiles_in(p.input.width);
    std::vector<RowParams> ways;
    const auto add = [&](std::uint32_t rows, std::uint32_t cols, bool streams) {
        p.rows = rows;
        p.cols = cols;
        p.blocks = ceil_div(width, cols);
        p.streams = streams;
        ways.push_back(p);
    };
    // A last pass that is not full does the work of a full one.
    for (const std::uint32_t rows : {4U, 2U}) {
        if (rows * width <= enough_tiles && (tile_rows % rows == 0 || tile_rows > 4 * rows)) {
            add(rows, width, false);
        }
    }
    // The packer untilizes in equal steps, so a wide row is padded until they fill DEST.
    add(1, width > enough_tiles / 2 ? round_up(width, dest_tiles) : width, false);
    for (const bool streams : {false, true}) {
        for (std::uint32_t cols = enough_tiles; cols >= dest_tiles; cols /= 2) {
            // A streamed block's sum is cut to TF32, which leaves that of equal values whole only for a power of two.
            if (cols < width) {
                add(1, streams ? cols : round_up(ceil_div(width, ceil_div(width, cols)), dest_tiles), streams);
            }
        }
    }
    p.depth = 1;
    add(1, std::min(width, dest_tiles), width > dest_tiles);
    return ways;
}

template <class Kernels>
void plan_rows(Plan& plan, const RowCall& call) {
    check_input(call.op, call.input);
    check_vector(call, "weight", call.weight);
    check_vector(call, "bias", call.bias);
    Shape shape = call.input.shape();
    shape.back() = call.reduces ? 1 : shape.back();
    const Operand result = plan.output(shape, call.input.spec().dtype, call.input.spec().layout);
    const Operand output = reachable(plan, result);
    const Operand input = readable(plan, call.input);
    const Operand weight = call.weight ? readable(plan, *call.weight) : input;
    const Operand bias = call.bias ? readable(plan, *call.bias) : input;
    const RowParams tensors{.input = plan.map(input),
                            .output = plan.map(output),
                            .weight = call.weight ? plan.map(weight) : TensorMap{},
                            .bias = call.bias ? plan.map(bias) : TensorMap{}};

    const std::uint32_t per_tile_row = tensors.row_major() ? tile_side : 1;
    const std::vector<Share> shares = share_rows(plan, input.spec(), per_tile_row);
    const std::vector<RowParams> ways = blockings(tensors, ceil_div(shares.front().count, per_tile_row));
    const std::uint32_t room = plan.free_l1();
    const auto params =
        std::find_if(ways.begin(), ways.end(), [&](const RowParams& way) { return l1_bytes_of<Kernels>(way) <= room; });
    require(params != ways.end(), call.op, " needs ", l1_bytes_of<Kernels>(ways.back()),
            " bytes of each core's L1, and its tensors leave ", room);

    ProgramFactory<Kernels> factory(*params);
    for (const Share& share : shares) {
        factory.on(share.core, {.input = input.address(),
                                .output = output.address(),
                                .weight = weight.address(),
                                .bias = bias.address(),
                                .first_row = share.first,
                                .rows = share.count,
                                .passes = ceil_div(share.count, params->rows * per_tile_row),
                                .number = std::bit_cast<std::uint32_t>(static_cast<float>(call.number))});
    }
    plan.add(factory.program());
    copy_if_apart(plan, output, result);
}

}  // namespace sluice::detail::rows
