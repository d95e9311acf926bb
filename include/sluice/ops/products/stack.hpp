// A stack of matrices as a kernel's argument, so that a new batch or height compiles nothing.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace sluice::ops::products {

SLUICE_USING_NAMES;

/// Axes of the batch that follow each other, and along which a tensor is not broadcast. Every `every` matrices of the
/// result, it moves on by `pages`, and after `count` such steps it starts again.
struct Run {
    SLUICE_ARGUMENTS(every, count, pages);
};

struct Stack {
    static constexpr std::uint32_t max_runs = 3;

    SLUICE_ARGUMENTS(address, columns, height, width, (Run[max_runs])runs);
};

inline constexpr TileOrder by_columns = TileOrder::by_columns;

/// A body for `produce` or `multicast`. It reads a block of the matrix that goes into number `batch` of the result.
template <const auto& p, auto Map, TileOrder Order = TileOrder::by_rows, class Arguments, class Batch, class Row,
          class Col>
SLUICE_INLINE constexpr auto block_reader(TileShape block, const Arguments& stack, const Batch& batch, const Row& row,
                                          const Col& col) {
    return [=](auto to) SLUICE_INLINE {
        std::uint32_t first = 0;
        for (const auto& run : stack.runs) {
            first += run.count > 1 ? batch / run.every % run.count * run.pages : 0;
        }
        const TensorAccessor<p, Map> tensor(stack.address);
        l1::read_block(to, block, tensor, {first, stack.columns, stack.height, stack.width}, row, col, Order);
    };
}

/// Pushes such a block.
template <const auto& p, auto Map, TileOrder Order = TileOrder::by_rows, class Cb, class... Place>
SLUICE_INLINE constexpr void read_matrix(Cb cb, TileShape block, const Place&... place) {
    produce(cb, block.tiles(), block_reader<p, Map, Order>(block, place...));
}

}  // namespace sluice::ops::products
