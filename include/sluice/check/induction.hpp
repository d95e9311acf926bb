// Proves that the kernels of a derived trace terminate for all arguments, by symbolic execution with induction over
// loops.
//
// The kernels run as in any `Flow`, but stop at a loop whose trip count is a polynomial. Once none can move, some of
// them make one symbolic pass together. The loop invariant is that each buffer's fill level stays the same, or changes
// by a fixed amount for which there is room. If the pass keeps it, the kernels can make any number of such passes.
// Failing that, one kernel peels off a pass that it is known to have left. Failing that too, the proof splits cases:
// the rest of the run is made twice, with a condition assumed and then denied.
#pragma once

#include <sluice/check/counts/algebra.hpp>
#include <sluice/check/counts/settle.hpp>
#include <sluice/check/standstill.hpp>

#include <cstdint>

namespace sluice::detail {

/// The `World` of a `Flow` whose trip counts and fill levels are symbolic. `Flow` calls `unstick` when no kernel can
/// move, and the induction step is made there.
class Induction : public Standstill {
public:
    using Run = Flow<Induction>;
    static constexpr bool tags_add_pages = true;

    /// `cases` limits how deeply case splits nest. `rounds_left` is a budget of work that the caller shares.
    constexpr Induction(const Trace& trace, Algebra& algebra, std::uint32_t cases, std::uint32_t& rounds_left)
        : Standstill(trace, algebra, rounds_left), cases_left_(cases) {
        for (std::uint32_t i = 0; i < trace.size; ++i) {
            if (const Step& step = trace.steps[i]; step.passes.index != 0 && step.passes.fewest == step.count) {
                unlike_passes_ = gcd(unlike_passes_, step.count);
            }
        }
    }

    /// Whether all kernels are shown to terminate, and to leave pages only in buffers that are declared constant.
    constexpr bool ends_clean() {
        Goal goal{true};
        goal_ = &goal;
        const bool ends = finish(Run(*this).now);
        goal_ = nullptr;
        return ends && !algebra_.has_failed();
    }

    /// Where a kernel stood when the run came to a stop.
    constexpr const Party& obstacle() const { return obstacle_; }

    constexpr bool allows_round() const { return rounds_left_ != 0; }
    constexpr Valuation& valuation(std::uint32_t /*kernel*/) { return no_values_; }
    constexpr bool goes_stepwise(std::uint32_t head) const { return trace_.steps[head].passes.holds_symbol; }

    constexpr Frame begin_loop(std::uint32_t /*kernel*/, const Step& loop) {
        if (loop.passes.symbol != 0) {
            return {0, loop.passes.symbol};
        }
        return may_join(loop.count) ? Frame{0, algebra_.keep(Polynomial::of(loop.count))} : Frame{loop.count, 0};
    }

    constexpr bool take_passes(std::uint32_t /*kernel*/, std::uint32_t head, Frame& frame) {
        if (open_at_[frame.more] == algebra_.version()) {
            return false;
        }
        const Polynomial rest = settled(algebra_, rest_of(frame));
        const bool is_none = algebra_.holds(-rest);
        frame.more = is_none ? 0 : algebra_.keep(rest);
        if (!is_none && rest.is_constant() && trace_.steps[head].passes.index == 0 && !may_join(rest.constant())) {
            release(frame);
        }
        open_at_[frame.more] = frame.more == 0 || rest.is_constant() ? 0 : algebra_.version();
        return frame.left != 0 || frame.more == 0;
    }

    constexpr std::int64_t can_meet(std::uint32_t buffer, const Level& level, const Demand& asked,
                                    std::int64_t limit) const {
        const Polynomial fill = settled(algebra_, fill_of(level));
        const auto meets = [&](const Demand& all) {
            return (all.filled == 0 || algebra_.holds(fill - all.filled)) &&
                   (all.free == 0 || algebra_.holds(-fill + (capacity(buffer) - all.free)));
        };
        if (!meets(asked)) {
            return 0;
        }
        return limit > 1 && meets(times(asked, limit)) ? limit : 1;
    }

