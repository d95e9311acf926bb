// The description of a circular buffer. The host allocates from it, and the checker proves against it.
#pragma once

#include <sluice/kernel/format.hpp>

#include <cstdint>

namespace sluice {

/// A circular buffer's size, format and page layout. A default-constructed `Buffer` is unused: nothing is allocated for
/// it, and using it is a compile error.
struct Buffer {
    /// What a page holds. The function of the same name, below, explains each kind.
    enum class Kind : std::uint8_t { tiles, row_major, sticks, scratch, counts };

    std::uint32_t pages = 0;  ///< The capacity.
    std::uint32_t page_bytes = 0;
    DataType dtype = DataType::bfloat16;
    Kind kind = Kind::tiles;
    bool is_constant = false;  ///< See `constant()`.
    bool is_exact = false;     ///< See `exact()`.
    /// See `recycled()`. It is a whole word, so that a `Buffer` in an op's parameters has no padding.
    std::uint32_t is_recycled = 0;

    /// tt-metal counts a buffer's pages in 16 bits.
    static constexpr std::uint32_t max_pages = 65535;

    /// A buffer whose pages are tiles of 32x32 elements. The compute helpers read and write this kind.
    static constexpr Buffer tiles(std::uint32_t pages, DataType dtype = DataType::bfloat16) {
        return {pages, tile_bytes(dtype), dtype, Kind::tiles};
    }

    /// A buffer for the input of `tilize` or the output of `untilize`. It holds blocks of 32 rows, counted in pages of
    /// a tile's size: a block that is 4 tiles wide takes 4 pages.
    static constexpr Buffer row_major(std::uint32_t pages, DataType dtype = DataType::bfloat16) {
        return {pages, tile_bytes(dtype), dtype, Kind::row_major};
    }

    /// A buffer whose pages are sticks, which are rows of a row-major tensor. Only readers and writers can use it. Give
    /// the tensor's `page_stride` as `bytes`.
    static constexpr Buffer sticks(std::uint32_t pages, std::uint32_t bytes) {
        return {pages, detail::round_up(bytes, 16U), DataType::bfloat16, Kind::sticks};
    }

    /// L1 memory that one kernel keeps to itself, and never pushes or pops. `scratch_address` tells where it is.
    static constexpr Buffer scratch(std::uint32_t bytes) {
        return {1, detail::round_up(bytes, 16U), DataType::bfloat16, Kind::scratch};
    }

    /// Room for `pages` counts on their way from `give_count` to `take_count`.
    static constexpr Buffer counts(std::uint32_t pages = 2) { return {pages, 16, DataType::bfloat16, Kind::counts}; }

    /// A constant buffer with room for the one or two tiles that `write_scaler` makes for `reduce`.
    static constexpr Buffer scaler(DataType dtype = DataType::bfloat16) { return tiles(2, dtype).constant(); }

    /// A copy in which pages may remain when the kernels end. In any other buffer, the checker refuses that.
    constexpr Buffer constant() const {
        Buffer buffer = *this;
        buffer.is_constant = true;
        return buffer;
    }

    /// A copy whose producer may push a page without writing it, and rely on what it wrote there on an earlier turn of
    /// the ring. In any other buffer, the emulator reports such a page as unwritten.
    constexpr Buffer recycled() const {
        Buffer buffer = *this;
        buffer.is_recycled = 1;
        return buffer;
    }

    /// A copy whose float32 tiles reach DEST with every bit, since they bypass the 19-bit source registers. The matrix
    /// unit then cannot read them: only `tilize`, `copy`, `untilize`, `accumulate`, `Dest::load` and the helpers in
    /// `exact` can. It needs `fp32_dest`, and has no effect on other formats.
    constexpr Buffer exact() const {
        Buffer buffer = *this;
        buffer.is_exact = dtype == DataType::float32;
        return buffer;
    }

    /// Whether the buffer is allocated, and of a kind that the compute helpers can use.
    constexpr bool feeds_compute() const { return pages != 0 && (kind == Kind::tiles || kind == Kind::row_major); }
};

}  // namespace sluice
