// A tiled tensor as a stack of matrices, which may be broadcast over the batch of a product.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice::ops::products {

SLUICE_USING_NAMES;

/// Axes of the batch that follow each other, and along which a tensor is not broadcast. After `every` matrices of the
/// result it moves on by `matrices` of its own, and after `count` such steps, unless that is zero, it starts again.
struct Run {
    std::uint32_t every = 1, count = 0, matrices = 0;

    constexpr std::uint32_t matrix_for(std::uint32_t batch) const {
        return (count == 0 ? batch / every : batch / every % count) * matrices;
    }
};

/// The part that is compiled. It does not depend on the outermost axis.
struct StackMap : TensorMap {
    Run runs[3];
};

/// The part that arrives at run time. A matrix takes `pages` tiles. The last two count only if the map has no fixed
/// width.
struct Stack {
    SLUICE_ARGUMENTS(address, pages, height, width, columns);
};

inline constexpr TileOrder by_columns = TileOrder::by_columns;

/// A body for `produce` or `multicast`. It reads a block of the matrix that goes into number `batch` of the result.
template <const auto& p, auto Map, TileOrder Order = TileOrder::by_rows, class Arguments, class Batch, class Row,
          class Col>
SLUICE_INLINE constexpr auto block_reader(TileShape block, const Arguments& stack, const Batch& batch, const Row& row,
                                          const Col& col) {
    return [=](auto to) SLUICE_INLINE {
        constexpr const StackMap& map = p.*Map;
        constexpr Run inner = map.runs[0], middle = map.runs[1], outer = map.runs[2];
        const std::uint32_t index = inner.matrix_for(batch) + middle.matrix_for(batch) + outer.matrix_for(batch);
        constexpr bool is_fixed = map.width != 0 && !map.has_any_width();
        l1::read_block(to, block, TensorAccessor<p, Map>(stack.address, stack.width),
                       {index * stack.pages, is_fixed ? map.columns : stack.columns, stack.height,
                        is_fixed ? map.width : stack.width},
                       row, col, Order);
    };
}

/// Pushes such a block.
template <const auto& p, auto Map, TileOrder Order = TileOrder::by_rows, class Cb, class... Place>
SLUICE_INLINE constexpr void read_matrix(Cb cb, TileShape block, const Place&... place) {
    produce(cb, block.tiles(), block_reader<p, Map, Order>(block, place...));
}

}  // namespace sluice::ops::products
