// Element-wise helpers: `add`, `sub` and `mul` with a broadcast, `square` and `copy`.
//
// Each works through its tiles in chunks that fit DEST, and calls `post(tile)` on the results before they are packed.
// dest.hpp explains those terms. A policy (buffers/policy.hpp) says when to wait, pop and push. The shape and the
// broadcast say how many tiles.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {
namespace detail {

/// A second operand streams beside the first. One that is broadcast is waited for and popped whole.
template <Broadcast Kind>
using DefaultForB = std::conditional_t<Kind == NONE, Streaming, Consumed>;

template <Broadcast Kind, class Policy>
constexpr Problem misfit() {
    if (Kind == ROW) {
        return Policy::pops <= When::per_chunk ? Problem::reused_tiles_popped : Problem::none;
    }
    const bool too_fine =
        Kind == COL ? Policy::finest == When::per_tile : Kind == SCALAR && Policy::finest <= When::per_chunk;
    return too_fine ? Problem::broadcast_per_tile : Problem::none;
}

/// The rows in which a helper goes through `shape`. Unless something follows them, chunks run on across their ends.
template <bool ByRows, class To>
SLUICE_INLINE constexpr TileShape walk_of(const To& /*to*/, TileShape shape) {
    return ByRows || To::row_width != 0 ? shape : TileShape::row(shape.tiles());
}

template <Arithmetic Op, Broadcast Kind, class PolicyA, class PolicyB, class PolicyOut, class A, class B, class Out,
          class Shape, class Post>
SLUICE_INLINE constexpr void binary(A a, B b, Out out, Shape given, const Post& post, Site site) {
    const TileShape shape = known_part(given);
    const auto core = a.compute(site);
    const auto to = output<PolicyOut>(core, out, shape.tiles());
    const TileShape walk = walk_of < Kind == ROW || Kind == COL > (to, shape);
    const std::uint32_t rows = walk.rows;
    const std::uint32_t cols = walk.cols;
    const std::uint32_t tiles_b = Kind == NONE ? shape.tiles() : (Kind == ROW ? cols : (Kind == COL ? rows : 1));
    const auto from_a = input<PolicyA>(core, a, shape.tiles());
    const auto from_b = input<PolicyB>(core, b, tiles_b);
    constexpr bool b_advances = Kind == NONE || Kind == ROW;
    const bool one_chunk = rows <= 1 && cols <= to.chunk();

    core.template forbid<misfit<Kind, decltype(from_b)>()>(b);
    check_width<Shape>(from_a);
    check_width<std::conditional_t<b_advances, Shape, TileShape>>(from_b);
    check_width<Shape>(to);
    core.needs_apart_if(from_a.pops_early(one_chunk) || from_b.pops_early(one_chunk), a, b);
    if (shape.tiles() != 0) {
        core.template binary_init<Op, Kind>(a, b);
    }
    to.begin();
    from_a.begin();
    from_b.begin();
    core.loop(rows, [&](std::uint32_t row) SLUICE_INLINE {
        const std::uint32_t row_b = Kind == NONE ? row * cols : (Kind == COL ? row : 0);
        if constexpr (!b_advances) {
            from_b.begin_chunk(row_b, 1);
        }
        to.row(width_of(given, cols), [&](std::uint32_t first, std::uint32_t size) SLUICE_INLINE {
            from_a.begin_chunk(row * cols + first, size);
            if constexpr (b_advances) {
                from_b.begin_chunk(row_b + first, size);
            }
            core.acquire();
            core.loop(size, [&](std::uint32_t i) SLUICE_INLINE {
                const std::uint32_t tile_a = from_a.begin_tile(row * cols + first, i);
                const std::uint32_t tile_b =
                    b_advances ? from_b.begin_tile(row_b + first, i) : from_b.begin_tile(row_b, 0);
                core.template binary<Op, Kind>(a, tile_a, b, tile_b, i);
                from_a.end_tile();
                from_b.end_tile();
            });
            from_a.end_chunk(size);
            if constexpr (b_advances) {
                from_b.end_chunk(size);
            }
            run_post(core, out, post, size);
            to.pack_chunk(row * cols + first, size);
        });
        if constexpr (!b_advances) {
            from_b.end_chunk(1);
        }
    });
    to.end();
    from_a.end();
    from_b.end();
    if (shape.tiles() != 0) {
        core.binary_uninit(a, b);
    }
}

template <bool Square, class PolicyIn, class PolicyOut, class In, class Out, class Shape, class Post>
SLUICE_INLINE constexpr void unary(In in, Out out, Shape given, const Post& post, Site site) {
    const TileShape shape = known_part(given);
    const auto core = in.compute(site);
    const auto from = input<PolicyIn>(core, in, shape.tiles());
    const auto to = output<PolicyOut>(core, out, shape.tiles());
    check_width<Shape>(from);
    check_width<Shape>(to);
    if (shape.tiles() == 0) {
        return;
    }
    if constexpr (Square) {
        core.template binary_init<Arithmetic::mul, NONE>(in, in);
    } else {
        core.load_init(in);
    }
    const TileShape walk = walk_of<false>(to, shape);
    to.begin();
    from.begin();
    core.loop(walk.rows, [&](std::uint32_t row) SLUICE_INLINE {
        to.row(width_of(given, walk.cols), [&](std::uint32_t col, std::uint32_t size) SLUICE_INLINE {
            const std::uint32_t first = row * walk.cols + col;
            from.begin_chunk(first, size);
            core.acquire();
            core.loop(size, [&](std::uint32_t i) SLUICE_INLINE {
                const std::uint32_t tile = from.begin_tile(first, i);
                if constexpr (Square) {
                    core.template binary<Arithmetic::mul, NONE>(in, tile, in, tile, i);
                } else {
                    core.load(in, tile, i);
                }
                from.end_tile();
            });
            from.end_chunk(size);
            run_post(core, out, post, size);
            to.pack_chunk(first, size);
        });
    });
    to.end();
    from.end();
}

}  // namespace detail

