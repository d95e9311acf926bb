// The race check of one launch. It is a happens-before analysis, so it names a race whichever side won in this run.
//
// This layer takes the calls on CBs and the transfers.
#pragma once

#include <sluice/emulator/races/signalling.hpp>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

namespace sluice::detail::emu::races {

class Checker : public Signalling {
public:
    explicit Checker(Launch& launch) : Signalling(launch), movers_(threads_.size()), rings_(cores_.size()) {}

    /// After a push or a pop.
    [[gnu::noinline]] void moved(Kernel& kernel, const Buffer& buffer, const End& end) {
        Thread& thread = thread_of(kernel);
        const bool is_push = &end == &buffer.back;
        std::deque<Handover>& own = rings_[thread.core()][buffer.spec->index][is_push ? 0 : 1];
        const u64 least_needed = is_push ? buffer.front.moved + 1 : needed_pops(buffer, 1);
        own.push_back({end.moved, own.empty() ? thread.clock : own.back().clock});
        own.back().clock.join(thread.clock);
        while (own.size() > 1 && own.front().moved < least_needed) {
            own.pop_front();
        }
        tick(thread);
    }

    /// After a wait or a reserve. It acquires only the pushes or the pops without which it could not have passed.
    [[gnu::noinline]] void granted(Kernel& kernel, const Buffer& buffer, const End& end, u32 pages) {
        Thread& thread = thread_of(kernel);
        const bool is_wait = &end == &buffer.front;
        const std::deque<Handover>& other = rings_[thread.core()][buffer.spec->index][is_wait ? 0 : 1];
        if (const u64 needed = is_wait ? buffer.front.moved + pages : needed_pops(buffer, pages);
            needed != 0 && !other.empty()) {
            tick(thread);
            thread.clock.join(
                std::ranges::lower_bound(other.begin(), other.end() - 1, needed, {}, &Handover::moved)->clock);
        }
    }

    /// A word goes into one of the core's mailboxes, or comes out of one.
    void mail(Kernel& kernel, bool is_sent) {
        Thread& thread = thread_of(kernel);
        commit_all(thread);
        Clock& box = mailboxes_.try_emplace(thread.core(), thread.clock).first->second;
        is_sent ? box.join(thread.clock) : thread.clock.join(box);
        tick(thread);
    }

    /// An unpacker reads these bytes of a `Program`'s, or a packer writes them. It says whether they hold poison, which
    /// for a pack the caller knows better.
    [[gnu::noinline]] bool compute(Kernel& kernel, Act act, const std::byte* at, u32 bytes, bool packs_poison) {
        Thread& thread = thread_of(kernel);
        commit_all(thread);
        StepRef& step = movers_[thread.index].last[static_cast<u8>(act)];
        if (!is_current(step, thread, kernel.site)) {
            step = step_of(thread, act, kernel.site);
        }
        const Place place = place_of(thread.core(), at, bytes);
        const bool may_hold_poison = access(place, step);
        if (act == Act::pack) {
            step->poison = packs_poison ? thread.poison : step->poison;
            return packs_poison;
        }
        const u32 found = may_hold_poison ? poison_in(place, at, step) : 0;
        thread.poison = found != 0 ? found : thread.poison;
        return found != 0;
    }

    /// The same for one instruction of the coprocessor, which moves a few rows.
    [[gnu::noinline]] void compute_rows(Kernel& kernel, Act act, const std::byte* at, u32 bytes) {
        // A pack takes many instructions, and to find the line of each would cost too much.
        const u64 line = act == Act::unpack ? site_of(kernel).line : 0;
        touch_bytes(kernel, act, place_of(0, at, bytes).bytes,
                    reinterpret_cast<const void*>(line << 8U | static_cast<u8>(act)));
    }

