// The product of two blocks of tiles.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

namespace detail {

template <class PolicyA, class PolicyB, class PolicyOut, class A, class B, class Out, class Start, class Post>
SLUICE_INLINE constexpr void matmul(A a, B b, Out out, MatmulShape shape, [[maybe_unused]] Start start,
                                    const Post& post, Site site) {
    const auto core = a.compute(site);
    const auto from_a = input<PolicyA>(core, a, shape.rows * shape.inner);
    const auto from_b = input<PolicyB>(core, b, shape.inner * shape.cols);
    const auto to = output<PolicyOut>(core, out, shape.rows * shape.cols);
    constexpr bool accumulates = !std::is_same_v<Start, FromZero>;
    // Loading DEST undoes the init, and a post-op may record its loops over the product's in the replay buffer.
    constexpr bool inits_each_piece = accumulates || !std::is_same_v<Post, NoPost>;
    constexpr When finest_a = decltype(from_a)::finest;
    // A piece of the result fills DEST. It is several rows high only if they are whole, so that tiles leave in order.
    const std::uint32_t cols = largest_divisor(shape.cols, core.dest_tiles());
    const bool one_row = cols != shape.cols || finest_a == When::per_chunk || shape.transposes_b;
    const std::uint32_t rows = one_row ? 1 : largest_divisor(shape.rows, core.dest_tiles() / cols);
    // One step of the matrix unit takes tiles of `b` that follow each other, which a transposed one's do not.
    const std::uint32_t step_cols = shape.transposes_b ? 1 : cols;
    const bool multiplies = to.total != 0 && shape.inner != 0;

    core.template forbid<(finest_a < When::per_chunk ? Problem::matmul_streams : Problem::none)>(a);
    core.template forbid<(decltype(from_b)::finest < When::once ? Problem::matmul_streams : Problem::none)>(b);
    core.template forbid<decltype(to)::row_width != 0 ? Problem::matmul_row_major : Problem::none>(out);
    core.needs_apart_if(from_a.pops_early(shape.rows <= 1), a, b);
    if constexpr (accumulates) {
        core.needs_apart_if(multiplies, start.buffer, a);
        core.needs_apart_if(multiplies, start.buffer, b);
    }
    if (!inits_each_piece && multiplies) {
        core.matmul_init(a, b, {rows, shape.inner, step_cols, shape.transposes_b});
    }
    to.begin();
    from_a.begin();
    from_b.begin();
    if (from_a.waits == When::per_chunk && multiplies && shape.cols > 1) {
        core.needs_waited(b, from_b.total);  // The first row reads all of `b`, before `a` has waited for its others.
    }
    core.chunks(shape.rows, rows, [&](std::uint32_t row, std::uint32_t /*size*/) SLUICE_INLINE {
        from_a.begin_chunk(row * shape.inner, shape.inner);
        const std::uint32_t first_a = from_a.begin_tile(row * shape.inner, 0);
        core.chunks(shape.cols, cols, [&](std::uint32_t col, std::uint32_t /*size*/) SLUICE_INLINE {
            core.acquire();
            if constexpr (accumulates) {
                take_into_dest(core, start.buffer, 0, rows * cols);
            }
            if (inits_each_piece && multiplies) {
                core.matmul_init(a, b, {rows, shape.inner, step_cols, shape.transposes_b});
            }
            core.loop(shape.inner, [&](std::uint32_t k) SLUICE_INLINE {
                core.loop(cols / step_cols, [&](std::uint32_t slot) SLUICE_INLINE {
                    const std::uint32_t tile_b =
                        shape.transposes_b ? (col + slot) * shape.inner + k : k * shape.cols + col;
                    core.matmul(a, first_a + k, b, tile_b, slot, {rows, shape.inner, step_cols, shape.transposes_b});
                });
            });
            if (inits_each_piece && multiplies) {
                core.matmul_uninit(a, b);
            }
            run_post(core, out, post, rows * cols);
            to.pack_chunk(row * shape.cols + col, rows * cols);
        });
        from_a.end_chunk(shape.inner);
    });
    to.end();
    from_a.end();
    from_b.end();
    if (!inits_each_piece && multiplies) {
        core.matmul_uninit(a, b);
    }
}

}  // namespace detail

/// Pushes `a` times `b`, row after row, after calling `post(tile)` on each tile. `b` stays whole in its buffer
/// while it runs. A chunk of `a` is a row of tiles. Padding along `inner` must be zero in one of them.
template <class PolicyA = Consumed, class PolicyB = Consumed, class PolicyOut = OutputPerTile, class A, class B,
          class Out, class Post = detail::NoPost>
SLUICE_INLINE constexpr void matmul(const A& a, const B& b, const Out& out, MatmulShape shape, const Post& post = {},
                                    detail::Site site = {}) {
    detail::matmul<PolicyA, PolicyB, PolicyOut>(detail::handle(a), detail::handle(b), detail::handle(out), shape,
                                                detail::FromZero{}, post, site);
}

/// The same, added to the tiles of `so_far`, for an inner dimension that comes in several blocks.
template <class PolicyA = Consumed, class PolicyB = Consumed, class PolicyOut = OutputPerTile, class A, class B,
          class Out, class SoFar, class Post = detail::NoPost>
SLUICE_INLINE constexpr void matmul(const A& a, const B& b, const Out& out, MatmulShape shape,
                                    const Accumulate<SoFar>& so_far, const Post& post = {}, detail::Site site = {}) {
    detail::matmul<PolicyA, PolicyB, PolicyOut>(detail::handle(a), detail::handle(b), detail::handle(out), shape,
                                                so_far, post, site);
}

}  // namespace sluice
