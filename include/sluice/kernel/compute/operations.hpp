// The names of the operations that helpers take as template arguments.
#pragma once

#include <sluice/kernel/port/target.hpp>

#include <cstdint>

namespace sluice {

/// What a reduce computes: the sum, the mean or the maximum.
enum class ReduceOp : std::uint8_t { SUM, AVG, MAX };
inline constexpr ReduceOp SUM = ReduceOp::SUM;
inline constexpr ReduceOp AVG = ReduceOp::AVG;
inline constexpr ReduceOp MAX = ReduceOp::MAX;

/// What a reduce collapses into one value: each row, each column, or the whole block.
enum class ReduceAxis : std::uint8_t { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };
inline constexpr ReduceAxis REDUCE_ROW = ReduceAxis::REDUCE_ROW;        ///< Each row's result is in column 0.
inline constexpr ReduceAxis REDUCE_COL = ReduceAxis::REDUCE_COL;        ///< Each column's result is in row 0.
inline constexpr ReduceAxis REDUCE_SCALAR = ReduceAxis::REDUCE_SCALAR;  ///< The result is the first element.

/// Which elements of the second operand are repeated, so that it covers the first.
enum class Broadcast : std::uint8_t { NONE, ROW, COL, SCALAR };
inline constexpr Broadcast NONE = Broadcast::NONE;      ///< The second operand has the shape of the first.
inline constexpr Broadcast ROW = Broadcast::ROW;        ///< Row 0 of one tile for each column of tiles.
inline constexpr Broadcast COL = Broadcast::COL;        ///< Column 0 of one tile for each row of tiles.
inline constexpr Broadcast SCALAR = Broadcast::SCALAR;  ///< The first element of one tile.

namespace detail {

/// What the matrix unit does with two tiles.
enum class Arithmetic : std::uint8_t { add, sub, mul };

/// Tiles of DEST, as an operand of a vector function.
struct Slot {
    std::uint32_t index;
    /// With zero, one tile serves all those that the function changes. Each of its rows then holds one value.
    std::uint32_t step = 1;
    bool is_row = false;  ///< Row 0 of each tile stands for all, and is still to be spread.
};

/// The largest divisor of `count` up to `limit`, which is at most 16. It is no loop, so that it always folds: tt-metal
/// 0.59 takes only constant sizes.
template <std::uint32_t Size = 16>
SLUICE_INLINE constexpr std::uint32_t largest_divisor(std::uint32_t count, std::uint32_t limit) {
    if constexpr (Size == 1) {
        return 1;
    } else {
        return Size <= limit && count % Size == 0 ? Size : largest_divisor<Size - 1>(count, limit);
    }
}

}  // namespace detail
}  // namespace sluice
