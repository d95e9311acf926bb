// From a page's number to its place on the NoC, wherever the tensor lives.
#pragma once

#include <sluice/kernel/port/port.hpp>
#include <sluice/kernel/repeat.hpp>
#include <sluice/kernel/tensor_map.hpp>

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

/// The one part of a `TensorMap` that is indexed at run time, and so takes room in the kernel.
template <std::uint32_t Count>
struct ShardCores {
    std::uint16_t at[Count] = {};

    constexpr explicit ShardCores(const TensorMap& map) {
        for (std::uint32_t i = 0; i < Count; ++i) {
            at[i] = map.shard_cores[i];
        }
    }
};

}  // namespace detail

/// The numbers of the pages in a rectangle of a tensor's grid of pages, along its rows.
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

/// A tensor in a reader or a writer: `TensorAccessor<p, &Params::input> input(args.input)`, or `TensorAccessor<map>`
/// for a constant `TensorMap` of its own. It holds only the address; all else folds at compile time.
///
/// The transfer helpers take it as it is. Its own calls start a transfer and wait for nothing, so in an op they belong
/// in the body of `produce`, `consume` or `transfer`.
template <const auto& Params, auto Member = nullptr>
class TensorAccessor {
public:
    static constexpr TensorMap map = detail::map_in<Member>(Params);

    template <class Address>
    constexpr explicit TensorAccessor(const Address& address) : address_(detail::unseen(address)) {}

    SLUICE_DETAIL_INLINE std::uint64_t noc_address(std::uint32_t page, std::uint32_t offset = 0) const {
        if constexpr (map.home == TensorMap::Home::dram) {
            return detail::port::dram_page(address_, map.page_stride, page, offset);
        } else if constexpr (map.home == TensorMap::Home::l1) {
            return detail::port::l1_page(address_, map.page_stride, page, offset);
        } else {
            static constexpr detail::ShardCores<map.shards> cores(map);
            const std::uint32_t core = cores.at[shard_of(page)];
            return detail::port::on_core(core & 0xffU, core >> 8U, local_address(page) + offset);
        }
    }

    /// Starts to read `bytes` of a page, from `offset` on, to the L1 address `to`.
    SLUICE_DETAIL_INLINE void read(std::uint32_t page, std::uint32_t to, std::uint32_t bytes = map.page_bytes,
                                   std::uint32_t offset = 0) const {
        detail::port::read(noc_address(page, offset), to, bytes);
    }

    /// Starts to write `bytes` from the L1 address `from` into a page, from `offset` on.
    SLUICE_DETAIL_INLINE void write(std::uint32_t page, std::uint32_t from, std::uint32_t bytes = map.page_bytes,
                                    std::uint32_t offset = 0) const {
        detail::port::write(from, noc_address(page, offset), bytes);
    }

    /// As `read`, for part of a row of a row-major tensor. Where shards cut the row, they must cut it on 16 bytes.
    SLUICE_DETAIL_INLINE void read_row(std::uint32_t row, std::uint32_t to, std::uint32_t bytes,
                                       std::uint32_t offset = 0) const {
        for_pieces(row, bytes, offset,
                   [&](std::uint32_t page, std::uint32_t done, std::uint32_t size, std::uint32_t at)
                       SLUICE_DETAIL_INLINE { read(page, to + done, size, at); });
    }

    SLUICE_DETAIL_INLINE void write_row(std::uint32_t row, std::uint32_t from, std::uint32_t bytes,
                                        std::uint32_t offset = 0) const {
        for_pieces(row, bytes, offset,
                   [&](std::uint32_t page, std::uint32_t done, std::uint32_t size, std::uint32_t at)
                       SLUICE_DETAIL_INLINE { write(page, from + done, size, at); });
    }

    /// `count` pages from `first` on.
    static constexpr PageRange pages(std::uint32_t first, std::uint32_t count) { return {first, count, 1, 1}; }

    /// The real pages of a shard: fewer in an uneven last one, and none on an empty core.
    static constexpr PageRange shard_pages(std::uint32_t shard) {
        const std::uint32_t top = shard / across() * map.shard_rows;
        const std::uint32_t left = shard % across() * map.shard_columns;
        return {top * map.columns + left, shard < map.shards ? detail::least(map.shard_rows, map.rows - top) : 0,
                detail::least(map.shard_columns, map.columns - left), map.columns};
    }

    static constexpr std::uint32_t shard_of(std::uint32_t page) {
        return page / map.columns / map.shard_rows * across() + page % map.columns / map.shard_columns;
    }

    /// Where a page of a sharded tensor lies in the L1 of the core that holds it.
    SLUICE_DETAIL_INLINE std::uint32_t local_address(std::uint32_t page) const {
        static_assert(map.home == TensorMap::Home::shards, "sluice: this tensor is not sharded");
        const std::uint32_t row = page / map.columns % map.shard_rows;
        return address_ + (row * map.shard_columns + page % map.columns % map.shard_columns) * map.page_stride;
    }

private:
    static constexpr std::uint32_t across() {
        static_assert(map.home == TensorMap::Home::shards, "sluice: this tensor is not sharded");
        return detail::ceil_div(map.columns, map.shard_columns);
    }

    template <class Move>
    SLUICE_DETAIL_INLINE static void for_pieces(std::uint32_t row, std::uint32_t bytes, std::uint32_t offset,
                                                const Move& move) {
        if constexpr (map.columns == 1) {
            move(row, 0, bytes, offset);
        } else {
            for (std::uint32_t done = 0; done < bytes;) {
                const std::uint32_t at = (offset + done) % map.page_bytes;
                const std::uint32_t size = detail::least(bytes - done, map.page_bytes - at);
                move(row * map.columns + (offset + done) / map.page_bytes, done, size, at);
                done += size;
            }
        }
    }

    std::uint32_t address_;
};

}  // namespace sluice
