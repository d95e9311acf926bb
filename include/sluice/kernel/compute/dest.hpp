// Work on tiles while they are in DEST: the post-ops of the helpers, and `in_dest` for a step of one's own.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/functions/dest_tile.hpp>
#include <sluice/kernel/repeat.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// DEST, as the body of `in_dest` gets it.
template <class Core>
class Dest {
public:
    constexpr explicit Dest(Core core) : core_(core) {}

    SLUICE_INLINE constexpr DestTile<Core> operator[](std::uint32_t slot) const { return {core_, slot}; }

    /// Copies tile `index` of those waited for in `buffer` to `slot`. The index may come from a `repeat`.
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

    /// The same, but a NaN stays one, where `load` makes it an infinity. It needs `fp32_dest`.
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

/// Makes `reduce` or `matmul` start from the tiles in `buffer`, which it waits for and pops. That may be its output.
template <class Cb>
struct Accumulate {
    Cb buffer;
};

template <class Cb>
SLUICE_INLINE constexpr auto accumulate(const Cb& buffer) {
    return Accumulate<decltype(detail::handle(buffer))>{detail::handle(buffer)};
}

namespace detail {

struct NoPost {};
struct FromZero {};

/// Applies a helper's post-op to the first `size` tiles of DEST. One without state treats them all alike, so it is
/// called once and each of its steps needs one init.
template <class Core, class Cb, class Post>
SLUICE_INLINE constexpr void run_post([[maybe_unused]] Core core, [[maybe_unused]] Cb out,
                                      [[maybe_unused]] const Post& post, [[maybe_unused]] std::uint32_t size) {
    if constexpr (lacks_parameter<Post, DestTile<Core>>) {
        core.template forbid<Problem::no_parameter>(out);
    } else if constexpr (!std::is_same_v<Post, NoPost>) {
        core.template needs_no_handle<Post>();
        if constexpr (holds_only_values<Post>) {
            call_afresh(post, DestTile<Core>(core, 0, size));
        } else {
            core.loop(size, [&](std::uint32_t slot) SLUICE_INLINE { call_afresh(post, DestTile<Core>(core, slot)); });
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

/// Takes DEST, calls `body(dest)`, and pushes the first `tiles` tiles of DEST to `output`, one by one. The body waits
/// for what it loads and pops it, and may `repeat`. It cannot call a helper that takes DEST itself.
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

/// Sets the compute processors up, as the first call of a plain `kernel_main()` that does not call tt-metal's own
/// start-up. An op's kernels never call it.
template <class In, class Out>
SLUICE_INLINE inline void start_compute(const In& input, const Out& output) {
    const auto in = detail::handle(input);
    in.compute({}).start(in, detail::handle(output));
}

}  // namespace sluice
