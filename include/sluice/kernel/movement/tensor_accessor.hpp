// From a page's number to its place on the NoC, wherever the tensor lives.
#pragma once

#include <sluice/kernel/movement/tensor_map.hpp>
#include <sluice/kernel/port/local.hpp>
#include <sluice/kernel/port/port.hpp>
#include <sluice/kernel/repeat.hpp>

#include <cstdint>

namespace sluice {

namespace detail {

template <auto Member, class Params>
constexpr const TensorMap& map_in(const Params& params) {
    if constexpr (Member == nullptr) {
        return params;
    } else {
        return params.*Member;
    }
}

inline void the_checker_does_not_know_this_address() {}

/// The parts of a `TensorMap` that are indexed at run time, and so take room in a kernel that uses them.
template <std::uint32_t Count>
struct ShardCores {
    std::uint8_t at[Count] = {};

    constexpr explicit ShardCores(const TensorMap& map) {
        for (std::uint32_t i = 0; i < Count; ++i) {
            at[i] = map.shard_cores[i];
        }
    }
};

/// Each shard's x on this processor's NoC, plus 64 times its y. A NoC address holds them in just that way.
template <std::uint32_t Count>
struct ShardNodes {
    std::uint16_t at[Count] = {};

    constexpr explicit ShardNodes(const TensorMap& map) {
        for (std::uint32_t i = 0; i < Count; ++i) {
            at[i] = static_cast<std::uint16_t>(port::noc_x(map.noc_x[map.shard_cores[i] % TensorMap::max_side]) +
                                               port::noc_y(map.noc_y[map.shard_cores[i] / TensorMap::max_side]) * 64);
        }
    }
};

}  // namespace detail

/// A range of page numbers for a `for` loop: those in a rectangle of a tensor's grid of pages, row after row.
class PageRange {
public:
    class Iterator {
    public:
        constexpr Iterator(std::uint32_t page, std::uint32_t width, std::uint32_t gap)
            : page_(page), left_(width), width_(width), gap_(gap) {}
        constexpr std::uint32_t operator*() const { return page_; }
        constexpr bool operator!=(const Iterator& other) const { return page_ != other.page_; }
        constexpr Iterator& operator++() {
            ++page_;
            if (--left_ == 0) {
                page_ += gap_;
                left_ = width_;
            }
            return *this;
        }

    private:
        std::uint32_t page_, left_, width_, gap_;
    };

    constexpr PageRange(std::uint32_t first, std::uint32_t height, std::uint32_t width, std::uint32_t columns)
        : first_(first), height_(height), width_(width), columns_(columns) {}

    constexpr Iterator begin() const { return {first_, width_, columns_ - width_}; }
    constexpr Iterator end() const { return {first_ + height_ * columns_, width_, columns_ - width_}; }
    constexpr std::uint32_t size() const { return height_ * width_; }

private:
    std::uint32_t first_, height_, width_, columns_;
};

/// A tensor in a reader or a writer. It turns a page's number into the page's address, in DRAM or in any core's L1. The
/// template arguments name a `TensorMap`: a member of the op's parameters, or with `TensorAccessor<map>` a constant.
///
/// The transfer helpers take an accessor as it is. Its own `read` and `write` only start a transfer, so in an op they
/// belong in ordinary code: the body of `produce`, `consume` or `transfer`.
/// Buffers: no method touches one.
/// Cost: it holds only the tensor's address, and perhaps its width. The map folds at compile time.
/// Example: const TensorAccessor<p, &Params::input> input(args.input);
template <const auto& Params, auto Member = nullptr>
class TensorAccessor {
public:
    static constexpr TensorMap map = detail::map_in<Member>(Params);

    /// `address` is the run-time argument for which the plan gave `Operand::address()`.
    template <class Address>
    constexpr explicit TensorAccessor(const Address& address) : address_(detail::unseen(address)) {
        static_assert(!map.has_any_width(), "sluice [usage]: this map came from up_to(). Fix: give the width too.");
    }

    /// Also takes the tensor's real `width` in elements, which is used only if the map came from `TensorMap::up_to`.
    template <class Address, class Width>
    constexpr TensorAccessor(const Address& address, const Width& width)
        : address_(detail::unseen(address)), width_(map.has_any_width() ? detail::unseen(width) : 0) {}

    // The map's fields of these names, or the real tensor's values if the map came from `up_to`. Call them in ordinary
    // code.
    SLUICE_INLINE std::uint32_t width() const { return map.has_any_width() ? width_ : map.width; }
    SLUICE_INLINE std::uint32_t columns() const {
        return !map.has_any_width() ? map.columns : (map.layout == Layout::tile ? tiles_in(width_) : 1);
    }
    SLUICE_INLINE std::uint32_t page_stride() const {
        return follows_width ? detail::round_up(width_ * element_bytes(map.dtype), map.alignment) : map.page_stride;
    }