    constexpr bool unstick(Run& run) {
        bool may_drift = false;
        match_quotients(run);
        if (pass_some_loop(run, false, may_drift) || (may_drift && pass_some_loop(run, true, may_drift))) {
            return true;
        }
        const std::uint32_t kernel = next_to_move(run);
        if (kernel == no_kernel || !stands(run, kernel) || loop_of(run, kernel).passes.index != 0 ||
            !algebra_.holds(rest_of(frame_of(run, kernel)) - 1)) {
            return false;
        }
        release(frame_of(run, kernel));
        run.now.at[kernel].step = run.step_of(kernel).other + 1;
        return true;
    }

    constexpr void end_round(const Run& run) {
        rounds_left_ -= rounds_left_ == 0 ? 0 : 1;
        for (std::uint32_t b = 0; !goal_->is_end && b < buffers(); ++b) {
            narrow(goal_->levels[b], run.now.levels[b]);
        }
    }

private:
    using State = Run::State;

    /// What a run must leave. It also gathers the spare room of all its rounds.
    struct Goal {
        bool is_end = false;  ///< Of the kernels, and not of a pass.
        Level levels[max_buffers] = {};
        bool missed = false;  ///< The run ended, but with other levels, which then replace these.
    };

    /// Passes that some kernels make together: `times` times, each makes its `share` of passes.
    struct Joint {
        Polynomial times;
        std::uint32_t index;  ///< If passes differ, the index that the kernels share.
        Polynomial shares[kernel_count];
    };

    static constexpr void narrow(Level& level, const Level& other) {
        level.spare_filled = other.spare_filled < level.spare_filled ? other.spare_filled : level.spare_filled;
        level.spare_free = other.spare_free < level.spare_free ? other.spare_free : level.spare_free;
    }

    /// A constant loop whose passes differ is passed by induction too, so those that might go with it wait for it.
    constexpr bool may_join(std::int64_t passes) const { return unlike_passes_ > 1 && passes % unlike_passes_ == 0; }

    constexpr void set_fill(Level& level, const Polynomial& fill) {
        level.fill = fill.constant();
        level.tag = algebra_.keep(fill - level.fill);
    }

    /// Lets a kernel make one pass, or all if their number is a constant.
    constexpr void release(Frame& frame) {
        const Polynomial& rest = rest_of(frame);
        frame.left = static_cast<std::uint32_t>(rest.is_constant() ? least(rest.constant(), Bounds::unbounded) : 1);
        frame.more = algebra_.keep(rest - frame.left);
    }

    /// Runs from `start` to the goal, in as many cases as it takes.
    constexpr bool finish(const State& start) {
        Run run(*this);
        run.now = start;
        const Outcome outcome = run.run();
        if (outcome != Outcome::stuck) {
            return outcome == Outcome::ended && meets_goal(run.now);
        }
        for (std::uint32_t k = 0; goal_->is_end && obstacle_.kernel == nobody && k < kernel_count; ++k) {
            obstacle_ = run.has_ended(k) ? Party{} : Trace::party(k, run.step_of(k));
        }
        const Polynomial condition = cases_left_ == 0 ? Polynomial{} : open_condition(run);
        if (condition.size == 0) {
            return false;
        }
        --cases_left_;
        const bool both = finish_if(-condition - 1, run.now) && finish_if(condition, run.now);
        ++cases_left_;
        return both;
    }

    constexpr bool finish_if(const Polynomial& not_negative, const State& start) {
        const Algebra::Mark mark = algebra_.mark();
        algebra_.assume(not_negative);
        const bool ends = algebra_.is_absurd() || finish(start);
        algebra_.forget(mark);
        return ends;
    }

