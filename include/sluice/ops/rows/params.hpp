// How the row ops cut a tensor into passes and blocks.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice::detail::rows {

/// A pass takes `rows` rows of tiles from the input to the output. Data moves in blocks of `cols` tiles, and a row
/// is `blocks` of them. The last may reach past the tensor, and then ends in tiles of mere padding.
struct RowParams {
    TensorMap input;
    TensorMap output;
    TensorMap weight;  ///< Zero wide if there is none.
    TensorMap bias;
    std::uint32_t rows = 1;  ///< More than one only if a row is one block, with no tile of mere padding.
    std::uint32_t cols = 1;
    std::uint32_t blocks = 1;
    std::uint32_t depth = 2;  ///< With 2, the buffers at both ends are double and the three kernels overlap.
    bool streams = false;     ///< L1 holds only a block, so the row is read again for each step that needs all of it.

    constexpr bool row_major() const { return input.layout == Layout::row_major; }
    constexpr bool has_weight() const { return weight.width != 0; }
    constexpr bool has_bias() const { return bias.width != 0; }

    /// The whole row is one block, so weight and bias are read once and stay.
    constexpr bool one_block() const { return !streams && blocks == 1; }

    /// L1 has room for one copy of the row, and each step writes over its own input.
    constexpr bool in_place() const { return !streams && blocks > 1; }

    /// Compute can write over only a buffer that it fills itself.
    constexpr bool reader_fills_tiled() const { return !row_major() && !in_place(); }

    constexpr TileShape block() const { return TileShape::grid(rows, cols); }

    /// The tiles that compute holds at once.
    constexpr TileShape held() const { return TileShape::grid(rows, streams ? cols : blocks * cols); }

    /// The elements of a pass that count in a sum or a maximum, and those of them that are in the last block.
    constexpr TileShape real() const { return TileShape::covering(rows * tile_side, input.width); }
    constexpr TileShape real_in_last_block() const {
        return TileShape::covering(tile_side, input.width - (blocks - 1) * cols * tile_side);
    }

    /// The output has the blocks of the input, unless it has one number for each row.
    constexpr std::uint32_t output_cols() const { return output.width == 1 ? 1 : cols; }
    constexpr std::uint32_t output_blocks() const { return output.width == 1 ? 1 : blocks; }

    /// The narrowest format that holds the input's values and can be packed without loss.
    constexpr DataType plain_dtype() const {
        return input.dtype == DataType::float32 ? DataType::float32 : DataType::bfloat16;
    }
};

}  // namespace sluice::detail::rows
