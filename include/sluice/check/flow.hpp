// Decides whether the kernels deadlock, by running one schedule against the buffers' real capacities.
//
// Each buffer has one producer and one consumer, and a call blocks until it can go on, so the kernels form a Kahn
// process network with bounded channels. Such a network is determinate: if one schedule terminates, all do. The run is
// therefore free to pick its schedule. It also uses loop acceleration: a stretch that has run once is repeated in one
// step, as often as the trip counts and the fill levels allow. So a loop costs the same however long it is.
#pragma once

#include <sluice/check/demand.hpp>
#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// The state of one open loop. A kernel with none `left` and some `more` stands between two passes, at the loop's
/// `end`.
struct Frame {
    std::uint32_t left;  ///< Passes that are alike, with the present one.
    std::uint32_t more;  ///< What stands for those after them, or zero if there are none.
};

/// A kernel's program counter, and its stack of open loops.
struct Place {
    std::uint32_t step;
    std::uint32_t stop;
    std::uint32_t depth;
    std::uint32_t shallowest;  ///< The least depth in this round.
    Frame frames[max_depth];
};

/// How many pages a buffer holds, and the slack that bounds how often a round can be repeated.
struct Level {
    std::int64_t fill;
    std::uint32_t tag;  ///< What else the world knows of the buffer. A stretch can run again only if it recurs.
    /// How much emptier, and how much fuller, it could have been in this round without blocking a step.
    std::int64_t spare_filled;
    std::int64_t spare_free;
};

enum class Outcome : std::uint8_t { ended, stuck, gave_up };

/// A round-robin interpreter of a trace. The `World` says which kernels and buffers there are, and what the trip counts
/// are: `GivenCounts` for concrete arguments, `Induction` for symbolic ones, and `ManyCores` for a whole launch.
/// one_core.hpp shows what a world provides. Kernels are numbered core by core, and so are buffers.
template <class World>
class Flow {
public:
    /// The state after a round, in which each kernel ran until it blocked.
    struct State {
        typename World::template PerKernel<Place> at;
        typename World::template PerBuffer<Level> levels;
    };

    State now = {};

    constexpr explicit Flow(World& world)
        : world_(world), trace_(world.trace()), kernels_(world.kernels()), buffers_(world.buffers()) {
        world.make_room(now);
        for (std::uint32_t k = 0; k < kernels_; ++k) {
            now.at[k].step = trace_.starts[k % kernel_count];
            now.at[k].stop = trace_.stops[k % kernel_count];
        }
    }

    /// Runs rounds until all kernels have ended, none can move, or the world's budget is spent. `now` then has the
    /// spare room of the last round alone.
    constexpr Outcome run() {
        while (world_.allows_round()) {
            for (std::uint32_t b = 0; b < buffers_; ++b) {
                now.levels[b].spare_filled = now.levels[b].spare_free = ample;
            }
            bool moved = false;
            bool ended = true;
            for (std::uint32_t k = 0; k < kernels_; ++k) {
                now.at[k].shallowest = now.at[k].depth;
                moved = advance(k) || moved;
                ended = ended && has_ended(k);
            }
            moved = !ended && (moved || world_.unstick(*this));
            if (moved) {
                remember();
            }
            world_.end_round(*this);
            if (!moved) {
                return !world_.allows_round() ? Outcome::gave_up : (ended ? Outcome::ended : Outcome::stuck);
            }
        }
        return Outcome::gave_up;
    }

    constexpr bool has_ended(std::uint32_t kernel) const { return now.at[kernel].step == now.at[kernel].stop; }
    constexpr const Step& step_of(std::uint32_t kernel) const { return trace_.steps[now.at[kernel].step]; }

    /// How many times in a row `buffer` can meet `asked`, up to `limit`.
    constexpr std::int64_t can_meet(std::uint32_t buffer, const Demand& asked, std::int64_t limit) const {
        const Level& level = now.levels[buffer];
        if constexpr (World::tags_add_pages) {
            if (level.tag != 0) {
                return world_.can_meet(buffer, level, asked, limit);
            }
        }
        const std::int64_t filled = level.fill - asked.filled;
        const std::int64_t free = world_.capacity(buffer) - level.fill - asked.free;
        if (filled < 0 || free < 0) {
            return 0;
        }
        return asked.change == 0 || limit == 1
                   ? limit
                   : least(limit, 1 + (asked.change < 0 ? filled / -asked.change : free / asked.change));
    }

