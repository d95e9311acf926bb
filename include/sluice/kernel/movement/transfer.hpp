// Moves pages and rows between tensors and buffers, in a reader or a writer.
//
// Transfers go over the network on chip (NoC), and are asynchronous. A barrier blocks until they have landed, and a
// flush only until writes have left their source. Each helper here starts all its transfers and then blocks once. Where
// an op's kernel flushes, a plain `kernel_main()` makes a write barrier, since nothing else would before it ends.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/pages.hpp>
#include <sluice/kernel/movement/slips.hpp>
#include <sluice/kernel/movement/tensor_accessor.hpp>
#include <sluice/kernel/repeat.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

namespace sluice {
namespace detail {

// A body may name lines of its own, so the steps after it take the engine afresh.

template <class Cb, class Fill>
SLUICE_INLINE constexpr void produce(Site site, Cb cb, std::uint32_t pages, const Fill& fill) {
    const auto before = cb.movement(site);
    before.reserve(cb, pages);
    before.fill(cb, 0, pages, fill);
    const auto after = cb.movement(site);
    after.read_barrier();
    after.push(cb, pages);
}

template <class Cb, class Drain>
SLUICE_INLINE constexpr void consume(Site site, Cb cb, std::uint32_t pages, const Drain& drain) {
    const auto before = cb.movement(site);
    before.wait(cb, pages);
    before.drain(cb, 0, pages, drain);
    const auto after = cb.movement(site);
    // An op's kernel ends with a write barrier of Sluice's making. A plain one may not.
    if constexpr (Cb::is_declared) {
        after.write_flush();
    } else {
        after.write_barrier();
    }
    after.pop(cb, pages);
}

/// Starts to move the real part of `count` rows at `address`, each `width` tiles wide.
template <port::Direction Way, class Tensor>
SLUICE_INLINE inline void move_sticks(const Tensor& tensor, std::uint32_t address, std::uint32_t width,
                                      std::uint32_t first_row, std::uint32_t count, std::uint32_t first_tile) {
    constexpr std::uint32_t tile_row = tile_side * element_bytes(Tensor::map.dtype);
    const std::uint32_t row_bytes = tensor.width() * element_bytes(Tensor::map.dtype);
    const std::uint32_t offset = first_tile * tile_row;
    if (offset >= row_bytes) {
        return;
    }
    const std::uint32_t step = width * tile_row;
    const std::uint32_t bytes = least(step, row_bytes - offset);
    if constexpr (Tensor::map.home == TensorMap::Home::dram) {
        const auto place = [&](std::uint32_t row) SLUICE_INLINE { return tensor.noc_address(first_row + row, offset); };
        port::move_dram_pages<Way>(place, tensor.page_stride(), count, bytes, address, step);
    } else {
        for (std::uint32_t row = 0; row < count; ++row) {
            if constexpr (Way == port::Direction::read) {
                tensor.read_row(first_row + row, address + row * step, bytes, offset);
            } else {
                tensor.write_row(first_row + row, address + row * step, bytes, offset);
            }
        }
    }
}

/// From one page of a buffer to the next. For tiles it is a constant in a plain kernel too.
template <class Tensor, class Cb>
SLUICE_INLINE constexpr std::uint32_t page_step(Cb cb) {
    return Tensor::map.layout == Layout::tile && !Cb::is_declared ? Tensor::map.page_bytes : cb.page_bytes();
}

}  // namespace detail

/// Reads rows (sticks) of a row-major `tensor` as `shape.rows` blocks for `tilize`, each 32 rows high and `shape.cols`
/// tiles wide. It starts at row `first_row` and at the column where tile `first_tile` begins. It reads at most `rows`
/// rows, and no column past the tensor's. The rest of the blocks is padding.
/// Buffers: reserves and pushes `shape.tiles()` pages of `buffer`, a `Buffer::row_major` of the tensor's dtype.
/// Cost: one NoC read a row, or one for each shard that a row crosses, and one barrier for all the blocks.
/// Example: read_sticks(cb.rows, TileShape::grid(2, 4), sticks, args.first, args.rows);
template <class Cb, class Tensor, class Row, class Rows, class Tile = std::uint32_t, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void read_sticks(const Cb& buffer, TileShape shape, const Tensor& tensor, const Row& first_row,
                                         const Rows& rows, const Tile& first_tile = 0, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (!detail::moves_any(cb, shape.tiles())) {
        return;
    }
    cb.movement(site).moves_blocks(cb, Tensor::map, shape.cols);
    detail::produce(site, cb, shape.tiles(), [&](auto address) SLUICE_INLINE {
        detail::port::allow_padding(cb.id());
        detail::move_sticks<detail::port::Direction::read>(tensor, address, shape.cols, first_row,
                                                           smaller(rows, shape.rows * tile_side), first_tile);
    });
}

/// `read_sticks` for one block, `width` tiles wide.
/// Example: read_sticks(cb.rows, 4, sticks, args.first);
template <class Cb, class Tensor, class Row, class Rows = std::uint32_t, class Tile = std::uint32_t,
          detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void read_sticks(const Cb& buffer, std::uint32_t width, const Tensor& tensor,
                                         const Row& first_row, const Rows& rows = tile_side, const Tile& first_tile = 0,
                                         detail::Site site = {}) {
    read_sticks(buffer, TileShape::row(width), tensor, first_row, rows, first_tile, site);
}

/// Writes one block that `untilize` made to a row-major `tensor`, without its padding. The arguments are those of
/// `read_sticks` for one block.
/// Buffers: waits for and pops `width` pages of `buffer`, a `Buffer::row_major` of the tensor's dtype.
/// Cost: one NoC write a row, or one for each shard that a row crosses, and one flush.
/// Example: write_sticks(cb.rows, 4, sticks, args.first, args.rows);
template <class Cb, class Tensor, class Row, class Rows = std::uint32_t, class Tile = std::uint32_t,
          detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void write_sticks(const Cb& buffer, std::uint32_t width, const Tensor& tensor,
                                          const Row& first_row, const Rows& rows = tile_side,
                                          const Tile& first_tile = 0, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (!detail::moves_any(cb, width)) {
        return;
    }
    cb.movement(site).moves_blocks(cb, Tensor::map, width);
    detail::consume(site, cb, width, [&](auto address) SLUICE_INLINE {
        detail::move_sticks<detail::port::Direction::write>(tensor, address, width, first_row, smaller(rows, tile_side),
                                                            first_tile);
    });
}

/// Reads `count` whole pages of `tensor`, from page `first` on. `count` is a constant.
/// Buffers: reserves and pushes `count` pages of `buffer`: a `Buffer::tiles` of the tensor's dtype if that is tiled,
///   and a `Buffer::sticks` if it is row-major.
/// Cost: one NoC read a page, and one barrier.
/// Example: read_pages(cb.in, 4, input, args.first);
template <class Cb, class Tensor, class Page, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void read_pages(const Cb& buffer, std::uint32_t count, const Tensor& tensor, const Page& first,
                                        detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (!detail::moves_any(cb, count)) {
        return;
    }
    cb.movement(site).moves_pages(cb, Tensor::map);
    detail::produce(site, cb, count, [&](auto address) SLUICE_INLINE {
        const std::uint32_t step = detail::page_step<Tensor>(cb);
        for (std::uint32_t i = 0; i < count; ++i) {
            tensor.read(first + i, address + i * step);
        }
    });
}

/// Writes `count` whole pages to `tensor`, from page `first` on. `count` is a constant.
/// Buffers: waits for and pops `count` pages of `buffer`, which is declared as for `read_pages`.
/// Cost: one NoC write a page, and one flush.
/// Example: write_pages(cb.out, 4, output, args.first);
template <class Cb, class Tensor, class Page, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void write_pages(const Cb& buffer, std::uint32_t count, const Tensor& tensor, const Page& first,
                                         detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (!detail::moves_any(cb, count)) {
        return;
    }
    cb.movement(site).moves_pages(cb, Tensor::map);
    detail::consume(site, cb, count, [&](auto address) SLUICE_INLINE {
        const std::uint32_t step = detail::page_step<Tensor>(cb);
        for (std::uint32_t i = 0; i < count; ++i) {
            tensor.write(first + i, address + i * step);
        }
    });
}

/// Fills pages with code of your own: `fill(address)` gets the L1 address of the first. `fill` is ordinary code, which
/// the checker does not run. It may branch and loop on run-time values, but it cannot capture `cb` or a buffer.
/// Buffers: reserves `pages` pages of `buffer` before `fill`, and pushes them once its reads have landed.
/// Cost: what `fill` issues, and one read barrier.
/// Example: produce(cb.in, 1, [=](auto address) { input.read(args.first, address); });
template <class Cb, class Fill>
SLUICE_INLINE constexpr void produce(const Cb& buffer, std::uint32_t pages, const Fill& fill, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    core.template needs_no_handle<Fill>();
    if constexpr (detail::lacks_parameter<Fill, std::uint32_t>) {
        core.template forbid<detail::Problem::no_parameter>(cb);
    } else if (detail::moves_any(cb, pages)) {
        detail::produce(site, cb, pages, fill);
    }
}

/// Drains pages with code of your own: `drain(address)` gets the L1 address of the first. It is ordinary code, as in
/// `produce`.
/// Buffers: waits for `pages` pages of `buffer` before `drain`, and pops them once its writes have left.
/// Cost: what `drain` issues, and one flush.
/// Example: consume(cb.out, 1, [=](auto address) { output.write(args.first, address); });
template <class Cb, class Drain>
SLUICE_INLINE constexpr void consume(const Cb& buffer, std::uint32_t pages, const Drain& drain,
                                     detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    core.template needs_no_handle<Drain>();
    if constexpr (detail::lacks_parameter<Drain, std::uint32_t>) {
        core.template forbid<detail::Problem::no_parameter>(cb);
    } else if (detail::moves_any(cb, pages)) {
        detail::consume(site, cb, pages, drain);
    }
}

/// Calls `move()`, which is ordinary code as in `produce`, and blocks until all its reads and writes have landed.
/// Buffers: none. `cb` is the kernel's whole set of handles.
/// Cost: what `move` issues, one read barrier and one write barrier.
/// Example: transfer(cb, [=] { input.read(args.first, word); });
template <class Handles, class Move>
SLUICE_INLINE constexpr void transfer(const Handles& cb, const Move& move, detail::Site site = {}) {
    const auto core = cb.sluice_mode.movement(site);
    core.template needs_no_handle<Move>();
    core.run(move);
    core.read_barrier();
    core.write_barrier();
}

/// The L1 address of a `Buffer::scratch`, for the body of `produce`, `consume` or `transfer` to capture.
/// Buffers: neither waits, pops nor pushes. Only one kernel may use `buffer`.
/// Cost: one load of the buffer's pointer.
/// Example: const auto word = scratch_address(cb.scratch);
template <class Cb>
SLUICE_INLINE constexpr auto scratch_address(const Cb& buffer, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    return cb.movement(site).scratch(cb);
}

SLUICE_DETAIL_TENSOR_SLIPS(read_sticks);
SLUICE_DETAIL_TENSOR_SLIPS(write_sticks);
SLUICE_DETAIL_TENSOR_SLIPS(read_pages);
SLUICE_DETAIL_TENSOR_SLIPS(write_pages);
SLUICE_DETAIL_COUNT_SLIP(read_sticks);
SLUICE_DETAIL_COUNT_SLIP(write_sticks);
SLUICE_DETAIL_COUNT_SLIP(read_pages);
SLUICE_DETAIL_COUNT_SLIP(write_pages);

}  // namespace sluice
