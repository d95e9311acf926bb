// Between row-major blocks and tiles. A block is 32 rows, and takes as many pages as it is tiles wide.
#pragma once

#include <sluice/kernel/handle.hpp>

#include <cstdint>

namespace sluice {

/// For each of `blocks` blocks: waits for `width` pages of `input`, pushes `width` tiles to `output` and pops the
/// pages. `blocks` may be a run-time argument. Where a block has fewer than 32 real rows, the rest become padding.
/// Float32 is cut to TF32 on the way.
template <class In, class Out, class Count = std::uint32_t>
SLUICE_DETAIL_INLINE constexpr void tilize(const In& input, std::uint32_t width, const Out& output,
                                           const Count& blocks = 1, detail::Site site = {}) {
    const auto in = detail::handle(input);
    const auto out = detail::handle(output);
    const auto core = in.compute(site);
    if constexpr (decltype(core)::is_native) {
        core.tilize_init(in, width, out);
    }
    core.loop(blocks, [&](std::uint32_t /*block*/) SLUICE_DETAIL_INLINE {
        core.wait(in, width);
        core.reserve(out, width);
        core.tilize(in, width, out);
        core.push(out, width);
        core.pop(in, width);
    });
    if constexpr (decltype(core)::is_native) {
        core.tilize_uninit(in, width, out);
    }
}

/// For each of `blocks` blocks: waits for `Width` tiles of `input`, pushes `Width` pages to `output` and pops the
/// tiles. `blocks` may be a run-time argument. Any width works; one with a divisor near DEST's size is fastest.
template <std::uint32_t Width, class In, class Out, class Count = std::uint32_t>
SLUICE_DETAIL_INLINE constexpr void untilize(const In& input, const Out& output, const Count& blocks = 1,
                                             detail::Site site = {}) {
    static_assert(Width > 0, "sluice: untilize needs a width of at least one tile");
    const auto in = detail::handle(input);
    const auto out = detail::handle(output);
    const auto core = in.compute(site);
    if constexpr (decltype(core)::is_native) {
        core.template untilize_init<Width>(in, out);
    }
    core.loop(blocks, [&](std::uint32_t /*block*/) SLUICE_DETAIL_INLINE {
        core.wait(in, Width);
        core.reserve(out, Width);
        core.template untilize<Width>(in, out);
        core.push(out, Width);
        core.pop(in, Width);
    });
    if constexpr (decltype(core)::is_native) {
        core.template untilize_uninit<Width>(in, out);
    }
}

}  // namespace sluice