/// `out = a + b`, element by element, on the matrix unit. `a` and `out` have `shape`. `b` has as many tiles as its
/// broadcast needs: as many as `a` (NONE), one for each column of tiles (ROW), one for each row of tiles (COL), or one
/// (SCALAR). For COL, a per-chunk policy takes one tile of `b` for each row.
/// Buffers: by default, waits for and pops `a` and `b` tile by tile, and reserves and pushes `out` tile by tile. A
///   broadcast `b` is waited for whole and popped at the end, so its buffer must hold all of it.
/// Cost: one init a call; two unpacks, one matrix operation and one pack a tile.
/// Example: add(cb.a, cb.b, cb.out, TileShape::row(4));
template <Broadcast Kind = NONE, class PolicyA = Streaming, class PolicyB = detail::DefaultForB<Kind>,
          class PolicyOut = OutputPerTile, class A, class B, class Out, class Post = detail::NoPost,
          class Shape = TileShape>
SLUICE_INLINE constexpr void add(const A& a, const B& b, const Out& out, Shape shape, const Post& post = {},
                                 detail::Site site = {}) {
    detail::binary<detail::Arithmetic::add, Kind, PolicyA, PolicyB, PolicyOut>(detail::handle(a), detail::handle(b),
                                                                               detail::handle(out), shape, post, site);
}

/// `out = a - b`, element by element. The operands, buffers and cost are those of `add`.
/// Example: sub<COL>(cb.x, cb.mean, cb.out, TileShape::grid(2, 4));
template <Broadcast Kind = NONE, class PolicyA = Streaming, class PolicyB = detail::DefaultForB<Kind>,
          class PolicyOut = OutputPerTile, class A, class B, class Out, class Post = detail::NoPost,
          class Shape = TileShape>
SLUICE_INLINE constexpr void sub(const A& a, const B& b, const Out& out, Shape shape, const Post& post = {},
                                 detail::Site site = {}) {
    detail::binary<detail::Arithmetic::sub, Kind, PolicyA, PolicyB, PolicyOut>(detail::handle(a), detail::handle(b),
                                                                               detail::handle(out), shape, post, site);
}

/// `out = a * b`, element by element. The operands, buffers and cost are those of `add`, except that the matrix unit
/// makes as many passes over a tile as `ComputeConfig::fidelity` says.
/// Example: mul<ROW, Streaming, Persistent>(cb.x, cb.weight, cb.out, TileShape::grid(2, 4));
template <Broadcast Kind = NONE, class PolicyA = Streaming, class PolicyB = detail::DefaultForB<Kind>,
          class PolicyOut = OutputPerTile, class A, class B, class Out, class Post = detail::NoPost,
          class Shape = TileShape>
SLUICE_INLINE constexpr void mul(const A& a, const B& b, const Out& out, Shape shape, const Post& post = {},
                                 detail::Site site = {}) {
    detail::binary<detail::Arithmetic::mul, Kind, PolicyA, PolicyB, PolicyOut>(detail::handle(a), detail::handle(b),
                                                                               detail::handle(out), shape, post, site);
}

/// `out = in * in`, element by element, on the matrix unit.
/// Buffers: by default, waits for and pops `in` tile by tile, and reserves and pushes `out` tile by tile.
/// Cost: that of `mul`.
/// Example: square(cb.x, cb.out, TileShape::row(4));
template <class PolicyIn = Streaming, class PolicyOut = OutputPerTile, class In, class Out, class Post = detail::NoPost,
          class Shape = TileShape>
SLUICE_INLINE constexpr void square(const In& in, const Out& out, Shape shape, const Post& post = {},
                                    detail::Site site = {}) {
    detail::unary<true, PolicyIn, PolicyOut>(detail::handle(in), detail::handle(out), shape, post, site);
}

/// Copies tiles from `in` to `out` through DEST, to change their format or to apply a post-op alone.
/// Buffers: by default, waits for and pops `in` tile by tile, and reserves and pushes `out` tile by tile.
/// Cost: one init a call; one unpack and one pack a tile.
/// Example: copy(cb.x, cb.out, TileShape::row(4), [](auto x) { x.add(1e-6F).rsqrt(); });
template <class PolicyIn = Streaming, class PolicyOut = OutputPerTile, class In, class Out, class Post = detail::NoPost,
          class Shape = TileShape>
SLUICE_INLINE constexpr void copy(const In& in, const Out& out, Shape shape, const Post& post = {},
                                  detail::Site site = {}) {
    detail::unary<false, PolicyIn, PolicyOut>(detail::handle(in), detail::handle(out), shape, post, site);
}

}  // namespace sluice
