// Work on tiles while they are in DEST: the post-ops of the helpers, and `in_dest` for a step of one's own.
//
// A tile is 32x32 elements. The unpacker reads tiles from a circular buffer, the matrix unit and the vector unit
// compute into the register file DEST, and the packer writes DEST to another buffer. DEST holds 8 tiles, half as many
// with `fp32_dest` and twice as many with `full_sync`, so a helper works in chunks of that size. An init configures the
// units for one kind of operation. A post-op is a helper's optional last argument, such as `[](auto x) { x.relu(); }`,
// which changes the results in DEST before they are packed.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/functions/dest_tile.hpp>
#include <sluice/kernel/repeat.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// The DEST register file, as the body of `in_dest` gets it. Each slot holds one tile.
template <class Core>
class Dest {
public:
    constexpr explicit Dest(Core core) : core_(core) {}

    /// Names the tile in `slot`, so that a vector function can use it. It touches no buffer and issues no work.
    /// Example: dest[0].fill(0.0F);
    SLUICE_INLINE constexpr DestTile<Core> operator[](std::uint32_t slot) const { return {core_, slot}; }

    /// Copies tile `index` of `buffer`, counted from the front, to `slot`, and returns that tile. The index may come
    /// from a `repeat`.
    /// Buffers: neither waits nor pops. The caller must have waited for the tile.
    /// Cost: one unpack and one init. An op skips the init while it still holds.
    /// Example: dest.load(0, cb.a).max(dest.load(1, cb.b));
    template <class Cb, class Index = std::uint32_t>
    SLUICE_INLINE constexpr DestTile<Core> load(std::uint32_t slot, const Cb& buffer, const Index& index = 0,
                                                detail::Site site = {}) const {
        const auto in = detail::handle(buffer);
        Core core = core_;
        core.move_to(site);
        core.load_init(in);
        core.load_one(in, index, slot);
        return {core, slot};
    }

    /// Like `load`, but keeps a NaN, which `load` turns into an infinity. It needs `fp32_dest`.
    /// Buffers: as `load`.
    /// Cost: as `load`, and a change of the source register's format before and after.
    /// Example: dest.load_exact(0, cb.a).abs();
    template <class Cb, class Index = std::uint32_t>
    SLUICE_INLINE constexpr DestTile<Core> load_exact(std::uint32_t slot, const Cb& buffer, const Index& index = 0,
                                                      detail::Site site = {}) const {
        Core core = core_;
        core.move_to(site);
        core.load_exact(detail::handle(buffer), index, 0, slot, 1, NONE);
        return {core, slot};
    }

private:
    Core core_;
};

/// What `accumulate` returns.
template <class Cb>
struct Accumulate {
    Cb buffer;
};

/// An argument that makes `reduce` or `matmul` continue from the earlier results in `buffer`, which may be its output.
/// Buffers: that helper waits for one tile of `buffer` for each result, and pops it.
/// Cost: one more unpack a result, and the helper repeats its init each time that it fills DEST.
/// Example: matmul(cb.a, cb.b, cb.sum, {2, 4, 2}, accumulate(cb.sum));
template <class Cb>
SLUICE_INLINE constexpr auto accumulate(const Cb& buffer) {
    return Accumulate<decltype(detail::handle(buffer))>{detail::handle(buffer)};
}

namespace detail {

struct NoPost {};
struct FromZero {};

/// Tiles of DEST of which only the part `Needed` counts.
template <Part Needed, class Core>
SLUICE_INLINE constexpr auto results_in(Core core, std::uint32_t slot, std::uint32_t count = 1) {
    if constexpr (Needed == Part::all) {
        return DestTile<Core>(core, slot, count);
    } else {
        return DestTile<PartEngine<Core, Needed>>({core}, slot, count);
    }
}

/// Applies a helper's post-op to the first `size` tiles of DEST. One without state treats them all alike, so it is
/// called once and each of its steps needs one init.
template <Part Needed = Part::all, class Core, class Cb, class Post>
SLUICE_INLINE constexpr void run_post([[maybe_unused]] Core core, [[maybe_unused]] Cb out,
                                      [[maybe_unused]] const Post& post, [[maybe_unused]] std::uint32_t size) {
    if constexpr (lacks_parameter<Post, DestTile<Core>>) {
        core.template forbid<Problem::no_parameter>(out);
    } else if constexpr (!std::is_same_v<Post, NoPost>) {
        core.template needs_no_handle<Post>();
        if constexpr (holds_only_values<Post>) {
            call_afresh(post, results_in<Needed>(core, 0, size));
        } else {
            core.loop(size,
                      [&](std::uint32_t slot) SLUICE_INLINE { call_afresh(post, results_in<Needed>(core, slot)); });
        }
    }
}

/// Moves `size` tiles from the front of a buffer to DEST, from `slot` on.
template <class Core, class Cb>
SLUICE_INLINE constexpr void take_into_dest(Core core, Cb cb, std::uint32_t slot, std::uint32_t size) {
    core.load_init(cb);
    core.loop(size, [&](std::uint32_t i) SLUICE_INLINE {
        core.wait(cb, 1);
        core.load(cb, 0, slot + i);
        core.pop(cb, 1);
    });
}

}  // namespace detail

/// A compute step of your own. It acquires DEST, calls `body(dest)` with a `Dest`, and packs the first `tiles` slots,
/// each of which the body must load or fill. The body may `repeat`, but cannot call a helper that acquires DEST itself.
/// Buffers: reserves and pushes `tiles` tiles of `output`, one by one. Waiting for what the body loads, and popping it,
///   is up to you.
/// Cost: what the body issues, and one pack a tile.
/// Example:
///     wait(cb.a, 2);
///     in_dest(cb.out, 1, [=](auto dest) { dest.load(0, cb.a, 0).max(dest.load(1, cb.a, 1)); });
///     pop(cb.a, 2);
template <class Out, class Body>
SLUICE_INLINE constexpr void in_dest(const Out& output, std::uint32_t tiles, const Body& body, detail::Site site = {}) {
    const auto out = detail::handle(output);
    auto core = out.compute(site);
    const auto to = detail::output<OutputPerTile>(core, out, tiles);
    to.begin();
    core.acquire();
    if constexpr (detail::lacks_parameter<Body, Dest<decltype(core)>>) {
        core.template forbid<detail::Problem::no_parameter>(out);
    } else {
        core.template lend_dest<Dest>(out, body);
    }
    core.move_to(site);
    to.pack_chunk(0, tiles);
}

/// Configures the compute processors for the formats of `input` and `output`. Make it the first call of a plain
/// `kernel_main()` that does not call tt-metal's own start-up. An op's kernels never call it.
/// Buffers: neither waits, pops nor pushes.
/// Cost: one full hardware init.
/// Example: start_compute(0, 16);
template <class In, class Out>
SLUICE_INLINE inline void start_compute(const In& input, const Out& output) {
    const auto in = detail::handle(input);
    in.compute({}).start(in, detail::handle(output));
}

}  // namespace sluice
