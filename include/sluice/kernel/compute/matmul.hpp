// The product of two blocks of tiles.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// Makes `matmul` add up the products of `count` pairs of blocks, which follow each other in its two buffers.
struct InBlocks {
    std::uint32_t count;
};

namespace detail {

/// Makes a product in pieces that each fill DEST.
template <class Core, class A, class B>
struct Product {
    Core core;
    A a;
    B b;
    MatmulShape shape;
    std::uint32_t rows;  ///< Of a piece.
    std::uint32_t cols;

    /// One step of the matrix unit takes tiles of `b` that follow each other, which a transposed one's do not.
    SLUICE_INLINE constexpr MatmulShape step() const {
        return shape.transposes_b ? MatmulShape{1, shape.inner, 1, true}
                                  : MatmulShape{rows, shape.inner, cols, shape.transposes_tiles};
    }

    SLUICE_INLINE constexpr void init() const { core.matmul_init(a, b, step()); }
    SLUICE_INLINE constexpr void uninit() const { core.matmul_uninit(a, b); }

    /// Adds to DEST the piece whose rows start at tile `first_a`, and whose columns start at `col`.
    SLUICE_INLINE constexpr void add_piece(std::uint32_t first_a, std::uint32_t col) const {
        core.loop(shape.inner, [&](std::uint32_t k) SLUICE_INLINE {
            core.loop(shape.transposes_b ? rows * cols : 1, [&](std::uint32_t slot) SLUICE_INLINE {
                const std::uint32_t tile_b =
                    shape.transposes_b ? (col + slot % cols) * shape.inner + k : k * shape.cols + col;
                core.matmul(a, first_a + slot / cols * shape.inner + k, b, tile_b, slot, step());
            });
        });
    }
};

/// If the tiles must leave `in_order`, a piece is several rows high only if it takes them whole.
template <class Core, class A, class B>
SLUICE_INLINE constexpr Product<Core, A, B> product_of(Core core, A a, B b, MatmulShape shape, bool by_rows,
                                                       bool in_order) {
    const std::uint32_t cols = largest_divisor(shape.cols, core.dest_tiles());
    const bool one_row = by_rows || (in_order && cols != shape.cols);
    return {core, a, b, shape, one_row ? 1 : largest_divisor(shape.rows, core.dest_tiles() / cols), cols};
}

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
    auto product = product_of(core, a, b, shape, finest_a == When::per_chunk || shape.transposes_b, true);
    const std::uint32_t piece = product.rows * product.cols;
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
        product.init();
    }
    to.begin();
    from_a.begin();
    from_b.begin();
    if (from_a.waits == When::per_chunk && multiplies && shape.cols > 1) {
        core.needs_waited(b, from_b.total);  // The first row reads all of `b`, before `a` has waited for its others.
    }
    core.chunks(shape.rows, product.rows, [&](std::uint32_t row, std::uint32_t /*size*/) SLUICE_INLINE {
        from_a.begin_chunk(row * shape.inner, shape.inner);
        const std::uint32_t first_a = from_a.begin_tile(row * shape.inner, 0);
        core.chunks(shape.cols, product.cols, [&](std::uint32_t col, std::uint32_t /*size*/) SLUICE_INLINE {
            core.acquire();
            if constexpr (accumulates) {
                take_into_dest(core, start.buffer, 0, piece);
            }
            if (inits_each_piece && multiplies) {
                product.init();
            }
            product.add_piece(first_a, col);
            if (inits_each_piece && multiplies) {
                product.uninit();
            }
            run_post(core, out, post, piece);
            to.pack_chunk(row * shape.cols + col, piece);
        });
        from_a.end_chunk(shape.inner);
    });
    to.end();
    from_a.end();
    from_b.end();
    if (!inits_each_piece && multiplies) {
        product.uninit();
    }
}

