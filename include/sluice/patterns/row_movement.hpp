// The reader and the writer of every pattern.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/row_params.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::patterns {

SLUICE_USING_NAMES;

template <std::uint32_t Value>
using Index = std::integral_constant<std::uint32_t, Value>;

template <std::uint32_t First, class Body, std::uint32_t... Offset>
SLUICE_INLINE constexpr void for_offsets([[maybe_unused]] const Body& body,
                                         std::integer_sequence<std::uint32_t, Offset...> /*all*/) {
    (body(Index<First + Offset>{}), ...);
}

/// Calls `body(Index<i>{})` for each `i` from `First` up to `Last`, which is left out.
template <std::uint32_t First, std::uint32_t Last, class Body>
SLUICE_INLINE constexpr void for_indices(const Body& body) {
    for_offsets<First>(body, std::make_integer_sequence<std::uint32_t, Last - First>{});
}

/// A core's share of the work. Where `RowParams::height` is zero, rows count as the pages of the first output do: in
/// sticks or in tiles. Otherwise they count in tiles.
struct Work {
    SLUICE_ARGUMENTS(first_row, rows, first_pass, passes);
};

/// All that the reader and the writer need.
struct Traffic {
    SLUICE_ARGUMENTS((Work)work, (std::uint32_t[max_inputs])inputs, (std::uint32_t[max_outputs])outputs, width);
};

template <const RowParams& p, std::uint32_t I>
inline constexpr End input_end = p.inputs.at[I];
template <const RowParams& p, std::uint32_t I>
inline constexpr End output_end = p.outputs.at[I];

/// Where a block lies in one tensor: the first row of its pages, how many rows follow from there, and the first tile.
template <class Value>
struct Place {
    Value row;
    Value rows;
    Value tile;
};

template <const RowParams& p, const End& end, class Share, class Pass, class Block>
SLUICE_INLINE constexpr auto place_of(const Share& work, const Pass& pass, const Block& block) {
    using Value = decltype(work.rows);
    constexpr bool sticks = end.map.layout == Layout::row_major;
    const Value none = work.rows * 0;
    const Value unit = p.across > 1 ? work.first_pass + pass * (p.spreads() ? p.across : 1) : none + pass;
    const Value tile = has_columns(end.extent) ? (unit % p.across * p.blocks + block) * p.cols : none;
    if constexpr (p.height != 0) {
        constexpr std::uint32_t bands = tiles_in(p.height);
        const Value band = (work.first_row + unit / p.across) % bands;
        Value batch = (work.first_row + unit / p.across) / bands;
        Value matrix = none;
        for_indices<0, p.batch_axes.count>([&](auto axis) SLUICE_INLINE {
            constexpr std::uint32_t size = p.batch_axes.at[axis];
            constexpr std::uint32_t stride = end.strides[axis];
            if constexpr (size == 0) {
                matrix = matrix + batch * stride;
            } else {
                matrix = matrix + batch % size * stride;
                batch = batch / size;
            }
        });
        if constexpr (!has_rows(end.extent)) {
            return Place<Value>{matrix, none + 1, tile};
        } else if constexpr (sticks) {
            return Place<Value>{matrix * p.height + band * tile_side, p.height - band * tile_side, tile};
        } else {
            return Place<Value>{matrix * bands + band, none + 1, tile};
        }
    } else if constexpr (has_rows(end.extent)) {
        const Value done = unit / p.across * p.rows * (sticks ? tile_side : 1);
        return Place<Value>{work.first_row + done, work.rows - done, tile};
    } else {
        return Place<Value>{none, none + 1, tile};
    }
}

template <const RowParams& p, std::uint32_t I, class Cb, class Args, class Pass, class Block>
SLUICE_INLINE constexpr void read_block(const Cb& cb, const Args& args, const Pass& pass, const Block& block) {
    constexpr const End& end = input_end<p, I>;
    const TensorAccessor<input_end<p, I>, &End::map> tensor(args.inputs[I], args.width);
    const auto at = place_of<p, input_end<p, I>>(args.work, pass, block);
    const auto to = buffer_at<end.buffer>(cb);
    if constexpr (end.is_vector) {
        read_vector(to, p.cols, tensor, at.tile);
    } else if constexpr (end.moves_sticks()) {
        read_sticks(to, p.block_of(end.extent), tensor, at.row, at.rows, at.tile);
    } else {
        read_tiles(to, p.block_of(end.extent), tensor, at.row, at.rows, at.tile);
    }
}

