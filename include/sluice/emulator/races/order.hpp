// The happens-before order: vector clocks for the kernels, and lanes for the transfers that they leave running.
#pragma once

#include <sluice/emulator/core/plan.hpp>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <vector>

namespace sluice::detail::emu::races {

/// A thread is a core's reader, compute or writer. Its epoch grows each time that it synchronises.
constexpr u32 core_of(u32 thread) { return thread / processors; }

/// For each thread, the last of its epochs that is known to be over.
class Clock {
public:
    Clock() = default;
    explicit Clock(u32 thread) : first_(core_of(thread) * processors) { tick(thread); }

    u32 of(u32 thread) const {
        return thread - first_ < processors ? near_[thread - first_] : far_ ? (*far_)[thread] : 0;
    }

    void tick(u32 thread) { ++near_[thread - first_]; }

    /// Whether the two know the same of other cores, and have it from the same wait.
    bool shares_far_with(const Clock& other) const { return far_ == other.far_; }

    /// `other` is of the same core.
    void join(const Clock& other) {
        std::ranges::transform(near_, other.near_, near_.begin(), larger);
        if (!other.far_ || far_ == other.far_) {
            return;
        }
        if (!far_ || covers(*other.far_, *far_)) {
            far_ = other.far_;
        } else if (!covers(*far_, *other.far_)) {
            auto both = std::make_shared<Far>(*far_);
            std::ranges::transform(*both, *other.far_, both->begin(), larger);
            far_ = std::move(both);
        }
    }

    /// `others` may be of any cores, on a chip with this many threads.
    void join(const std::vector<const Clock*>& others, u32 threads) {
        auto all = far_ ? std::make_shared<Far>(*far_) : std::make_shared<Far>(threads);
        for (const Clock* other : others) {
            if (other->far_) {
                std::ranges::transform(*all, *other->far_, all->begin(), larger);
            }
            const auto theirs = all->begin() + other->first_;
            std::transform(other->near_.begin(), other->near_.end(), theirs, theirs, larger);
        }
        std::transform(near_.begin(), near_.end(), all->begin() + first_, near_.begin(), larger);
        far_ = std::move(all);
    }

private:
    using Far = std::vector<u32>;

    static constexpr auto larger = [](u32 a, u32 b) { return std::max(a, b); };
    static bool covers(const Far& a, const Far& b) { return std::ranges::equal(a, b, std::greater_equal{}); }

    // Most edges stay inside a core. So its own threads stand apart, and the rest is shared until a signal changes it.
    u32 first_ = 0;
    std::array<u32, processors> near_{};
    std::shared_ptr<const Far> far_;
};

/// Steps of transfers that finish in the order in which they were started, such as the landings of one kernel's writes
/// on one channel at one core. A barrier or a wait shows a thread that the first so many have finished.
class Lane {
public:
    u32 start() { return ++started_; }
    u32 started() const { return started_; }

    void show(u32 thread, u32 epoch, u32 count) {
        auto found = std::ranges::find(witnesses_, thread, &Witness::thread);
        found = found != witnesses_.end() ? found : witnesses_.insert(found, {thread, {}});
        std::vector<Sighting>& seen = found->sightings;
        if (!seen.empty() && seen.back().epoch == epoch) {
            seen.back().count = std::max(seen.back().count, count);
        } else if (seen.empty() || seen.back().count < count) {
            seen.push_back({count, epoch});
        }
    }

    bool has_finished(u32 count, const Clock& clock) const {
        return std::ranges::any_of(witnesses_, [&](const Witness& witness) {
            const std::vector<Sighting>& seen = witness.sightings;
            const u32 known = clock.of(witness.thread);
            return seen.back().count >= count &&
                   (seen.back().epoch <= known ||
                    std::ranges::lower_bound(seen, count, {}, &Sighting::count)->epoch <= known);
        });
    }

private:
    struct Sighting {
        u32 count;
        u32 epoch;
    };
    struct Witness {
        u32 thread;
        std::vector<Sighting> sightings;
    };

    u32 started_ = 0;
    std::vector<Witness> witnesses_;
};

/// What touches memory. A NoC read fetches and then fills. A NoC write sends and then lands.
enum class Act : u8 { load, unpack, fetch, send, store, pack, fill, land, add };

constexpr bool changes_memory(Act act) { return act >= Act::store; }

/// All accesses that one line makes in one epoch.
struct Step : boost::intrusive_ref_counter<Step, boost::thread_unsafe_counter> {
    u32 thread = 0;
    Act act = Act::load;
    Route route;
    Site site;
    Clock clock;                 ///< When it was started.
    Lane* lane = nullptr;        ///< Null for what the processor does itself, and so has finished at once.
    Lane* departures = nullptr;  ///< For a landing: it shows that its source has been sent.
    u32 count = 0;
    u32 departure = 0;
    u32 poison = 0;  ///< The number of the read that found poison in these bytes, or zero.

    bool was_started_by(const Clock& now) const { return now.of(thread) >= clock.of(thread); }
    bool has_finished_by(const Clock& now) const {
        return lane != nullptr ? lane->has_finished(count, now) : was_started_by(now);
    }

    /// `later` was started after this one in this run. It says whether that must be so in every run.
    bool precedes(const Step& later) const {
        // Answers to reads come in any order, and only a barrier finishes them together.
        const bool is_in_line = lane != nullptr && lane == later.lane && act != Act::fetch && act != Act::fill;
        return is_in_line || has_finished_by(later.clock);
    }
};

using StepRef = boost::intrusive_ptr<Step>;

}  // namespace sluice::detail::emu::races