    /// The NoC address of byte `offset` of a page, for `l1::start_read` and `l1::start_write`.
    SLUICE_INLINE std::uint64_t noc_address(std::uint32_t page, std::uint32_t offset = 0) const {
        if constexpr (map.home == TensorMap::Home::dram) {
            return detail::port::dram_page(address_, page_stride(), page, offset);
        } else if constexpr (map.home == TensorMap::Home::l1) {
            return detail::port::l1_page(address_, page_stride(), page, offset);
        } else {
            return on_shard(place_of(page), offset);
        }
    }

    /// Starts to read `bytes` of a page, from `offset` on, to the L1 address `to`.
    /// Cost: one NoC read.
    /// Example: input.read(args.first, address);
    SLUICE_INLINE constexpr void read(std::uint32_t page, std::uint32_t to, std::uint32_t bytes = map.page_bytes,
                                      std::uint32_t offset = 0, detail::Site site = {}) const {
        if (begins_transfer(site)) {
            detail::port::read(noc_address(page, offset), to, in_page(bytes, offset));
        }
    }

    /// Starts to write `bytes` from the L1 address `from` into a page, from `offset` on.
    /// Cost: one NoC write.
    /// Example: output.write(args.first, address);
    SLUICE_INLINE constexpr void write(std::uint32_t page, std::uint32_t from, std::uint32_t bytes = map.page_bytes,
                                       std::uint32_t offset = 0, detail::Site site = {}) const {
        if (begins_transfer(site)) {
            detail::port::write(from, noc_address(page, offset), in_page(bytes, offset));
        }
    }

    /// Like `read`, for part of a row of a row-major tensor, which may span several pages. Where shards cut the row,
    /// they must cut it on the map's alignment.
    /// Cost: one NoC read for each page that the part touches.
    /// Example: sticks.read_row(args.first, address, 64);
    SLUICE_INLINE constexpr void read_row(std::uint32_t row, std::uint32_t to, std::uint32_t bytes,
                                          std::uint32_t offset = 0, detail::Site site = {}) const {
        if (begins_transfer(site)) {
            for_pieces(row, bytes, offset,
                       [&](std::uint64_t piece, std::uint32_t done, std::uint32_t size)
                           SLUICE_INLINE { detail::port::read(piece, to + done, size); });
        }
    }

    /// Like `read_row`, but writes from the L1 address `from`.
    /// Example: sticks.write_row(args.first, address, 64);
    SLUICE_INLINE constexpr void write_row(std::uint32_t row, std::uint32_t from, std::uint32_t bytes,
                                           std::uint32_t offset = 0, detail::Site site = {}) const {
        if (begins_transfer(site)) {
            for_pieces(row, bytes, offset,
                       [&](std::uint64_t piece, std::uint32_t done, std::uint32_t size)
                           SLUICE_INLINE { detail::port::write(from + done, piece, size); });
        }
    }

    /// How many banks a tensor in DRAM has. Pages that are this many apart lie one after another in their bank.
    SLUICE_INLINE static std::uint32_t banks() {
        static_assert(map.home == TensorMap::Home::dram, "sluice: this tensor is not in DRAM");
        return detail::port::dram_banks();
    }

    /// The numbers of `count` pages, from `first` on.
    static constexpr PageRange pages(std::uint32_t first, std::uint32_t count) { return {first, count, 1, 1}; }

    /// The numbers of the pages that `shard` holds. An uneven last shard has fewer, and a shard past the last has none.
    static constexpr PageRange shard_pages(std::uint32_t shard) {
        const std::uint32_t top = shard / across() * map.shard_rows;
        const std::uint32_t left = shard % across() * map.shard_columns;
        return {top * map.columns + left, shard < map.shards ? detail::least(map.shard_rows, map.rows - top) : 0,
                detail::least(map.shard_columns, map.columns - left), map.columns};
    }

    /// The number of the shard that this core holds, or `map.shards` if it holds none. It is a linear search, so call
    /// it once.
    static std::uint32_t own_shard() {
        static_assert(map.home == TensorMap::Home::shards, "sluice: this tensor is not sharded in L1");
        static constexpr detail::ShardCores<map.shards> cores(map);
        const std::uint32_t here = detail::port::logical_x() + detail::port::logical_y() * TensorMap::max_side;
        std::uint32_t shard = 0;
        while (shard < map.shards && cores.at[shard] != here) {
            ++shard;
        }
        return shard;
    }

