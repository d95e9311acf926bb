// The description of a tensor, and the pages and shards that follow from it.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/host/error.hpp>
#include <sluice/host/memory_config.hpp>
#include <sluice/kernel/format.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace sluice {

using Shape = std::vector<std::uint32_t>;

/// A shape as messages show it, such as `[2, 64]`.
inline std::string shape_text(const Shape& shape) {
    std::string text = "[";
    for (const std::uint32_t size : shape) {
        text += (text.size() > 1 ? ", " : "") + std::to_string(size);
    }
    return text + "]";
}

/// The shape that PyTorch broadcasts the two to, if it does.
inline std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
    Shape common = a.size() > b.size() ? a : b;
    const Shape& other = a.size() > b.size() ? b : a;
    auto size = common.end() - std::ssize(other);
    for (const std::uint32_t each : other) {
        if (*size != each && std::min(*size, each) != 1) {
            return std::nullopt;
        }
        *size = std::max(*size, each);
        ++size;
    }
    return common;
}

/// A tensor as tt-metal cuts it: a grid of pages, numbered along its rows. A page is a tile, or a row of the tensor,
/// or the part of a row that one shard holds.
struct Paging {
    std::uint32_t page_height = 1;  ///< In elements.
    std::uint32_t page_width = 0;
    std::uint32_t page_bytes = 0;
    std::uint32_t rows = 0;  ///< In pages.
    std::uint32_t columns = 0;
    std::uint32_t shard_rows = 0;  ///< In pages; zero when interleaved.
    std::uint32_t shard_columns = 0;
    std::vector<CoreCoord> shard_cores;  ///< The core of each shard, with shards numbered along their rows.

    std::uint32_t pages() const { return rows * columns; }
    std::uint64_t bytes() const { return std::uint64_t{pages()} * page_bytes; }
    std::uint32_t shards_across() const { return integers::ceil_div(columns, shard_columns); }
    std::uint32_t shards_down() const { return integers::ceil_div(rows, shard_rows); }
};

struct TensorSpec {
    Shape shape;
    DataType dtype = DataType::bfloat16;
    Layout layout = Layout::row_major;
    MemoryConfig memory{};

    /// The last dimension, the one before it, and the product of the others. A missing dimension counts as 1.
    std::uint32_t width() const { return shape.empty() ? 1 : shape.back(); }
    std::uint32_t height() const { return shape.size() < 2 ? 1 : shape[shape.size() - 2]; }
    std::uint64_t batches() const {
        std::uint64_t count = 1;
        for (std::size_t i = 0; i + 2 < shape.size(); ++i) {
            count *= shape[i];
        }
        return count;
    }
    std::uint64_t rows() const { return batches() * height(); }
    std::uint64_t elements() const { return rows() * width(); }
    /// How many tiles cover the tensor. Each matrix is padded by itself.
    std::uint32_t tiles() const {
        return static_cast<std::uint32_t>(batches()) * tiles_in(height()) * tiles_in(width());
    }

    /// Its pages and shards. Throws `InvalidArgument` if no device could hold such a tensor.
    Paging paging() const;

    bool operator==(const TensorSpec&) const = default;

    friend std::ostream& operator<<(std::ostream& out, const TensorSpec& spec) {
        return out << shape_text(spec.shape) << ' ' << name_of(spec.dtype) << ' ' << name_of(spec.layout) << ", "
                   << spec.memory;
    }
};

