// How a pattern cuts its tensors into passes and blocks. The plan chooses this, and all three kernels follow it.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice {

namespace patterns {

/// A short list that can be part of `Params`.
template <class T, std::uint32_t Capacity>
struct Few {
    static constexpr std::uint32_t capacity = Capacity;

    T at[Capacity] = {};
    std::uint32_t count = 0;

    constexpr const T* begin() const { return at; }
    constexpr const T* end() const { return at + count; }
};

/// The directions in which a value varies. Along the others it is broadcast.
enum class Extent : std::uint8_t { scalar = 0, per_row = 1, per_column = 2, full = 3 };

constexpr Extent operator|(Extent a, Extent b) {
    return static_cast<Extent>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr bool has_rows(Extent extent) { return (extent | Extent::per_row) == extent; }
constexpr bool has_columns(Extent extent) { return (extent | Extent::per_column) == extent; }

inline constexpr std::uint8_t no_buffer = 0xff;
inline constexpr std::uint32_t max_inputs = 6;
inline constexpr std::uint32_t max_outputs = 3;
inline constexpr std::uint32_t max_batch_axes = 6;

/// A tensor that the reader reads or the writer writes.
struct End {
    TensorMap map;
    Extent extent = Extent::full;
    std::uint8_t buffer = 0;  ///< The one that the reader fills, or the writer drains.
    bool is_vector = false;   ///< It is a single row, which arrives as tiles in either layout.
    std::uint8_t sweeps = 0;  ///< For an input that has columns, a bit for each sweep that reads it.
    /// For each batch axis, how many of this tensor's matrices one step along it skips. That is zero for a broadcast.
    std::uint32_t strides[max_batch_axes] = {};

    constexpr bool moves_sticks() const { return map.layout == Layout::row_major && !is_vector; }
};

}  // namespace patterns

/// A core works in passes. A pass takes `rows` rows of tiles from the inputs to the outputs, in blocks that are `cols`
/// tiles wide. The last block may reach past the tensor, and then ends in tiles of mere padding.
///
/// A sweep reads each block of a pass once. If L1 can hold the pass, one sweep is enough.
struct RowParams {
    patterns::Few<patterns::End, patterns::max_inputs> inputs;
    patterns::Few<patterns::End, patterns::max_outputs> outputs;
    std::uint32_t width = 0;  ///< Of a row, in elements.
    std::uint32_t rows = 1;   ///< More than one only if a row is one block, with no tile of mere padding.
    std::uint32_t cols = 1;
    std::uint32_t blocks = 1;  ///< In a pass.
    /// This many passes make up a row. With no reduction each is one block. With one, each is another core's.
    std::uint32_t across = 1;
    std::uint32_t depth = 2;  ///< With 2, the buffers at both ends are double and the three kernels overlap.
    /// The same for the buffers of vectors. With one for each block, the reader gets past them to the next rows.
    std::uint32_t vector_depth = 2;
    /// Zero if the rows of all tensors count alike. Otherwise the height of a matrix, and passes go matrix by matrix.
    std::uint32_t height = 0;
    patterns::Few<std::uint32_t, patterns::max_batch_axes> batch_axes;  ///< Innermost first. The last has no size.
    std::uint8_t sweeps = 1;
    bool streams = false;  ///< L1 holds only a block, so the row is read again for each step that needs all of it.
    bool reduces = false;
    std::uint8_t scaler = patterns::no_buffer;  ///< Its buffer, if the op has one.

    /// The row's real width arrives at run time, and `width` is the most that it may be.
    constexpr bool has_any_width() const {
        bool found = false;
        for (const patterns::End& end : inputs) {
            found = found || end.map.has_any_width();
        }
        return found;
    }

    /// A team of cores shares each row, and so each reduction. A core always has the same part of the row.
    constexpr bool spreads() const { return reduces && across > 1; }

    /// All that a core has of a row is one block, so vectors are read once and stay.
    constexpr bool one_block() const { return !streams && blocks == 1 && (across == 1 || reduces); }

    /// Compute gathers several blocks into one buffer. L1 has room for little more, so steps should write over that.
    constexpr bool gathers() const { return !streams && blocks > 1; }

    constexpr TileShape block() const { return TileShape::grid(rows, cols); }

    /// The tiles that compute holds at once.
    constexpr TileShape held() const { return TileShape::grid(rows, gathers() ? blocks * cols : cols); }

    /// The elements of a pass that count in a sum or a maximum, and those of them in the last block or part.
    constexpr TileShape real() const { return TileShape::covering(rows * tile_side, width); }
    constexpr TileShape real_in_last_block() const {
        return TileShape::covering(tile_side, width - (blocks - 1) * cols * tile_side);
    }
    constexpr TileShape real_in_last_part() const {
        return TileShape::covering(tile_side, width - (across - 1) * held().width());
    }

    /// The tiles of one block of a value.
    constexpr TileShape block_of(patterns::Extent extent) const {
        return TileShape::grid(patterns::has_rows(extent) ? rows : 1, patterns::has_columns(extent) ? cols : 1);
    }

    /// The buffer in which input `index` arrives.
    constexpr Buffer arriving(std::uint32_t index) const {
        const patterns::End& end = inputs.at[index];
        if (end.is_vector && one_block()) {
            return Buffer::tiles(cols, end.map.dtype).constant();
        }
        return (end.moves_sticks() ? Buffer::row_major : Buffer::tiles)(
            (end.is_vector ? vector_depth : depth) * block_of(end.extent).tiles(), end.map.dtype);
    }

    /// The buffer that `take_tiles` needs for input `index`, which is unused if the tiles can stay where they arrive.
    constexpr Buffer tiled(std::uint32_t index) const {
        const patterns::End& end = inputs.at[index];
        if (end.extent == patterns::Extent::full && gathers()) {
            return Buffer::tiles(held().tiles(), end.map.dtype);
        }
        return end.moves_sticks() ? Buffer::tiles(block_of(end.extent).tiles(), end.map.dtype) : Buffer{};
    }

    /// The buffer from which output `index` leaves.
    constexpr Buffer leaving(std::uint32_t index) const {
        const patterns::End& end = outputs.at[index];
        return (end.moves_sticks() ? Buffer::row_major : Buffer::tiles)(depth * block_of(end.extent).tiles(),
                                                                        end.map.dtype);
    }
};

}  // namespace sluice