    /// The number of the shard that holds `page`.
    static constexpr std::uint32_t shard_of(std::uint32_t page) { return place_of(page).shard; }

    /// Where a page of a sharded tensor lies in the L1 of the core that holds it.
    constexpr std::uint32_t local_address(std::uint32_t page) const {
        static_assert(map.home != TensorMap::Home::dram_shards, "sluice: this tensor is not sharded in L1");
        if (__builtin_is_constant_evaluated() && address_ == detail::unreadable) {
            detail::the_checker_does_not_know_this_address();
        }
        return address_ + place_of(page).slot * map.page_stride;
    }

private:
    static constexpr bool follows_width = map.has_any_width() && map.layout == Layout::row_major;

    struct Place {
        std::uint32_t shard, slot;
    };

    /// True but for one run of the checker's, which tells a transfer outside ordinary code from a raw call.
    SLUICE_INLINE constexpr bool begins_transfer(detail::Site site) const {
        if (__builtin_is_constant_evaluated()) {
            return address_ != detail::inert;
        }
        detail::port::called_from(site);
        return true;
    }

    /// A row of any width may be shorter than the map's page.
    SLUICE_INLINE std::uint32_t in_page(std::uint32_t bytes, std::uint32_t offset) const {
        return follows_width ? detail::least(bytes, width_ * element_bytes(map.dtype) - offset) : bytes;
    }

    static constexpr std::uint32_t across() {
        static_assert(!map.is_interleaved(), "sluice: this tensor is not sharded");
        return detail::ceil_div(map.columns, map.shard_columns);
    }

    // The special cases spare divisions whose results the compiler cannot know.
    SLUICE_INLINE static constexpr Place place_of(std::uint32_t row, std::uint32_t column) {
        constexpr bool whole_columns = map.shard_rows >= map.rows;
        return {(whole_columns ? 0 : row / map.shard_rows * across()) + column / map.shard_columns,
                (whole_columns ? row : row % map.shard_rows) * map.shard_columns + column % map.shard_columns};
    }

    SLUICE_INLINE static constexpr Place place_of(std::uint32_t page) {
        if constexpr (across() == 1 && map.shard_columns == map.columns) {
            return {page / (map.shard_rows * map.columns), page % (map.shard_rows * map.columns)};
        } else {
            return place_of(page / map.columns, page % map.columns);
        }
    }

    SLUICE_INLINE std::uint64_t on_shard(Place place, std::uint32_t offset) const {
        const std::uint32_t address = address_ + place.slot * map.page_stride + offset;
        if constexpr (map.home == TensorMap::Home::dram_shards) {
            static constexpr detail::ShardCores<map.shards> banks(map);
            return detail::port::dram_page(address, map.page_stride, banks.at[place.shard], 0);  // a bank's first page
        } else {
            static constexpr detail::ShardNodes<map.shards> nodes(map);
            const std::uint32_t node = nodes.at[place.shard];
            return detail::port::on_core(node % 64, node / 64, address);
        }
    }

    /// Calls `move(NoC address, bytes before it, bytes)` for each page that holds some of a part of a row.
    template <class Move>
    SLUICE_INLINE void for_pieces(std::uint32_t row, std::uint32_t bytes, std::uint32_t offset,
                                  const Move& move) const {
        static_assert(
            map.has_aligned_cuts(),
            "sluice [noc-alignment]: shards cut this tensor's rows where the NoC cannot join them. Fix: make "
            "the shards' width a multiple of 16 bytes, or of 64 in DRAM, or move the tensor with to_memory_config.");
        if constexpr (map.columns <= 1) {
            move(noc_address(row, offset), 0, bytes);
        } else if constexpr (map.is_interleaved()) {
            std::uint32_t page = row * map.columns + offset / map.page_bytes;
            offset %= map.page_bytes;
            for (std::uint32_t done = 0; done < bytes; ++page, offset = 0) {
                const std::uint32_t size = detail::least(bytes - done, map.page_bytes - offset);
                move(noc_address(page, offset), done, size);
                done += size;
            }
        } else {
            Place place = place_of(row, offset / map.page_bytes);
            offset %= map.page_bytes;
            for (std::uint32_t done = 0; done < bytes; ++place.shard, offset = 0) {
                const std::uint32_t size = detail::least(bytes - done, map.page_bytes - offset);
                move(on_shard(place, offset), done, size);
                done += size;
            }
        }
    }

    std::uint32_t address_;
    std::uint32_t width_ = 0;
};

}  // namespace sluice