    constexpr void meet(std::uint32_t buffer, const Demand& asked) {
        Level& level = now.levels[buffer];
        const bool known = !World::tags_add_pages || level.tag == 0;
        const std::int64_t filled = known ? level.fill - asked.filled : 0;
        const std::int64_t free = known ? world_.capacity(buffer) - level.fill - asked.free : 0;
        level.spare_filled = filled < level.spare_filled ? filled : level.spare_filled;
        level.spare_free = free < level.spare_free ? free : level.spare_free;
        level.fill += asked.change;
    }

    /// Makes a reserve, a push, a wait or a pop, unless it blocks.
    constexpr bool move_pages(std::uint32_t buffer, const Step& step) {
        const Demand asked = demand_of(step);
        if (can_meet(buffer, asked, 1) == 0) {
            return false;
        }
        meet(buffer, asked);
        return true;
    }

private:
    static constexpr std::uint32_t remembered = 64;
    static constexpr std::int64_t ample = 0x7fffffff;

    constexpr const State& past(std::uint32_t back) const { return past_[(rounds_ - back) % remembered]; }

    constexpr void remember() {
        for (std::uint32_t back = 1; back <= least<std::uint64_t>(rounds_, remembered); ++back) {
            const State& then = past(back);
            std::uint32_t alike = 0;
            while (alike < kernels_ && then.at[alike].step == now.at[alike].step) {
                ++alike;
            }
            if (alike == kernels_ && run_again(back)) {
                break;
            }
        }
        past_[rounds_++ % remembered] = now;
    }

    /// Runs a kernel until it blocks, and says whether it moved. One that could go on through a loop's passes for long
    /// is stopped too, so that `run_again` sees them recur.
    constexpr bool advance(std::uint32_t kernel) {
        Place& at = now.at[kernel];
        bool moved = false;
        for (std::uint32_t turns = 0; at.step != at.stop && turns < 4; moved = true) {
            const Step& step = trace_.steps[at.step];
            if (step.verb == Verb::end) {
                Frame& frame = at.frames[at.depth - 1];
                if (frame.left != 0) {
                    turns += --frame.left != 0 && world_.goes_stepwise(step.other) ? 1 : 0;
                } else if (frame.more != 0 && !world_.take_passes(kernel, step.other, frame)) {
                    break;
                }
                next_pass(kernel, step.other);
            } else if (step.flows == 0) {
                at.step = (step.verb == Verb::loop ? step.other : at.step) + 1;
            } else if (step.verb == Verb::loop) {
                at.frames[at.depth++] = world_.begin_loop(kernel, step);
                next_pass(kernel, at.step);
            } else if (world_.take_step(*this, kernel, step)) {
                ++at.step;
            } else {
                break;
            }
        }
        return moved;
    }

    /// Makes at once all the passes of a loop that would not block, and steps into the next, or out of the loop.
    constexpr void next_pass(std::uint32_t kernel, std::uint32_t head) {
        Place& at = now.at[kernel];
        Frame& frame = at.frames[at.depth - 1];
        const Step& loop = trace_.steps[head];
        if (frame.left > 1 && !world_.goes_stepwise(head)) {
            const std::uint32_t base = world_.first_buffer(kernel);
            std::int64_t count = frame.left;
            Demand asked[max_buffers] = {};
            for (BufferSet rest = loop.flows; rest != 0 && count != 0; rest &= rest - 1) {
                const std::uint32_t b = first_in(rest);
                asked[b] = demand(trace_, head + 1, loop.other, only(b), Side::both, world_.valuation(kernel));
                count = can_meet(base + b, asked[b], count);
            }
            for (BufferSet rest = loop.flows; rest != 0 && count != 0; rest &= rest - 1) {
                meet(base + first_in(rest), times(asked[first_in(rest)], count));
            }
            frame.left -= static_cast<std::uint32_t>(count);
        }
        if (frame.left != 0 || frame.more != 0) {
            at.step = frame.left != 0 ? head + 1 : loop.other;
        } else {
            at.step = loop.other + 1;
            at.shallowest = least(at.shallowest, --at.depth);
        }
    }

