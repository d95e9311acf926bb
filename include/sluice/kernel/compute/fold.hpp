// The sum or the maximum of the tiles that a gather brings, element by element.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/operands.hpp>
#include <sluice/kernel/compute/dest.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/values.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// Combines the tiles that a gather has collected from several cores. The result is one tile with the SUM or the MAX of
/// the first `filled` tiles, element by element, and goes through `post(tile)`. `filled` may arrive at run time, and is
/// clamped to between 1 and `slots`.
/// Buffers: waits for `slots` tiles of `input` at once and pops them all. Reserves and pushes one tile of `output`.
/// Cost: two inits and one pack a call; one unpack a filled tile, and one vector function for each after the first.
/// Example: fold_slots<SUM>(cb.slots, cb.sum, 4, args.members);
template <ReduceOp Op, class In, class Out, class Filled, class Post = detail::NoPost>
SLUICE_INLINE constexpr void fold_slots(const In& input, const Out& output, std::uint32_t slots, const Filled& filled,
                                        const Post& post = {}, detail::Site site = {}) {
    static_assert(Op != AVG, "sluice [usage]: fold_slots takes SUM or MAX. Fix: multiply the SUM in the post-op.");
    using Function = std::conditional_t<Op == MAX, functions::Max, functions::Add>;
    const auto in = detail::handle(input);
    const auto out = detail::handle(output);
    const auto core = in.compute(site);
    const auto from = detail::input<Consumed>(core, in, slots);
    const auto to = detail::output<OutputPerTile>(core, out, 1);
    core.refuse_if(slots == 0, detail::Problem::empty_reduce, in);
    core.load_init(in);
    to.begin();
    from.begin();
    core.acquire();
    core.load_one(in, 0U, 0);
    core.template function_init<Function>();
    core.loop(larger(smaller(filled, slots), 1U) - 1U, [&](std::uint32_t other) SLUICE_INLINE {
        core.load_one(in, other + 1, 1);
        core.template function<Function>(0, 1, detail::Slot{1});
    });
    from.end();
    detail::run_post(core, out, post, 1);
    to.pack_chunk(0, 1);
}

}  // namespace sluice
