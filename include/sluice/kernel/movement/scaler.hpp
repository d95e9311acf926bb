// The scaler: the tile that a reduce multiplies by.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

namespace sluice {
namespace detail {

/// What a reduce needs of its scaler. The writer and the reduce both work it out from the shape.
struct ScalerNeed {
    std::uint32_t divisor;  ///< The scaler holds one over this: a power of two, and so exact.
    std::uint32_t real;     ///< Below 32, a second tile masks all but this many of the last tile's rows or columns.
    ReduceAxis axis;        ///< Matters only for that second tile.

    SLUICE_INLINE constexpr std::uint32_t tiles() const { return real < tile_side ? 2 : 1; }
};

template <ReduceAxis Axis>
SLUICE_INLINE constexpr std::uint32_t reduced_elements(TileShape shape) {
    return (Axis == REDUCE_ROW ? 1 : shape.height()) *
           (Axis == REDUCE_COL ? 1 : shape.width() + shape.folded_cols * tile_side);
}

/// The last tiles have from 1 to 32 real rows and columns, as far as a reduce looks at them.
template <ReduceAxis Axis, class Core>
SLUICE_INLINE constexpr void check_edges(Core core, TileShape shape) {
    core.refuse_if(Axis != REDUCE_COL && shape.last_width - 1 >= tile_side, Problem::wrong_edge, shape.last_width);
    core.refuse_if(Axis != REDUCE_ROW && shape.last_height - 1 >= tile_side, Problem::wrong_edge, shape.last_height);
}

template <ReduceOp Op, ReduceAxis Axis>
SLUICE_INLINE constexpr ScalerNeed scaler_need(TileShape shape) {
    // A scalar reduce applies its scaler twice, and a maximum does not multiply at all.
    if (Op == MAX || Axis == REDUCE_SCALAR) {
        return {1, tile_side, Axis};
    }
    const std::uint32_t count = reduced_elements<Axis>(shape);
    return {Op == AVG && count != 0 && (count & (count - 1)) == 0 ? count : 1,
            Axis == REDUCE_ROW ? shape.last_width : shape.last_height, Axis};
}

/// Stores `bits` in row 0 of each face, for the first `real` of the 32 columns or rows that the faces stand for.
SLUICE_INLINE inline void store_scaler(std::uint32_t tile, std::uint32_t element_size, std::uint32_t bits,
                                       std::uint32_t real, ReduceAxis axis) {
    for (std::uint32_t face = 0; face < 4; ++face) {
        const std::uint32_t before = (axis == REDUCE_ROW ? face % 2 : face / 2) * 16;
        const std::uint32_t bytes = (real > before ? least(real - before, 16U) : 0) * element_size;
        volatile std::uint32_t* words = l1_pointer<std::uint32_t>(tile + face * 256 * element_size);
        for (std::uint32_t word = 0; word < bytes / 4; ++word) {
            words[word] = element_size == 4 ? bits : bits | bits >> 16U;
        }
        if (bytes % 4 != 0) {
            words[bytes / 4] = bits >> 16U;
        }
    }
}

/// A constant in a plain kernel too, so that the stores unroll.
template <class Cb>
SLUICE_INLINE constexpr std::uint32_t scaler_bytes(Cb cb) {
    if constexpr (Cb::is_declared) {
        return cb.page_bytes();
    } else {
        return port::tile_bytes_in(cb.id());
    }
}

}  // namespace detail

/// Makes the scaler for `reduce<Op, Axis>` over `shape`. The matrix unit reduces by multiplying with this constant
/// tile. Call it once, in a reader or a writer, with the same `Op`, `Axis` and `shape` as the reduce.
/// Buffers: reserves and pushes one tile of `buffer`, a `Buffer::scaler()`, or two if a SUM or an AVG of rows or
///   columns has padding to mask. No reduce pops them.
/// Cost: NoC reads that zero the tiles, one barrier, and stores to 64 elements a tile at most.
/// Example: write_scaler<AVG, REDUCE_ROW>(cb.scaler, TileShape::covering(32, 100));
template <ReduceOp Op, ReduceAxis Axis, class Cb>
SLUICE_INLINE constexpr void write_scaler(const Cb& buffer, TileShape shape, detail::Site site = {}) {
    // GCC keeps a const struct in memory, and there the fence in `reserve` would hide its value.
    auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    auto need = detail::scaler_need<Op, Axis>(shape);
    detail::check_edges<Axis>(core, shape);
    core.moves_scaler(cb, need);
    core.reserve(cb, need.tiles());
    core.fill(cb, 0, need.tiles(), [=](std::uint32_t address) SLUICE_INLINE {
        detail::port::read_zeros(address, need.tiles() * detail::scaler_bytes(cb));
    });
    core.read_barrier();
    core.store(cb, need.tiles(), [=](std::uint32_t address) SLUICE_INLINE {
        const std::uint32_t bytes = detail::scaler_bytes(cb);
        const std::uint32_t element_size = bytes / (tile_side * tile_side);
        const auto bits = static_cast<std::uint32_t>(127 - __builtin_ctz(need.divisor)) << 23U;
        detail::store_scaler(address, element_size, bits, tile_side, Axis);
        if (need.tiles() == 2) {
            detail::store_scaler(address + bytes, element_size, bits, need.real, Axis);
        }
    });
    core.push(cb, need.tiles());
}

}  // namespace sluice