    /// A NoC read from `source`, which lies at `from`, to `offset` in the kernel's L1.
    [[gnu::noinline]] void read(Kernel& kernel, u32 core, const std::byte* from, u64 offset, u32 bytes, Extent extent) {
        reach(kernel, core);
        const Route route{.noc = extent.noc, .id = extent.id};
        Thread& thread = thread_of(kernel);
        commit_all(thread);
        const StepRef& fetch = start(kernel, Act::fetch, route, Barrier::reads, 0);
        const Place source = place_of(core, from, bytes);
        const u32 poison = access(source, fetch) ? poison_in(source, from, fetch) : 0;
        const StepRef& fill = start(kernel, Act::fill, route, Barrier::reads, 0);
        fill->poison = std::max(fill->poison, poison);
        access({thread.core(), {offset, offset + bytes}}, fill);
    }

    /// A NoC write takes its source. `arrive` follows for each destination.
    [[gnu::noinline]] void send(Kernel& kernel, const std::byte* from, u32 bytes, Route route) {
        Thread& thread = thread_of(kernel);
        commit_all(thread);
        const StepRef& step = start(kernel, Act::send, route, route.posted ? Barrier::posted_flush : Barrier::flush, 0);
        if (const Place source = place_of(thread.core(), from, bytes);
            source.bytes.end <= launch_.memory.l1_tensors.space().end && access(source, step)) {
            poison_in(source, from, step);
        }
    }

    /// Comes before the bytes at `from` land at `to`, in the L1 of `core` or in DRAM.
    [[gnu::noinline]] void arrive(Kernel& kernel, u32 core, const std::byte* from, const std::byte* to, u32 bytes,
                                  Route route) {
        constexpr u32 most_in_a_flag = 16;
        reach(kernel, core);
        Thread& thread = thread_of(kernel);
        const StepRef& step = start_landing(kernel, Act::land, core, route);
        step->poison = std::max(step->poison, movers_[thread.index].last[static_cast<u8>(Act::send)]->poison);
        const Place target = place_of(core, to, bytes);
        if (core == in_dram || bytes > most_in_a_flag || (target.bytes.begin | bytes) % sizeof(u32) != 0) {
            access(target, step);
            return;
        }
        for (u32 done = 0; done < bytes; done += sizeof(u32)) {
            signal(core, target.bytes.begin + done, step, word_in(from + done));
        }
        tick(thread);
    }

    /// The same for an increment, or a word that travels in the command.
    [[gnu::noinline]] void arrive_word(Kernel& kernel, u32 core, const std::byte* to, u32 operand, bool adds,
                                       Route route) {
        reach(kernel, core);
        Thread& thread = thread_of(kernel);
        commit_all(thread);
        signal(core, number_of(to) % window_bytes, start_landing(kernel, adds ? Act::add : Act::land, core, route),
               operand);
        tick(thread);
    }

    [[gnu::noinline]] void barrier(Kernel& kernel, Barrier kind, u32 noc, u32 id) {
        Thread& thread = thread_of(kernel);
        tick(thread);
        std::erase_if(open(thread, noc, kind), [&](const StepRef& step) {
            const bool is_counted = id == any_id || step->route.id == id;
            if (is_counted) {
                step->lane->show(thread.index, thread.epoch(), step->count);
            }
            if (is_counted && step->departures != nullptr) {
                step->departures->show(thread.index, thread.epoch(), step->departure);
            }
            return is_counted;
        });
    }

    /// A signal of the kernel's, of those that this barrier counts, that may not have landed yet.
    Site unanswered(const Kernel& kernel, u32 noc, Barrier kind) {
        Thread& thread = thread_of(kernel);
        for (const StepRef& step : open(thread, noc, kind)) {
            if (step->route.signal && !step->has_finished_by(thread.clock)) {
                return step->site;
            }
        }
        return {};
    }

    /// After all kernels have returned.
    void finish() {
        dram_.check_all_reads(dram_clash());
        poison_.check_tensors(reporter_, dram_,
                              [&](Place place) { return shadow_of(place).last_write(place.bytes.begin); });
    }

private:
    /// A push or a pop. Its clock includes those before it.
    struct Handover {
        u64 moved;
        Clock clock;
    };