template <class A, class B, class Out, class Post>
SLUICE_INLINE constexpr void matmul_in_blocks(A a, B b, Out out, MatmulShape shape, std::uint32_t blocks,
                                              const Post& post, Site site) {
    const auto core = a.compute(site);
    const auto from_a = input<Consumed>(core, a, shape.rows * shape.inner);
    const auto from_b = input<Consumed>(core, b, shape.inner * shape.cols);
    const auto to = output<OutputBulk>(core, out, shape.rows * shape.cols);
    auto product = product_of(core, a, b, shape, false, false);
    const auto each_block = [&](const auto& multiply) SLUICE_INLINE {
        core.loop(blocks, [&](std::uint32_t block) SLUICE_INLINE {
            from_a.begin();
            from_b.begin();
            multiply(block);
            from_a.end();
            from_b.end();
        });
    };
    core.refuse_if(to.total == 0 || shape.inner == 0 || blocks == 0, Problem::empty_blocks, out);
    core.refuse_if(!std::is_same_v<Post, NoPost> && to.total > core.dest_tiles(), Problem::sum_leaves_dest, out,
                   to.total, core.dest_tiles());
    core.needs_apart_if(true, a, b);
    product.init();
    to.begin();
    if (to.total <= core.dest_tiles()) {
        core.acquire();
        each_block([&](std::uint32_t /*block*/) SLUICE_INLINE { product.add_piece(0, 0); });
        product.uninit();
        run_post(core, out, post, to.total);
        to.pack_chunk(0, to.total);
    } else {
        each_block([&](std::uint32_t block) SLUICE_INLINE {
            core.packer_adds(out, block != 0);
            core.chunks(shape.rows, product.rows, [&](std::uint32_t row, std::uint32_t /*size*/) SLUICE_INLINE {
                core.chunks(shape.cols, product.cols, [&](std::uint32_t col, std::uint32_t /*size*/) SLUICE_INLINE {
                    core.acquire();
                    product.add_piece(row * shape.inner, col);
                    core.hand_over();
                    core.loop(product.rows * product.cols, [&](std::uint32_t slot) SLUICE_INLINE {
                        core.pack(slot, out, (row + slot / product.cols) * shape.cols + col + slot % product.cols);
                    });
                    core.release();
                });
            });
        });
        core.packer_adds(out, false);
        product.uninit();
    }
    to.end();
}

}  // namespace detail

/// The matrix product `out = a @ b`. Its tiles go through `post(tile)` and leave row after row. Padding along the inner
/// dimension must be zero in one of the operands.
/// Buffers: by default, waits for all of `a` and of `b` and pops them at the end, and reserves and pushes `out` tile by
///   tile. The buffer of `b` must hold all of it. `a` may be `StreamingBatched`, with a row of tiles as its chunk.
/// Cost: `rows * inner * cols` tile products, and one pack a result. One init a call, or with a post-op one each time
///   that it fills DEST.
/// Example: matmul(cb.a, cb.b, cb.out, {2, 4, 2});
template <class PolicyA = Consumed, class PolicyB = Consumed, class PolicyOut = OutputPerTile, class A, class B,
          class Out, class Post = detail::NoPost>
SLUICE_INLINE constexpr void matmul(const A& a, const B& b, const Out& out, MatmulShape shape, const Post& post = {},
                                    detail::Site site = {}) {
    detail::matmul<PolicyA, PolicyB, PolicyOut>(detail::handle(a), detail::handle(b), detail::handle(out), shape,
                                                detail::FromZero{}, post, site);
}

/// `out = so_far + a @ b`. The buffers and cost are those of the plain `matmul` and of `accumulate`.
/// Example: matmul(cb.a, cb.b, cb.out, {2, 4, 2}, accumulate(cb.sum));
template <class PolicyA = Consumed, class PolicyB = Consumed, class PolicyOut = OutputPerTile, class A, class B,
          class Out, class SoFar, class Post = detail::NoPost>
SLUICE_INLINE constexpr void matmul(const A& a, const B& b, const Out& out, MatmulShape shape,
                                    const Accumulate<SoFar>& so_far, const Post& post = {}, detail::Site site = {}) {
    detail::matmul<PolicyA, PolicyB, PolicyOut>(detail::handle(a), detail::handle(b), detail::handle(out), shape,
                                                so_far, post, site);
}

/// A matrix product whose inner dimension arrives in `blocks.count` blocks of `shape.inner` tiles. The running sum
/// never passes through a source register, so it is not cut to TF32. It stays in DEST if it fits. Otherwise the packer
/// adds it up in `out`, which should then be float32, and a post-op is refused.
/// Buffers: for each block, waits for `rows * inner` tiles of `a` and `inner * cols` of `b`, and pops them. Reserves
///   `rows * cols` tiles of `out` at the start, and pushes them at the end.
/// Cost: one init a call, and `rows * inner * cols` tile products a block. Each result is packed once if the sum fits
///   DEST, and otherwise once a block.
/// Example: matmul(cb.a, cb.b, cb.out, {2, 4, 2}, InBlocks{8});
template <class A, class B, class Out, class Post = detail::NoPost>
SLUICE_INLINE constexpr void matmul(const A& a, const B& b, const Out& out, MatmulShape shape, InBlocks blocks,
                                    const Post& post = {}, detail::Site site = {}) {
    detail::matmul_in_blocks(detail::handle(a), detail::handle(b), detail::handle(out), shape, blocks.count, post,
                             site);
}

}  // namespace sluice
