// The description of a circular buffer. The host allocates from it, and the checker proves against it.
#pragma once

#include <sluice/kernel/format.hpp>

#include <cstdint>

namespace sluice {

/// A circular buffer's size, format and page layout. A default-constructed `Buffer` is unused: nothing is allocated for
/// it, and using it is a compile error.
struct Buffer {
    enum class Kind : std::uint8_t { tiles, row_major, sticks, scratch, counts };

    std::uint32_t pages = 0;
    std::uint32_t page_bytes = 0;
    DataType dtype = DataType::bfloat16;
    Kind kind = Kind::tiles;
    bool is_constant = false;
    bool is_exact = false;
    std::uint32_t is_recycled = 0;  ///< A whole word, so that a `Buffer` in an op's parameters has no padding.

    /// tt-metal counts a buffer's pages in 16 bits.
    static constexpr std::uint32_t max_pages = 65535;

    /// Each page is a tile.
    static constexpr Buffer tiles(std::uint32_t pages, DataType dtype = DataType::bfloat16) {
        return {pages, tile_bytes(dtype), dtype, Kind::tiles};
    }

    /// What `tilize` takes and `untilize` gives: blocks of 32 rows, counted in pages of a tile's size.
    static constexpr Buffer row_major(std::uint32_t pages, DataType dtype = DataType::bfloat16) {
        return {pages, tile_bytes(dtype), dtype, Kind::row_major};
    }

    /// Each page is one row of a tensor, for data movement alone. Give the tensor's `page_stride` as `bytes`.
    static constexpr Buffer sticks(std::uint32_t pages, std::uint32_t bytes) {
        return {pages, detail::round_up(bytes, 16U), DataType::bfloat16, Kind::sticks};
    }

    /// Memory that one kernel keeps to itself, and never pushes or pops.
    static constexpr Buffer scratch(std::uint32_t bytes) {
        return {1, detail::round_up(bytes, 16U), DataType::bfloat16, Kind::scratch};
    }

    /// Room for `pages` counts on their way from `give_count` to `take_count`.
    static constexpr Buffer counts(std::uint32_t pages = 2) { return {pages, 16, DataType::bfloat16, Kind::counts}; }

    /// Room for what `write_scaler` writes.
    static constexpr Buffer scaler(DataType dtype = DataType::bfloat16) { return tiles(2, dtype).constant(); }

    /// Pages may stay in it when the kernels end.
    constexpr Buffer constant() const {
        Buffer buffer = *this;
        buffer.is_constant = true;
        return buffer;
    }

    /// A page that comes round again still holds what was last written to it, and the producer counts on that: it may
    /// push the page without writing it. For other buffers the emulator reports such a page.
    constexpr Buffer recycled() const {
        Buffer buffer = *this;
        buffer.is_recycled = 1;
        return buffer;
    }

    /// Its float32 tiles reach DEST with every bit, past the source registers. The matrix unit then cannot read them:
    /// only `tilize`, `copy`, `untilize`, `accumulate`, `Dest::load` and the helpers in `exact` can. It needs
    /// `fp32_dest`, and other formats ignore it.
    constexpr Buffer exact() const {
        Buffer buffer = *this;
        buffer.is_exact = dtype == DataType::float32;
        return buffer;
    }

    constexpr bool feeds_compute() const { return pages != 0 && (kind == Kind::tiles || kind == Kind::row_major); }
};

}  // namespace sluice