    /// One thread's transfers.
    struct alignas(64) Mover {
        std::unordered_map<u32, Lane> lanes;
        std::array<std::pair<u32, Lane*>, 3> recent_lanes{};
        std::array<StepRef, 9> last;                              ///< By `Act`.
        std::array<std::array<std::vector<StepRef>, 5>, 2> open;  ///< By NoC, and by the barrier that counts them.
    };

    void reach(const Kernel& kernel, u32 core) {
        if (core != kernel.core->index && core != in_dram) {
            gate.be_alone();
        }
    }

    static u64 needed_pops(const Buffer& buffer, u32 pages) {
        return std::max<u64>(buffer.back.moved + pages, buffer.pages) - buffer.pages;
    }

    static Place place_of(u32 core, const std::byte* at, u32 bytes) {
        const u64 begin = core == in_dram ? number_of(at) : number_of(at) % window_bytes;
        return {core, {begin, begin + bytes}};
    }

    std::vector<StepRef>& open(const Thread& thread, u32 noc, Barrier kind) {
        return movers_[thread.index].open[noc][static_cast<u8>(kind)];
    }

    static bool is_current(const StepRef& step, const Thread& thread, Site site) {
        return step && step->clock.of(thread.index) == thread.epoch() && step->site.line == site.line &&
               step->site.file == site.file;
    }

    /// Writes leave in order on one channel, and land in order on one channel at one `destination`.
    [[gnu::always_inline]] static Lane& lane_of(Mover& mover, Act act, Route route, u32 destination) {
        const u32 kind = act == Act::send ? 0 : act >= Act::land ? 1 : 2;
        const u32 key = destination << 16U | (kind == 2 ? route.id : route.channel) << 8U | kind << 1U | route.noc;
        std::pair<u32, Lane*>& recent = mover.recent_lanes[kind];
        if (recent.second == nullptr || recent.first != key) {
            recent = {key, &mover.lanes[key]};
        }
        return *recent.second;
    }

    /// The step for a part of a transfer. Those of one line share one, until anything comes between them.
    [[gnu::always_inline]] const StepRef& start(const Kernel& kernel, Act act, Route route, Barrier counter,
                                                u32 destination) {
        Thread& thread = thread_of(kernel);
        Mover& mover = movers_[thread.index];
        Lane& lane = lane_of(mover, act, route, destination);
        StepRef& step = mover.last[static_cast<u8>(act)];
        if (is_current(step, thread, kernel.site) && step->lane == &lane && step->route.posted == route.posted &&
            step->route.id == route.id) {
            return step;
        }
        return step = new_transfer(thread, act, kernel.site, route, lane, counter);
    }

    [[gnu::noinline]] StepRef new_transfer(const Thread& thread, Act act, Site site, Route route, Lane& lane,
                                           Barrier counter) {
        StepRef step = step_of(thread, act, site);
        step->route = route;
        step->lane = &lane;
        step->count = lane.start();
        if (!route.posted || act == Act::send) {
            // A barrier for the last step in a lane is one for those before it too.
            std::vector<StepRef>& steps = open(thread, route.noc, counter);
            if (!steps.empty() && steps.back()->lane == &lane && steps.back()->route.id == route.id &&
                steps.back()->route.signal == route.signal) {
                steps.pop_back();
            }
            steps.push_back(step);
        }
        return step;
    }

    [[gnu::always_inline]] const StepRef& start_landing(const Kernel& kernel, Act act, u32 core, Route route) {
        const StepRef& step = start(kernel, act, route, act == Act::add ? Barrier::atomics : Barrier::writes, core + 1);
        step->departures = &lane_of(movers_[step->thread], Act::send, route, 0);
        step->departure = step->departures->started();
        return step;
    }

    std::vector<Mover> movers_;
    std::vector<std::map<u32, std::array<std::deque<Handover>, 2>>> rings_;  ///< By core and CB: pushes, then pops.
    std::map<u32, Clock> mailboxes_;
};

}  // namespace sluice::detail::emu::races
