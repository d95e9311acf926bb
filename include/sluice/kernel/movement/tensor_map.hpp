// Where a tensor's pages are, in a form that a kernel takes as a compile-time parameter.
#pragma once

#include <sluice/kernel/format.hpp>

#include <cstdint>

namespace sluice {

/// The compile-time description of a tensor: its format, and where its pages lie. `Plan::map` fills it in, and a
/// `TensorAccessor` reads it. The tensor is a grid of pages, numbered along its rows. An interleaved tensor's number of
/// rows is left out, so that one compiled kernel serves every height.
struct TensorMap {
    static constexpr std::uint32_t max_shards = 140;
    static constexpr std::uint32_t max_side = 16;  ///< The most cores along either side of the chip's grid.
    /// Where the pages lie. With `dram` and `l1` they are interleaved: dealt in turn to the banks of that memory. With
    /// `shards`, each of some cores holds a rectangle of them in its L1, and with `dram_shards` a bank of DRAM does.
    enum class Home : std::uint8_t { dram, l1, shards, dram_shards };

    Home home = Home::dram;
    DataType dtype = DataType::bfloat16;
    Layout layout = Layout::row_major;
    std::uint8_t alignment = 0;       ///< The two addresses of a read from this tensor must agree modulo this.
    std::uint32_t width = 0;          ///< The last dimension, in elements.
    std::uint32_t page_bytes = 0;     ///< A tile, a row, or the part of a row that one shard holds.
    std::uint32_t page_stride = 0;    ///< The bytes from one page of a bank to the next.
    std::uint32_t columns = 0;        ///< Pages in a row of the grid.
    std::uint32_t rows = 0;           ///< Rows of the grid. This and the rest are set only for shards.
    std::uint32_t shard_rows = 0;     ///< A shard's height, in pages.
    std::uint32_t shard_columns = 0;  ///< A shard's width, in pages.
    std::uint32_t shards = 0;         ///< How many shards there are.
    std::uint8_t shard_cores[max_shards] = {};  ///< Each shard's x plus `max_side` times its y, or its bank of DRAM.
    std::uint8_t noc_x[max_side] = {};          ///< As in `Chip`.
    std::uint8_t noc_y[max_side] = {};

    /// A sample map to give to `proves`: a tensor that is interleaved in DRAM, aligned as both chips need.
    static constexpr TensorMap in_dram(Layout layout, std::uint32_t width, DataType dtype = DataType::bfloat16) {
        TensorMap map;
        map.dtype = dtype;
        map.layout = layout;
        map.alignment = 64;
        map.width = width;
        map.page_bytes = layout == Layout::tile ? tile_bytes(dtype) : map.row_bytes();
        map.page_stride = detail::round_up(map.page_bytes, map.alignment);
        map.columns = layout == Layout::tile ? tiles_in(width) : 1;
        return map;
    }

    /// The map of this interleaved tensor for a kernel that serves every width up to `most`, a multiple of 32. Its
    /// `width` is `most`, and the `TensorAccessor` gets the real width at run time.
    constexpr TensorMap up_to(std::uint32_t most) const {
        TensorMap map = *this;
        map.width = most;
        map.page_bytes = layout == Layout::tile ? page_bytes : map.row_bytes();
        map.page_stride = detail::round_up(map.page_bytes, alignment);
        map.columns = 0;
        return map;
    }
    /// Whether this map came from `up_to`.
    constexpr bool has_any_width() const { return columns == 0 && width != 0; }

    constexpr bool is_interleaved() const { return home == Home::dram || home == Home::l1; }

    /// The real bytes of a row of a row-major tensor.
    constexpr std::uint32_t row_bytes() const { return width * element_bytes(dtype); }

    /// Whether each page of a row starts on the alignment, so that `read_row` and `write_row` can join the pages.
    constexpr bool has_aligned_cuts() const {
        return columns == 1 || page_bytes % integers::most<std::uint32_t>(alignment, 16) == 0;
    }
};

}  // namespace sluice
