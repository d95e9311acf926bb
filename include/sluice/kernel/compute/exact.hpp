// Helpers that compute in float32 on the vector unit, where NaN and infinity spread as IEEE 754 says.
//
// The matrix unit cuts every operand to TF32, and takes a NaN for a large number. These helpers leave it out: a body
// loads tiles to DEST and works on them there. Nothing is cut on the way from a bfloat16 buffer, or from a float32 one
// that is `.exact()`. They need `fp32_dest`, and are fastest with `full_sync`.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/movement/scaler.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::exact {

/// What `joined` returns.
template <class Cb>
struct Joined {
    Cb buffer;
};

/// Marks a buffer whose tiles were packed after `DestTile::split`, so that loading them restores every bit.
/// Buffers: none is touched until the load.
/// Cost: one vector function for each tile that is loaded.
/// Example: dest.load(0, cb.x).sub(dest.operand(1, exact::joined(cb.mean), COL));
template <class Cb>
SLUICE_INLINE constexpr auto joined(const Cb& buffer) {
    return Joined<decltype(detail::handle(buffer))>{detail::handle(buffer)};
}

/// DEST as the body of `map`, `reduce_rows` or `sum_squares` gets it: divided into a few registers, each of which holds
/// one chunk of a row of tiles. The body leaves its result in register 0.
template <class Core>
class Registers {
public:
    /// The chunk has `size` tiles from `col` on, in row `row` of a shape that is `cols` wide. The registers lie
    /// `room` slots apart.
    struct Place {
        std::uint32_t row, col, cols, size, room;

        constexpr std::uint32_t slot(std::uint32_t index) const { return index * room; }
    };

    constexpr Registers(Core core, Place place) : core_(core), at_(place) {}

    /// Names the tiles in register `index`. It touches no buffer and issues no work.
    SLUICE_INLINE constexpr DestTile<Core> operator[](std::uint32_t index) const {
        return {core_, at_.slot(index), at_.size};
    }

    /// Fills register `index` with the tiles of `buffer` that belong to this chunk, and returns it. `kind` broadcasts
    /// them as it does the second operand of `add`.
    /// Buffers: neither waits nor pops. The caller must have waited for the whole operand.
    /// Cost: one unpack a tile. A broadcast adds one vector function a tile, or two for SCALAR.
    /// Example: dest.load(0, cb.x).abs();
    template <class Cb>
    SLUICE_INLINE constexpr DestTile<Core> load(std::uint32_t index, const Cb& buffer, Broadcast kind = NONE,
                                                detail::Site site = {}) const {
        const DestTile<Core> tiles = fetch(index, buffer, kind, at_.size, site);
        return kind == ROW ? tiles.apply(functions::SpreadRow{}) : tiles;
    }

    /// Like `load`, for tiles that serve only as a further operand of a vector function.
    /// Buffers: as `load`.
    /// Cost: COL and SCALAR load one tile for the whole chunk. ROW needs no extra function for `add`, `sub` and `mul`.
    /// Example: dest.load(0, cb.x).mul(dest.operand(1, cb.weight, ROW));
    template <class Cb>
    SLUICE_INLINE constexpr detail::Slot operand(std::uint32_t index, const Cb& buffer, Broadcast kind = NONE,
                                                 detail::Site site = {}) const {
        const bool one = kind == COL || kind == SCALAR;
        fetch(index, buffer, kind, one ? 1 : at_.size, site);
        return {at_.slot(index), one ? 0U : 1U, kind == ROW};
    }

    /// Overwrites register `index` with `value` from element column `width` of the shape on. That width may arrive at
    /// run time, so one kernel can reduce rows of many lengths. It touches no buffer.
    /// Cost: one vector function a tile, which does next to nothing for a tile that lies wholly before `width`.
    /// Example: dest.load(0, cb.x), dest.pad(0, args.width, 0.0F);
    template <class Width>
    SLUICE_INLINE constexpr void pad(std::uint32_t index, const Width& width, Number value) const {
        for (std::uint32_t i = 0; i < at_.size; ++i) {
            DestTile<Core>(core_, at_.slot(index) + i)
                .apply(functions::PadRow{}, Number::from_bits(width), Number::from_bits((at_.col + i) * tile_side),
                       value);
        }
    }

    /// The checker runs one chunk for all, so nothing may pass from one call of `body` to the next.
    template <class Body>
    SLUICE_INLINE constexpr void sluice_lend(const Body& body) const {
        core_.arm([body, dest = *this]() SLUICE_INLINE { body(dest); });
    }

private:
    template <class Cb>
    SLUICE_INLINE constexpr DestTile<Core> copy(std::uint32_t index, Cb cb, Broadcast kind, std::uint32_t count,
                                                detail::Site site) const {
        const std::uint32_t step = kind == NONE || kind == ROW ? 1 : 0;
        const std::uint32_t row = kind == NONE ? at_.row * at_.cols : (kind == COL ? at_.row : 0);
        Core core = core_;
        core.move_to(site);
        core.load_exact(cb, row + at_.col * step, step, at_.slot(index), count, kind);
        return {core, at_.slot(index), count};
    }

    /// It leaves a ROW broadcast to the caller.
    template <class Cb>
    SLUICE_INLINE constexpr DestTile<Core> fetch(std::uint32_t index, const Cb& buffer, Broadcast kind,
                                                 std::uint32_t count, detail::Site site) const {
        const DestTile<Core> tiles = copy(index, detail::handle(buffer), kind, count, site);
        if (kind == COL || kind == SCALAR) {
            tiles.apply(functions::SpreadColumn{});
        }
        return kind == SCALAR ? tiles.apply(functions::SpreadRow{}) : tiles;
    }

