// The race check's view of semaphores and flags: what a signal may erase, and what a wait or a poll acquires.
#pragma once

#include <sluice/emulator/races/accesses.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace sluice::detail::emu::races {

class Signalling : protected Accesses {
public:
    using Accesses::gate;

    /// A kernel enters the runtime. Unless it only `idles` there, it has left any loop that polls.
    void enter(Kernel& kernel, bool idles) {
        Thread& thread = thread_of(kernel);
        settle(thread);
        thread.kernel = &kernel;
        if (!idles) {
            for (const Suspect& suspect : thread.suspects) {
                reporter_.race(*suspect.earlier, *suspect.later, suspect.word, thread.weak_wait);
            }
            thread.suspects.clear();
        }
    }

    /// A kernel has given up the host's thread.
    void pause(Kernel& kernel) {
        Thread& thread = thread_of(kernel);
        settle(thread);
        commit_all(thread);
        thread.kernel = kernel.status == Status::ended ? nullptr : thread.kernel;
    }

    /// Comes before one of the kernel's own stores.
    void store(Kernel& kernel, Range bytes, const void* instruction) {
        enter(kernel, false);
        Thread& thread = thread_of(kernel);
        if (const Word* word = word_around(thread, bytes); word != nullptr && word->is_signal) {
            const u64 offset = bytes.begin / sizeof(u32) * sizeof(u32);
            thread.unsettled = {&kernel, offset, word_in(kernel.core->l1 + offset), site_of(kernel), true};
        } else {
            touch_bytes(kernel, Act::store, bytes, instruction);
        }
    }

    /// Comes before one of the kernel's own loads. `same` is its entry in the kernel's spin, if it has one.
    void load(Kernel& kernel, Range bytes, const void* instruction, Spin::Load* same) {
        enter(kernel, true);
        Thread& thread = thread_of(kernel);
        const u64 offset = bytes.begin / sizeof(u32) * sizeof(u32);
        Word* word = word_around(thread, bytes);
        if (word != nullptr && word->view(thread.index, thread.clock).known != word->signals.size()) {
            commit_all(thread);  // the clock may change, and one of the runs may end the word's history
            word = word_around(thread, bytes);
        }
        if (same != nullptr && same->repeats && (word != nullptr || is_unsettled(thread, bytes))) {
            if (word == nullptr) {
                commit_all(thread);
                word = &word_at(thread.core(), offset);
            }
            word->is_signal = true;
            std::erase_if(thread.suspects, [&](const Suspect& each) { return each.word.bytes.meets(offset, 4); });
        }
        if (word != nullptr && poll(kernel, *word, offset, same)) {
            return;
        }
        touch_bytes(kernel, Act::load, bytes, instruction);
    }

    /// Comes before `noc_semaphore_set`.
    void set(Kernel& kernel, u64 offset, u32 value) {
        Thread& thread = thread_of(kernel);
        commit_all(thread);
        word_at(thread.core(), offset).is_signal = true;
        signal(thread.core(), offset, step_of(thread, Act::store, kernel.site), value);
        tick(thread);
    }

    /// Blocks until the word that `kernel` watches has had its value, though it may have changed again since.
    void wait(Kernel& kernel, u64 offset) {
        Thread& thread = thread_of(kernel);
        commit_all(thread);
        const auto wait = std::make_shared<Wait>(Wait{thread.index, kernel.site, kernel.wanted, kernel.at_least});
        for (bool has_yielded = launch_.options.seed.has_value();;) {
            Word& word = word_at(thread.core(), offset);
            word.is_signal = true;
            const Word::View view = word.view(thread.index, thread.clock);
            const std::optional<std::size_t> state = word.first_pass(*wait, view.seen);
            if (!state && wait->passes_at(word_in(kernel.core->l1 + offset))) {
                return;  // something that the check does not see has written it
            }
            if (!state) {
                block(kernel, Status::watching);
            } else if (*state > view.known && word.signals[*state - 1].adds() && !std::exchange(has_yielded, true)) {
                block(kernel, Status::yielding);  // so that the increments that could have come instead are known
            } else {
                if (const Word::Signal* spoiler = word.spoiler(*wait, *state)) {
                    reporter_.missed(*wait, *spoiler, {thread.core(), {offset, offset + sizeof(u32)}});
                }
                return acquire(thread, word, *state, wait);
            }
        }
    }

protected:
    using Accesses::Accesses;
    ~Signalling() = default;

    /// Comes before `step` sets the word to `operand`, or adds that to it.
    void signal(u32 core, u64 offset, const StepRef& step, u32 operand) {
        Word& word = guess(core, offset);
        const Place place{core, {offset, offset + sizeof(u32)}};
        const u32 before = word_in(l1_of(core) + offset);
        const Word::Signal next{step, step->act == Act::add ? before + operand : operand, operand};
        word.is_signal = word.is_signal || step->act == Act::add;
        if (const Word::Signal* earlier = word.clash_with(next)) {
            word.is_signal ? reporter_.erased(*earlier, next, place) : clash(*earlier->step, *step, place);
        }
        // To set a word to what it holds disturbs no reader.
        if (next.value != before || !word.is_signal) {
            cores_[core].shadow.access(place.bytes, step, [&](Step& earlier, Range) {
                if (!changes_memory(earlier.act) && !(word.is_signal && earlier.act == Act::load)) {
                    clash(earlier, *step, place);
                }
            });
        }
        for (const std::shared_ptr<Wait>& wait : word.waits) {
            if (!wait->precedes(*step)) {
                reconsider(*wait, next, place);
            }
        }
        word.append(next);
        for (u32 i = 0; i < processors; ++i) {
            Kernel* waiter = threads_[core * processors + i].kernel;
            if (waiter != nullptr && waiter->status == Status::watching &&
                number_of(waiter->word) == number_of(l1_of(core) + offset) && is_wanted(*waiter, next.value)) {
                waiter->status = Status::ready;
            }
        }
    }

private:
    void settle(Thread& thread) {
        if (thread.unsettled.kernel != nullptr) [[unlikely]] {
            finish(std::exchange(thread.unsettled, {}));
        }
    }