namespace detail {

/// The distance between two pages of one bank.
inline std::uint32_t page_stride(const Paging& paging, BufferType type, const Chip& chip) {
    return round_up(paging.page_bytes, type == BufferType::dram ? chip.dram_alignment() : Chip::l1_alignment);
}

/// The bytes that one shard's pages span in L1.
inline std::uint64_t shard_bytes(const Paging& paging) {
    return std::uint64_t{paging.shard_rows} * paging.shard_columns * round_up(paging.page_bytes, Chip::l1_alignment);
}

/// The bytes that a tensor takes in each bank, where its kind of memory has `banks` of them.
inline std::uint64_t bank_bytes(const TensorSpec& spec, std::uint32_t banks, const Chip& chip) {
    const Paging paging = spec.paging();
    const std::uint64_t stride = page_stride(paging, spec.memory.buffer_type, chip);
    const std::uint64_t pages = spec.memory.is_sharded() ? std::uint64_t{paging.shard_rows} * paging.shard_columns
                                                         : ceil_div(paging.pages(), banks);
    return round_up(pages * stride, chip.dram_alignment());
}

inline void check_size(const TensorSpec& spec) {
    // Kernels count bytes, rows and pages in 32 bits.
    constexpr double limit = std::numeric_limits<std::uint32_t>::max();
    double bytes = static_cast<double>(tile_bytes(spec.dtype)) / (tile_side * tile_side);
    for (std::size_t i = 0; i < spec.shape.size(); ++i) {
        require(spec.shape[i] != 0, "the tensor is empty: its shape is ", shape_text(spec.shape));
        const bool padded = spec.layout == Layout::tile && i + 2 >= spec.shape.size();
        bytes *= static_cast<double>(round_up(std::uint64_t{spec.shape[i]}, padded ? tile_side : 1));
    }
    require(bytes <= limit, "a ", name_of(spec.dtype), " tensor of shape ", shape_text(spec.shape), " takes ",
            bytes / (1U << 30U), " GiB, and a tensor must stay under 4 GiB");
}

inline std::vector<CoreCoord> block_shard_cores(const ShardSpec& shard, std::uint32_t down, std::uint32_t across) {
    require(shard.cores.ranges().size() == 1, "block sharding needs one rectangle of cores, not ", shard.cores);
    const CoreRange grid = shard.cores.ranges().front();
    const bool by_rows = shard.orientation == Orientation::row_major;
    const CoreCoord needed = by_rows ? CoreCoord{across, down} : CoreCoord{down, across};
    require(needed.x <= grid.width() && needed.y <= grid.height(), "the shard grid is too small: shards of ",
            shard.height, 'x', shard.width, " need ", needed.x, 'x', needed.y, " cores, and it has ", grid.width(), 'x',
            grid.height());
    const CoreRange used{grid.start, {grid.start.x + needed.x - 1, grid.start.y + needed.y - 1}};
    return CoreRangeSet(used).cores(shard.orientation);
}

inline void cut_into_shards(const TensorSpec& spec, Paging& paging) {
    const ShardSpec& shard = spec.memory.shard;
    paging.shard_rows = shard.height / paging.page_height;
    paging.shard_columns = shard.width / paging.page_width;
    const std::uint32_t down = paging.shards_down();
    const std::uint32_t across = paging.shards_across();
    if (spec.memory.placement == Placement::block) {
        paging.shard_cores = block_shard_cores(shard, down, across);
        return;
    }
    require(spec.memory.placement != Placement::height || across == 1, "a height shard holds whole rows, but it is ",
            shard.width, " wide and the tensor ", spec.width());
    require(spec.memory.placement != Placement::width || down == 1, "a width shard holds whole columns, but it is ",
            shard.height, " high and the tensor ", paging.rows * paging.page_height);
    require(down * across <= shard.cores.size(), "the shard grid is too small: shards of ", shard.height, 'x',
            shard.width, " need ", down * across, " cores, and it has ", shard.cores.size());
    paging.shard_cores = shard.cores.cores(shard.orientation);
    paging.shard_cores.resize(std::size_t{down} * across);
}

}  // namespace detail

inline Paging TensorSpec::paging() const {
    detail::check_size(*this);
    const bool tiled = layout == Layout::tile;
    const bool sharded = memory.is_sharded();
    const ShardSpec& shard = memory.shard;
    require(tiled || !format_of(dtype).shares_exponent, name_of(dtype), " needs the tile layout");
    if (sharded) {
        require(shard.height != 0 && shard.width != 0, "a shard of ", shard.height, 'x', shard.width, " is empty");
        require(!tiled || (shard.height % tile_side == 0 && shard.width % tile_side == 0), "a shard of ", shard.height,
                'x', shard.width, " does not hold whole 32x32 tiles");
        detail::check_size({{shard.height, shard.width}, dtype, layout});
    }
    Paging grid;
    grid.page_height = tiled ? tile_side : 1;
    grid.page_width = tiled ? tile_side : (sharded ? shard.width : width());
    grid.page_bytes = tiled ? tile_bytes(dtype) : grid.page_width * element_bytes(dtype);
    grid.rows = static_cast<std::uint32_t>(batches()) * integers::ceil_div(height(), grid.page_height);
    grid.columns = integers::ceil_div(width(), grid.page_width);
    if (sharded) {
        detail::cut_into_shards(*this, grid);
    }
    return grid;
}

}  // namespace sluice