    /// For a kernel that stands where it stood `back` rounds ago: the depth of the loop in which it has stayed since.
    constexpr std::uint32_t depth_kept(std::uint32_t kernel, std::uint32_t back) const {
        std::uint32_t depth = now.at[kernel].shallowest;
        for (std::uint32_t i = 1; i < back; ++i) {
            depth = least(depth, past(i).at[kernel].shallowest);
        }
        return depth;
    }

    /// How often the kernels have passes left to repeat the last `back` rounds. Each must have made only alike passes
    /// of one loop in them.
    constexpr std::int64_t repeats_left(std::uint32_t back) const {
        std::int64_t count = -1;
        for (std::uint32_t k = 0; k < kernels_ && count != 0; ++k) {
            const Place& at = now.at[k];
            const std::uint32_t depth = depth_kept(k, back);
            for (std::uint32_t d = depth == 0 ? 0 : depth - 1; d < at.depth; ++d) {
                const Frame& frame = at.frames[d];
                const Frame& then = past(back).at[k].frames[d];
                if (frame.more != then.more || (frame.left != then.left && (d >= depth || frame.left == 0))) {
                    return 0;
                }
                if (frame.left != then.left) {
                    const std::int64_t possible = (frame.left - 1) / (then.left - frame.left);
                    count = count < 0 ? possible : least(count, possible);
                }
            }
        }
        return most<std::int64_t>(count, 0);
    }

    /// The level of a buffer, with its spare room over the last `back` rounds.
    constexpr Level level_over(std::uint32_t buffer, std::uint32_t back) const {
        Level level = now.levels[buffer];
        for (std::uint32_t i = 1; i < back; ++i) {
            const Level& then = past(i).levels[buffer];
            level.spare_filled = then.spare_filled < level.spare_filled ? then.spare_filled : level.spare_filled;
            level.spare_free = then.spare_free < level.spare_free ? then.spare_free : level.spare_free;
        }
        return level;
    }

    /// The kernels stand where they stood `back` rounds ago. This runs those rounds again as often as it can.
    constexpr bool run_again(std::uint32_t back) {
        const State& then = past(back);
        std::int64_t count = repeats_left(back);
        for (std::uint32_t b = 0; b < buffers_ && count != 0; ++b) {
            const std::int64_t change = now.levels[b].fill - then.levels[b].fill;
            if (now.levels[b].tag != then.levels[b].tag) {
                count = 0;
            } else if (change != 0) {
                const Level level = level_over(b, back);
                count = least(count, change < 0 ? level.spare_filled / -change : level.spare_free / change);
            }
        }
        if (count == 0) {
            return false;
        }
        for (std::uint32_t b = 0; b < buffers_; ++b) {
            const std::int64_t drift = count * (now.levels[b].fill - then.levels[b].fill);
            const Level level = level_over(b, back);
            now.levels[b] = {level.fill + drift, level.tag, level.spare_filled + (drift < 0 ? drift : 0),
                             level.spare_free - (drift > 0 ? drift : 0)};
        }
        for (std::uint32_t k = 0; k < kernels_; ++k) {
            Place& at = now.at[k];
            at.shallowest = depth_kept(k, back);
            if (at.shallowest != 0) {
                std::uint32_t& left = at.frames[at.shallowest - 1].left;
                left -= static_cast<std::uint32_t>(count) * (then.at[k].frames[at.shallowest - 1].left - left);
            }
        }
        return true;
    }

    World& world_;
    const Trace& trace_;
    std::uint32_t kernels_;
    std::uint32_t buffers_;
    std::uint64_t rounds_ = 0;
    State past_[remembered] = {};
};

}  // namespace sluice::detail