    constexpr bool meets_goal(const State& state) {
        bool meets = true;
        for (std::uint32_t b = 0; b < buffers() && meets; ++b) {
            const Level& level = state.levels[b];
            const Level& wanted = goal_->levels[b];
            meets = (level.fill == wanted.fill && level.tag == wanted.tag) ||
                    (goal_->is_end && trace_.buffers.at[b].is_constant) ||
                    is_always_zero(algebra_, fill_of(level) - fill_of(wanted), cases_left_);
        }
        for (std::uint32_t b = 0; b < buffers() && !meets; ++b) {
            goal_->levels[b] = state.levels[b];
            goal_->missed = true;
        }
        return meets;
    }

    /// Tries for `times` what each kernel has left, and then each product of unknowns in that.
    constexpr bool pass_some_loop(Run& run, bool drifts, bool& may_drift) {
        const Algebra::Mark mark = algebra_.mark();
        std::uint32_t most_terms = 0;
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            if (stands(run, k)) {
                algebra_.assume(rest_of(frame_of(run, k)));
                most_terms = most(most_terms, rest_of(frame_of(run, k)).size);
            }
        }
        Symbol tried[kernel_count * (Polynomial::capacity + 1)] = {};
        std::uint32_t tries = 0;
        bool passed = false;
        for (std::uint32_t part = 0; part <= most_terms && !passed; ++part) {
            for (std::uint32_t k = 0; k < kernel_count && !passed; ++k) {
                if (!stands(run, k) || part > rest_of(frame_of(run, k)).size) {
                    continue;
                }
                const Polynomial rest = rest_of(frame_of(run, k));
                const std::uint32_t index = loop_of(run, k).passes.index;
                const Polynomial times = part == 0 ? rest : Polynomial::of(1, rest.terms[rest.size - part].atoms);
                const Symbol symbol = algebra_.keep(times);
                bool is_new = index != 0 ? part == 0 : !times.is_constant();
                for (std::uint32_t i = 0; i < tries && is_new; ++i) {
                    is_new = tried[i] != symbol;
                }
                if (is_new) {
                    tried[tries++] = symbol;
                    passed = pass_times(run, times, drifts, may_drift);
                }
            }
        }
        algebra_.forget(mark);
        return passed;
    }

    /// Tries each group of the kernels that can take part, before any part of it.
    constexpr bool pass_times(Run& run, const Polynomial& times, bool drifts, bool& may_drift) {
        const Algebra::Mark mark = algebra_.mark();
        algebra_.assume(times - 1);
        bool passed = false;
        bool has_large_share = true;
        for (std::int64_t limit = 0; limit < 2 && has_large_share && !passed; ++limit) {
            Joint all{times, 0, {}};
            unsigned able = 0;
            has_large_share = false;
            for (std::uint32_t k = 0; k < kernel_count; ++k) {
                const std::uint32_t index = stands(run, k) ? loop_of(run, k).passes.index : 0;
                if (index != 0 && rest_of(frame_of(run, k)) == times && (all.index == 0 || all.index == index) &&
                    (algebra_.atom(index).own_bit & open_indices_) == 0) {
                    all.index = index;
                    all.shares[k] = Polynomial::of(1);
                } else if (index == 0 && stands(run, k)) {
                    all.shares[k] = share_of(rest_of(frame_of(run, k)), times, limit);
                }
                able |= all.shares[k].size != 0 ? 1U << k : 0;
                has_large_share = has_large_share || algebra_.highest(all.shares[k]) > 1;
            }
            for (unsigned group = able; group != 0 && !passed; group = (group - 1) & able) {
                passed = may_balance(run, times, group) && pass_together(run, all, group, drifts, may_drift);
            }
        }
        algebra_.forget(mark);
        return passed;
    }