    void finish(const Unsettled& last) {
        std::byte* place = last.kernel->core->l1 + last.offset;
        const u32 stored = word_in(place);
        std::memcpy(place, &last.value, sizeof last.value);
        if (last.is_store) {
            const Site call = std::exchange(last.kernel->site, last.site);
            set(*last.kernel, last.offset, stored);
            last.kernel->site = call;
            std::memcpy(place, &stored, sizeof stored);
        }
    }

    Word* word_around(const Thread& thread, Range bytes) {
        std::map<u64, Word>& words = cores_[thread.core()].words;
        const u64 offset = bytes.begin / sizeof(u32) * sizeof(u32);
        if (words.empty() || bytes.end > offset + sizeof(u32) || offset > words.rbegin()->first) {
            return nullptr;
        }
        const auto found = words.find(offset);
        return found == words.end() ? nullptr : &found->second;
    }

    /// Whether another thread's write to these bytes need not precede this one.
    bool is_unsettled(const Thread& thread, Range bytes) {
        const Step* write = cores_[thread.core()].shadow.last_write(bytes.begin);
        return write != nullptr && write->act != Act::fill && !write->has_finished_by(thread.clock);
    }

    /// A load gets the oldest value that it may, and the next one gets one signal more. So each poll fails once for
    /// each signal, and ends with the fewest that will do. It says whether the load needs no further check.
    bool poll(Kernel& kernel, Word& word, u64 offset, Spin::Load* same) {
        Thread& thread = thread_of(kernel);
        const Place place{thread.core(), {offset, offset + sizeof(u32)}};
        Word::View& view = word.view(thread.index, thread.clock);
        if (view.known == word.signals.size()) {
            return word.is_signal;
        }
        const std::size_t state = std::max<std::size_t>({view.seen, view.next, word.initial ? 0U : 1U});
        const u32 value = *word.value_in(state);
        view.next = std::min(state + 1, word.signals.size());
        if (!word.is_signal) {
            thread.suspects.push_back({word.signals.back().step, step_of(thread, Act::load, site_of(kernel)), place});
        } else if (state > view.seen) {
            const Site site = site_of(kernel);
            if (launch_.memory.blackhole && same != nullptr && same->repeats && !same->is_invalidated) {
                reporter_.stale(*step_of(thread, Act::load, site), *word.signals[state - 1].step, place);
            }
            acquire(thread, word, state, std::make_shared<Wait>(Wait{thread.index, site, value, true, true}));
        }
        if (word_in(kernel.core->l1 + offset) != value && state < word.signals.size()) {
            thread.unsettled = {&kernel, offset, word_in(kernel.core->l1 + offset), {}, false};
            std::memcpy(kernel.core->l1 + offset, &value, sizeof value);
        }
        return true;
    }

    void acquire(Thread& thread, Word& word, std::size_t state, const std::shared_ptr<Wait>& wait) {
        constexpr std::size_t most_waits = 8;
        Word::View& view = word.view(thread.index, thread.clock);
        wait->needs = word.needs(view.known, state, wait->wanted);
        wait->before = thread.clock;
        thread.clock.tick(thread.index);
        std::vector<const Clock*> clocks;
        for (const Need& need : wait->needs) {
            const Step& signal = *need.signal;
            clocks.push_back(&signal.clock);
            if (signal.lane != nullptr) {
                signal.lane->show(thread.index, thread.epoch(), signal.count);
            }
            if (signal.departures != nullptr) {
                signal.departures->show(thread.index, thread.epoch(), signal.departure);
            }
        }
        if (!clocks.empty()) {
            thread.clock.join(clocks, static_cast<u32>(threads_.size()));
            cores_[thread.core()].last_wait = wait;
        }
        wait->after = thread.clock;
        thread.weak_wait = clocks.empty() || view.known + clocks.size() < state ? wait->site : Site{};
        view.seen = state;
        word.waits.push_back(wait);
        if (word.waits.size() > most_waits) {
            word.waits.erase(word.waits.begin());
        }
    }

    /// `next` could have come before `wait`.
    void reconsider(Wait& wait, const Word::Signal& next, Place word) {
        if (!wait.is_poll && !wait.passes_at(next.value)) {
            return reporter_.missed(wait, next, word);
        }
        for (Need& need : wait.needs) {
            const bool is_alike = next.adds() == (need.signal->act == Act::add);
            if (is_alike && wait.passes_at(next.value) && !need.signal->precedes(*next.step)) {
                need.room -= next.adds() ? next.amount : 0;
                if (need.room <= 0 && need.earlier) {
                    reporter_.unneeded(wait, need, *next.step, word);
                }
            }
        }
    }
};

}  // namespace sluice::detail::emu::races
