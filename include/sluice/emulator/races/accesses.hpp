// The race check's lowest layer: each thread's clock, and each access held against those before it.
#pragma once

#include <sluice/emulator/races/dram.hpp>
#include <sluice/emulator/races/poison.hpp>
#include <sluice/emulator/races/reporter.hpp>
#include <sluice/emulator/races/shadow.hpp>
#include <sluice/emulator/reports/callers.hpp>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <memory>
#include <vector>

namespace sluice::detail::emu::races {

/// Bytes in a row that one instruction has touched. They are checked together, before the thread's clock changes.
struct Run {
    const void* place = nullptr;
    StepRef step;
    Range bytes;
    u32 first_word = 0;  ///< Before a store.
};

/// Two accesses that race, unless the load among them turns out to be a poll.
struct Suspect {
    StepRef earlier;
    StepRef later;
    Place word;
};

/// A hook runs before its access. So what a store wrote is read later, and so is a held-back value put right.
struct Unsettled {
    Kernel* kernel = nullptr;
    u64 offset = 0;
    u32 value = 0;  ///< That the word had before.
    Site site;
    bool is_store = false;
};

struct alignas(64) Thread {
    u32 index = 0;
    Clock clock;
    Kernel* kernel = nullptr;  ///< While it runs or is blocked.
    std::array<Run, 8> runs;
    std::size_t run_count = 0;
    std::vector<Suspect> suspects;
    Site weak_wait;
    Unsettled unsettled;
    u32 poison = 0;  ///< The last that it has read.

    u32 core() const { return core_of(index); }
    u32 epoch() const { return clock.of(index); }
};

/// What the check knows of one core's L1.
struct alignas(64) CoreShadow {
    Shadow shadow;
    std::map<u64, Word> words;
    std::deque<u64> guesses;  ///< The last words that got a history only because a small write might be a signal.
    std::shared_ptr<Wait> last_wait;
};

class Accesses {
public:
    Accesses(const Accesses&) = delete;
    Accesses& operator=(const Accesses&) = delete;

    Gate gate;

protected:
    explicit Accesses(Launch& launch)
        : launch_(launch),
          reporter_(launch),
          poison_(launch),
          threads_(launch.memory.cores() * processors),
          cores_(launch.memory.cores()),
          dram_(launch.memory.dram, gate, launch.options.threads) {
        for (u32 i = 0; i < threads_.size(); ++i) {
            threads_[i].index = i;
            threads_[i].clock = Clock(i);
        }
    }
    ~Accesses() = default;

    /// Under `sluice run` compute is three kernels. They count as one thread, as they do in a `Program`.
    Thread& thread_of(const Kernel& kernel) {
        return threads_[kernel.core->index * processors + static_cast<u32>(kernel.processor)];
    }

    /// The core must have its window still.
    std::byte* l1_of(u32 core) const { return launch_.memory.l1.at(launch_.seats[core].window, 0); }

    static StepRef step_of(const Thread& thread, Act act, Site site) {
        StepRef step = new Step;
        step->thread = thread.index;
        step->act = act;
        step->site = site;
        step->clock = thread.clock;
        return step;
    }

    /// Adds to the run of the instruction at `place`. A unit of compute has one such place for each line.
    void touch_bytes(Kernel& kernel, Act act, Range bytes, const void* place) {
        Thread& thread = thread_of(kernel);
        const auto open = thread.runs.begin() + std::min(thread.run_count, thread.runs.size());
        auto run = std::ranges::find(thread.runs.begin(), open, place, &Run::place);
        if (run == open) {
            run = thread.runs.begin() + thread.run_count++ % thread.runs.size();
            if (run != open) {
                commit(thread, *run);
            }
            *run = {place, step_of(thread, act, site_of(kernel)), {bytes.begin, bytes.begin}};
        } else if (bytes.begin < run->bytes.begin || bytes.begin > run->bytes.end) {
            commit(thread, *run);
            run->bytes = {bytes.begin, bytes.begin};
        }
        if (run->bytes.begin == run->bytes.end && act == Act::store) {
            run->first_word = word_in(kernel.core->l1 + bytes.begin);
        }
        run->bytes.end = std::max(run->bytes.end, bytes.end);
        if (changes_memory(act)) {
            run->step->poison = thread.poison;
        } else if (const u32 found = poison_in({thread.core(), bytes}, kernel.core->l1 + bytes.begin, run->step)) {
            thread.poison = found;
        }
    }

    /// The number of the read at which poison in these bytes was first seen, or zero if they hold none. `read` keeps
    /// it.
    u32 poison_in(Place place, const std::byte* data, const StepRef& read) {
        const u64 at = poison_.find(data, place.bytes.end - place.bytes.begin) + place.bytes.begin;
        if (at >= place.bytes.end || read->poison != 0) {
            return at < place.bytes.end ? read->poison : 0;
        }
        const bool is_written = place.core != in_dram || dram_.meets_a_write({at, at + 1}, false);
        const Step* write = is_written ? shadow_of(place).last_write(at) : nullptr;
        return read->poison = write != nullptr && write->poison != 0
                                  ? write->poison
                                  : poison_.note(read, {place.core, {at, place.bytes.end}});
    }