    constexpr bool pass_together(Run& run, const Joint& joint, unsigned group, bool drifts, bool& may_drift) {
        State start = run.now;
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            const std::uint32_t end = run.now.at[k].step;
            if ((group >> k & 1U) == 0) {
                start.at[k] = {};
            } else if (loop_of(run, k).passes.index != 0) {
                start.at[k] = {run.step_of(k).other + 1, end + 1, 1, 1, {{1, 0}}};
            } else {
                start.at[k] = {end, end + 1, 1, 1, {{0, algebra_.keep(joint.shares[k])}}};
            }
        }
        Goal goal;
        for (std::uint32_t b = 0; b < buffers(); ++b) {
            goal.levels[b] = start.levels[b];
        }
        if (!make_pass(start, goal, joint.index) &&
            !(goal.missed && drift(run, start, goal, joint, drifts, may_drift))) {
            return false;
        }
        for (std::uint32_t b = 0; b < buffers(); ++b) {
            narrow(run.now.levels[b], goal.levels[b]);
        }
        for (std::uint32_t k = 0; k < kernel_count; ++k) {
            if ((group >> k & 1U) != 0) {
                Frame& frame = frame_of(run, k);
                frame.more = algebra_.keep(simplest(algebra_, rest_of(frame) - joint.shares[k] * joint.times));
            }
        }
        return true;
    }

    constexpr bool make_pass(const State& start, Goal& goal, std::uint32_t index) {
        const std::uint64_t own_bit = algebra_.atom(index).own_bit;
        Goal* const outer = goal_;
        goal_ = &goal;
        open_indices_ |= own_bit;
        const bool ends = finish(start);
        open_indices_ &= ~own_bit;
        goal_ = outer;
        return ends;
    }

    /// The first pass from `start` left the levels in `goal`. This shows that each pass changes them by as much.
    constexpr bool drift(Run& run, State start, Goal& goal, const Joint& joint, bool drifts, bool& may_drift) {
        const auto change_of = [&](std::uint32_t b) { return fill_of(goal.levels[b]) - fill_of(run.now.levels[b]); };
        for (std::uint32_t b = 0; b < buffers(); ++b) {
            const Polynomial change = change_of(b);
            const Polynomial last = fill_of(start.levels[b]) + change * joint.times;
            if (change.size != 0 && ((algebra_.indices_of(change) & algebra_.atom(joint.index).own_bit) != 0 ||
                                     !algebra_.holds(last) || !algebra_.holds(-last + capacity(b)))) {
                return false;
            }
        }
        may_drift = true;
        if (!drifts) {
            return false;
        }
        const bool once = algebra_.highest(joint.times) == 1;
        const Algebra::Mark mark = algebra_.mark();
        std::uint32_t index = joint.index;
        for (std::uint32_t number = max_depth;
             !once && (index == 0 || (algebra_.atom(index).own_bit & open_indices_) != 0); ++number) {
            index = algebra_.index_for(algebra_.keep(joint.times), number);
            if (algebra_.has_failed()) {
                return false;
            }
        }
        const Polynomial pass = once ? Polynomial{} : Polynomial::of(1, index);
        algebra_.assume(joint.times - 1 - pass);
        State end = run.now;
        for (std::uint32_t b = 0; b < buffers(); ++b) {
            const Polynomial change = change_of(b);
            goal.levels[b] = start.levels[b];
            if (change.size != 0) {
                const Polynomial first = fill_of(start.levels[b]);
                set_fill(start.levels[b], first + change * pass);
                set_fill(goal.levels[b], first + change * (pass + 1));
                set_fill(end.levels[b], first + change * joint.times);
                end.levels[b].spare_filled = end.levels[b].spare_free = 0;
            }
        }
        const bool passed = make_pass(start, goal, index);
        algebra_.forget(mark);
        run.now = passed ? end : run.now;
        return passed;
    }

    std::uint32_t cases_left_;
    std::uint32_t unlike_passes_ = 0;  ///< What divides each constant number of passes that differ.
    std::uint64_t open_indices_ = 0;   ///< A bit for the index of each pass that is being made.
    Goal* goal_ = nullptr;
    Party obstacle_ = {};
    std::uint32_t open_at_[Algebra::max_polynomials + 1] = {};  ///< The version in which each count last stayed open.
    Valuation no_values_ = {};
};

}  // namespace sluice::detail