template <const RowParams& p, std::uint32_t I, class Cb, class Args, class Pass, class Block>
SLUICE_INLINE constexpr void write_block(const Cb& cb, const Args& args, const Pass& pass, const Block& block) {
    constexpr const End& end = output_end<p, I>;
    const TensorAccessor<output_end<p, I>, &End::map> tensor(args.outputs[I], args.width);
    auto at = place_of<p, output_end<p, I>>(args.work, pass, block);
    if constexpr (p.spreads() && !has_columns(end.extent)) {
        at.rows = choose(args.work.first_pass == 0, at.rows, 0U);  // the whole team has this result
    }
    const auto from = buffer_at<end.buffer>(cb);
    if constexpr (end.moves_sticks()) {
        repeat(cb, p.rows, [=](auto i) SLUICE_INLINE {
            write_sticks(from, p.block_of(output_end<p, I>.extent).cols, tensor, at.row + i * tile_side,
                         at.rows - smaller(at.rows, i * tile_side), at.tile);
        });
    } else {
        write_tiles(from, p.block_of(end.extent), tensor, at.row, at.rows, at.tile);
    }
}

/// Whether the reader reads input `index` in `sweep`.
constexpr bool is_swept(const RowParams& p, std::uint32_t index, std::uint32_t sweep) {
    const End& end = p.inputs.at[index];
    return has_columns(end.extent) && (end.sweeps >> sweep & 1U) != 0 && !(end.is_vector && p.one_block());
}

/// In each pass it reads the inputs that have no columns, and then makes the sweeps. A sweep goes block by block, but
/// one whose blocks compute gathers goes input by input.
template <const RowParams& p, class Cb, class Args>
SLUICE_INLINE constexpr void read_rows(const Cb& cb, const Args& args) {
    repeat(cb, args.work.passes, [=](auto pass) SLUICE_INLINE {
        for_indices<0, p.inputs.count>([&](auto input) SLUICE_INLINE {
            if constexpr (!has_columns(p.inputs.at[input].extent) && p.inputs.at[input].sweeps != 0) {
                read_block<p, input>(cb, args, pass, 0U);
            }
        });
        for_indices<0, p.sweeps>([&](auto sweep) SLUICE_INLINE {
            constexpr std::uint32_t now = sweep;
            if constexpr (p.gathers() && now == 0) {
                for_indices<0, p.inputs.count>([&](auto input) SLUICE_INLINE {
                    if constexpr (is_swept(p, input, now)) {
                        repeat(cb, p.blocks, [cb, args, pass](auto block) SLUICE_INLINE {
                            read_block<p, decltype(input)::value>(cb, args, pass, block);
                        });
                    }
                });
            } else {
                repeat(cb, p.blocks, [cb, args, pass](auto block) SLUICE_INLINE {
                    for_indices<0, p.inputs.count>([&](auto input) SLUICE_INLINE {
                        if constexpr (is_swept(p, input, now)) {
                            read_block<p, input>(cb, args, pass, block);
                        }
                    });
                });
            }
        });
    });
}

/// It starts with the scaler and the vectors that stay, so that the reader can start on the rows. In each pass it
/// calls each of `first`, writes the outputs that have no columns, and then the others block by block.
template <const RowParams& p, ReduceOp Scaler, class Cb, class Args, class... First>
SLUICE_INLINE constexpr void write_rows(const Cb& cb, const Args& args, const First&... first) {
    if constexpr (p.scaler != no_buffer) {
        write_scaler<Scaler, REDUCE_ROW>(buffer_at<p.scaler>(cb), p.real());
    }
    for_indices<0, p.inputs.count>([&](auto input) SLUICE_INLINE {
        if constexpr (p.inputs.at[input].is_vector && p.inputs.at[input].sweeps != 0 && p.one_block()) {
            read_block<p, input>(cb, args, 0U, 0U);
        }
    });
    repeat(cb, args.work.passes, [=](auto pass) SLUICE_INLINE {
        (first(), ...);
        for_indices<0, p.outputs.count>([&](auto output) SLUICE_INLINE {
            if constexpr (!has_columns(p.outputs.at[output].extent)) {
                write_block<p, output>(cb, args, pass, 0U);
            }
        });
        repeat(cb, p.blocks, [cb, args, pass](auto block) SLUICE_INLINE {
            for_indices<0, p.outputs.count>([&](auto output) SLUICE_INLINE {
                if constexpr (has_columns(p.outputs.at[output].extent)) {
                    write_block<p, output>(cb, args, pass, block);
                }
            });
        });
    });
}

}  // namespace sluice::patterns
