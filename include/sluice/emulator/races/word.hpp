// The history of a word that may carry signals, and which of them a wait must have seen.
#pragma once

#include <sluice/emulator/races/order.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace sluice::detail::emu::races {

/// A signal without which a wait could not have passed.
struct Need {
    StepRef signal;
    std::int64_t room = 0;  ///< Other increments of this much would have let the wait pass without it.
    StepRef earlier{};      ///< Two accesses that only this signal orders, if any have been found.
    StepRef later{};
};

/// A wait that has passed. It is kept, since a signal that comes later in this run may have come before it in another.
struct Wait {
    u32 thread = 0;
    Site site;
    u32 wanted = 0;
    bool at_least = false;
    bool is_poll = false;  ///< What a poll waits for is not known, so `wanted` is only the value that it saw.
    Clock before{};
    Clock after{};
    std::vector<Need> needs{};

    bool passes_at(u32 value) const { return at_least ? value >= wanted : value == wanted; }
    bool precedes(const Step& step) const { return step.clock.of(thread) >= after.of(thread); }
};

/// The signals stand in the order in which they were started. State `n` is the word after the first `n` of them.
struct Word {
    struct Signal {
        StepRef step;
        u32 value;   ///< Of the word after it.
        u32 amount;  ///< If it adds.

        bool adds() const { return step->act == Act::add; }
    };

    /// What one of the core's threads has seen of the word.
    struct View {
        std::size_t known = 0;  ///< The signals before this state all precede the thread.
        std::size_t seen = 0;   ///< It can see no earlier state any more.
        std::size_t next = 0;   ///< The state that its next load gets.
    };

    std::optional<u32> value_in(std::size_t state) const { return state == 0 ? initial : signals[state - 1].value; }

    /// The view of `thread`, brought up to its clock.
    View& view(u32 thread, const Clock& clock) {
        View& own = views[thread % processors];
        if (after_last_set > own.known && signals[after_last_set - 1].step->has_finished_by(clock)) {
            own.known = after_last_set;
        }
        while (own.known < signals.size() && signals[own.known].step->has_finished_by(clock)) {
            ++own.known;
        }
        own.seen = std::max(own.seen, own.known);
        return own;
    }

    /// The first state from `state` on at which `wait` passes.
    std::optional<std::size_t> first_pass(const Wait& wait, std::size_t state) const {
        for (; state <= signals.size(); ++state) {
            if (const std::optional<u32> value = value_in(state); value && wait.passes_at(*value)) {
                return state;
            }
        }
        return std::nullopt;
    }

    /// A signal after `state` at which `wait` would no longer pass.
    const Signal* spoiler(const Wait& wait, std::size_t state) const {
        for (std::size_t end = wait.at_least ? after_last_set : signals.size(); state < end; ++state) {
            if (!wait.passes_at(signals[state].value)) {
                return &signals[state];
            }
        }
        return nullptr;
    }

    /// The signals from state `known` on without which the word cannot reach `wanted`, as it does in `state`.
    std::vector<Need> needs(std::size_t known, std::size_t state, u32 wanted) const {
        std::size_t first = state;
        bool counts_down = false;
        for (; first > known && signals[first - 1].adds(); --first) {
            counts_down = counts_down || static_cast<std::int32_t>(signals[first - 1].amount) < 0;
        }
        std::vector<Need> found;
        if (first > known && !has_rival(first - 1)) {
            found.push_back({signals[first - 1].step});
        }
        const bool takes_all = state == signals.size() && value_in(state) == wanted;
        for (std::size_t i = first; i < state; ++i) {
            const std::int64_t room = counts_down ? INT64_MAX
                                      : takes_all ? signals[i].amount
                                                  : std::int64_t{wanted} - reach_without(i, first, wanted);
            if (room > 0) {
                found.push_back({signals[i].step, room});
            }
        }
        return found;
    }

    /// An earlier signal that `next` may erase, or by which it may be erased.
    const Signal* clash_with(const Signal& next) const {
        const std::size_t end = next.adds() ? after_last_set : signals.size();
        for (std::size_t i = std::max<std::size_t>(after_last_set, 1) - 1; i < end; ++i) {
            const Signal& earlier = signals[i];
            const bool agree = !earlier.adds() && !next.adds() && earlier.value == next.value;
            if (!agree && !earlier.step->precedes(*next.step)) {
                return &earlier;
            }
        }
        return nullptr;
    }

    void append(Signal signal) {
        has_one_lane = signals.empty() || (has_one_lane && signals.back().step->lane == signal.step->lane);
        signals.push_back(std::move(signal));
        after_last_set = signals.back().adds() ? after_last_set : signals.size();
        const std::size_t passed = std::ranges::max(views, {}, &View::known).known;
        if (passed > 2 * kept && 2 * passed > signals.size()) {
            forget(passed - kept);
        }
    }

    std::optional<u32> initial;  ///< Unknown if the word was written before it got a history.
    std::vector<Signal> signals;
    std::size_t after_last_set = 0;
    std::array<View, processors> views{};
    std::vector<std::shared_ptr<Wait>> waits;  ///< The last few.
    bool is_signal = false;                    ///< Until a kernel polls it or signals to it, it may be plain data.
    bool has_one_lane = true;

private:
    static constexpr std::size_t kept = 16;

    /// Whether another set to the same value may come first.
    bool has_rival(std::size_t set) const {
        return set + 1 < signals.size() && !signals[set + 1].adds() && signals[set + 1].value == signals[set].value &&
               !signals[set].step->precedes(*signals[set + 1].step);
    }

    /// How far the increments from state `first` on can take the word while signal `held` is held back.
    std::int64_t reach_without(std::size_t held, std::size_t first, u32 enough) const {
        std::int64_t reach = signals[first].value - signals[first].amount;
        for (std::size_t i = first; i < (has_one_lane ? held : signals.size()) && signals[i].adds() && reach < enough;
             ++i) {
            const bool follows = i == held || (i > held && signals[held].step->precedes(*signals[i].step));
            reach += follows ? 0 : signals[i].amount;
        }
        return reach;
    }

    void forget(std::size_t count) {
        initial = value_in(count);
        signals.erase(signals.begin(), signals.begin() + static_cast<std::ptrdiff_t>(count));
        const auto shift = [&](std::size_t& state) { state -= std::min(state, count); };
        shift(after_last_set);
        for (View& view : views) {
            shift(view.known);
            shift(view.seen);
            shift(view.next);
        }
    }
};

}  // namespace sluice::detail::emu::races