    /// Checks the thread's open runs. A word that it has stored alone may be a flag for another kernel of its core.
    void commit_all(Thread& thread) {
        if (thread.run_count != 0) {
            commit_runs(thread);
        }
    }

    void tick(Thread& thread) {
        commit_all(thread);
        thread.clock.tick(thread.index);
    }

    static bool is_word(Range bytes) {
        return bytes.end - bytes.begin == sizeof(u32) && bytes.begin % sizeof(u32) == 0;
    }

    Shadow& shadow_of(Place place) { return place.core == in_dram ? dram_.shadow() : cores_[place.core].shadow; }

    auto dram_clash() {
        return [this](Step& earlier, Step& later, Range bytes) { clash(earlier, later, {in_dram, bytes}); };
    }

    /// It says whether the bytes may hold poison. A write of data ends the history of the words that it covers.
    [[gnu::always_inline]] bool access(Place place, const StepRef& step) {
        if (place.core == in_dram && dram_.list(place.bytes, step, dram_clash())) {
            return !poison_.was_clean(place.bytes.begin);
        }
        return access_shadow(place.core, place.bytes, step);
    }

    [[gnu::noinline]] void clash(Step& earlier, Step& later, Place place) {
        Thread& loader = threads_[earlier.thread];
        if (earlier.act == Act::load && loader.kernel != nullptr && loader.kernel->spin.holds(place.bytes)) {
            loader.suspects.push_back({&earlier, &later, place});
        } else {
            reporter_.race(earlier, later, place, threads_[later.thread].weak_wait);
        }
    }

    /// A new word's history starts with its last write.
    Word& word_at(u32 core, u64 offset) {
        const auto [found, is_new] = cores_[core].words.try_emplace(offset);
        if (is_new) {
            const u32 value = word_in(l1_of(core) + offset);
            if (Step* write = cores_[core].shadow.last_write(offset)) {
                found->second.append({write, value, 0});
            } else {
                found->second.initial = value;
            }
        }
        return found->second;
    }

    /// The same for a word that may well be data. Only the last few of those keep their history.
    Word& guess(u32 core, u64 offset) {
        constexpr std::size_t most_guesses = 256;
        CoreShadow& own = cores_[core];
        if (!own.words.contains(offset)) {
            if (own.guesses.size() == most_guesses) {
                if (const auto old = own.words.find(own.guesses.front());
                    old != own.words.end() && !old->second.is_signal) {
                    own.words.erase(old);
                }
                own.guesses.pop_front();
            }
            own.guesses.push_back(offset);
        }
        return word_at(core, offset);
    }

    Launch& launch_;
    Reporter reporter_;
    Poison poison_;
    std::vector<Thread> threads_;
    std::vector<CoreShadow> cores_;
    DramAccesses dram_;

private:
    [[gnu::noinline]] bool access_shadow(u32 core, Range bytes, const StepRef& step) {
        const Place place{core, bytes};
        if (cores_[core_of(step->thread)].last_wait) {
            note_reliance(place, step);
        }
        const bool may_hold_poison = shadow_of(place).access(bytes, step, [&](Step& earlier, Range both) {
            clash(earlier, *step, {core, both});
        });
        if (place.core != in_dram && changes_memory(step->act)) {
            std::map<u64, Word>& words = cores_[place.core].words;
            if (!words.empty() && place.bytes.begin < words.rbegin()->first + sizeof(u32)) {
                words.erase(words.lower_bound(place.bytes.begin / sizeof(u32) * sizeof(u32)),
                            words.lower_bound(place.bytes.end));
            }
        }
        return may_hold_poison;
    }

    void commit(const Thread& thread, const Run& run) { access({thread.core(), run.bytes}, run.step); }

    [[gnu::noinline]] void commit_runs(Thread& thread) {
        for (std::size_t i = 0; i < std::min(thread.run_count, thread.runs.size()); ++i) {
            const Run run = std::move(thread.runs[i]);
            commit(thread, run);
            if (run.step->act == Act::store && is_word(run.bytes)) {
                Word& word = guess(thread.core(), run.bytes.begin);
                word.initial = run.first_word;
            }
        }
        thread.run_count = 0;
    }

    /// Finds accesses of other cores that only this core's last wait puts before `step`.
    [[gnu::noinline]] void note_reliance(Place place, const StepRef& step) {
        Wait* wait = cores_[core_of(step->thread)].last_wait.get();
        if (!step->clock.shares_far_with(wait->after)) {
            return;
        }
        const auto rely_on = [&](const StepRef& earlier) {
            if (!earlier || core_of(earlier->thread) == core_of(step->thread) ||
                earlier->has_finished_by(wait->before)) {
                return;
            }
            for (Need& need : wait->needs) {
                if (!need.earlier && core_of(need.signal->thread) == core_of(earlier->thread) &&
                    earlier->precedes(*need.signal)) {
                    need.earlier = earlier;
                    need.later = step;
                    return;
                }
            }
        };
        shadow_of(place).for_each(place.bytes, [&](const Shadow::Cell& cell, Range) {
            rely_on(cell.write);
            if (changes_memory(step->act)) {
                rely_on(cell.read);
                std::ranges::for_each(cell.other_reads, rely_on);
            }
        });
    }
};

}  // namespace sluice::detail::emu::races