    template <class Cb>
    SLUICE_INLINE constexpr DestTile<Core> fetch(std::uint32_t index, const Joined<Cb>& split, Broadcast kind,
                                                 std::uint32_t count, detail::Site site) const {
        return copy(index, split.buffer, kind, count, site).join();
    }

    Core core_;
    Place at_;
};

/// An element-wise formula in float32. For each chunk of `shape`, `body(dest)` gets `Count` `Registers` and leaves the
/// result in the first. The body captures by value.
/// Buffers: reserves and pushes `shape` in `output`, by default tile by tile. The caller waits for all that the body
///   loads, and pops it afterwards.
/// Cost: what the body issues, and one pack a tile. More registers mean smaller chunks, and so more inits.
/// Example: exact::map(cb.out, shape, [=](auto dest) { dest.load(0, cb.x).sub(dest.operand(1, cb.mean, COL)); });
template <class PolicyOut = OutputPerTile, std::uint32_t Count = 2, class Out, class Body>
SLUICE_INLINE constexpr void map(const Out& output, TileShape shape, const Body& body, detail::Site site = {}) {
    static_assert(Count >= 1 && Count <= 4, "sluice [usage]: exact::map has from one to four registers.");
    const auto out = detail::handle(output);
    const auto core = out.compute(site);
    const auto to = detail::output<PolicyOut, Count>(core, out, shape.tiles());
    to.begin();
    core.loop(shape.rows, [&](std::uint32_t row) SLUICE_INLINE {
        to.row(shape.cols, [&](std::uint32_t first, std::uint32_t size) SLUICE_INLINE {
            core.acquire();
            Registers(core, {row, first, shape.cols, size, to.chunk()}).sluice_lend(body);
            to.pack_chunk(row * shape.cols + first, size);
        });
    });
    to.end();
}

}  // namespace sluice::exact

namespace sluice::detail {

template <class Fold, std::uint32_t Count, class Out, class Body, class Post>
SLUICE_INLINE constexpr void fold_rows(const Out& output, TileShape shape, const Body& body, const Post& post,
                                       Site site) {
    static_assert(Count >= 1 && Count <= 4, "sluice [usage]: an exact reduce has from one to four registers.");
    const auto out = handle(output);
    const auto core = out.compute(site);
    using Core = std::remove_const_t<decltype(core)>;
    const auto to = detail::output<OutputPerTile>(core, out, shape.rows);
    const Number neutral = Number::from_bits(Fold::neutral);
    const std::uint32_t room = most((core.dest_tiles() - 1) / Count, 1U);
    const std::uint32_t subtotals = room * Count;  // the slot after the registers
    check_edges<REDUCE_ROW>(core, shape);
    core.refuse_if(shape.rows != 0 && shape.cols == 0, Problem::empty_reduce, out);
    to.begin();
    core.loop(shape.rows, [&](std::uint32_t row) SLUICE_INLINE {
        core.acquire();
        DestTile<Core>(core, subtotals).fill(neutral);
        core.chunks(shape.cols, room, [&](std::uint32_t first, std::uint32_t size) SLUICE_INLINE {
            exact::Registers(core, {row, first, shape.cols, size, room}).sluice_lend(body);
            if (shape.last_width < tile_side && first + size == shape.cols) {
                DestTile<Core>(core, size - 1)
                    .apply(functions::PadColumns{}, Number::from_bits(shape.last_width), neutral);
            }
            core.template function_init<typename Fold::Take>();
            for (std::uint32_t i = 0; i < size; ++i) {
                core.template function<typename Fold::Take>(subtotals, 1, Slot{i});
            }
        });
        DestTile<Core>(core, 0).apply(typename Fold::Finish{}, Slot{subtotals});
        run_post<Part::each_row>(core, out, post, 1);
        to.pack_chunk(row, 1);
    });
    to.end();
}

}  // namespace sluice::detail

namespace sluice::exact {

/// The SUM or the MAX of each row of what `body` computes, in float32. The body is like that of `map`. Each row of
/// tiles gives one tile, which has a row's result in all its columns and goes through `post(tile)`. Padding never
/// counts, and no scaler is needed.
/// Buffers: reserves and pushes `shape.rows` tiles of `output`, one by one. The caller waits for all that the body
///   loads, and pops it afterwards.
/// Cost: what the body issues, and one vector function an input tile. A result adds two vector functions and one pack.
/// Example: exact::reduce_rows<SUM>(cb.sum, shape, [=](auto dest) { dest.load(0, cb.x).abs(); });
template <ReduceOp Op, std::uint32_t Count = 2, class Out, class Body, class Post = detail::NoPost>
SLUICE_INLINE constexpr void reduce_rows(const Out& output, TileShape shape, const Body& body, const Post& post = {},
                                         detail::Site site = {}) {
    static_assert(Op != AVG, "sluice [usage]: exact::reduce_rows takes SUM or MAX. Fix: divide in the post-op.");
    detail::fold_rows<std::conditional_t<Op == MAX, detail::RowMaxima, detail::RowSums>, Count>(output, shape, body,
                                                                                                post, site);
}

/// The sum of the squares of each row of what `body` computes. The buffers and cost are those of `reduce_rows`.
/// Example: exact::sum_squares(cb.sum, shape, [=](auto dest) { dest.load(0, cb.x); });
template <std::uint32_t Count = 2, class Out, class Body, class Post = detail::NoPost>
SLUICE_INLINE constexpr void sum_squares(const Out& output, TileShape shape, const Body& body, const Post& post = {},
                                         detail::Site site = {}) {
    detail::fold_rows<detail::RowSquares, Count>(output, shape, body, post, site);
}

}  // namespace sluice::exact
