// How transfers end. Each lands as late as the chip allows, and each kind has a counter of its own.
//
// Writes on one channel of one NoC leave in order, and those to one destination also land in order.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/batches.hpp>
#include <sluice/emulator/noc/hazards.hpp>
#include <sluice/emulator/races/checker.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cstring>
#include <ranges>

namespace sluice::detail::emu {

/// A flush must keep a copy of what has not landed. Past this many bytes the chip could not hold them in flight either,
/// and flushes land their writes until the next barrier.
inline constexpr std::size_t staging_limit = std::size_t{16} << 10U;

/// The same for the increments and the posted writes that no barrier has ended.
inline constexpr std::size_t most_in_flight = 256;

inline Noc& noc_of(Kernel& kernel, u32 noc) {
    if (noc >= kernel.nocs.size()) {
        fault(kernel, Rule::out_of_bounds, "there is no NoC ", noc);
    }
    return kernel.nocs[noc];
}

inline std::atomic_ref<u32> word_at(std::byte* place) { return std::atomic_ref<u32>(*reinterpret_cast<u32*>(place)); }

/// Words are stored atomically, since another thread may be watching them.
[[gnu::noinline]] inline void land_signal(Noc& noc, const Write& write, u32 operand) {
    WordNotes& notes = noc.core->ledger->words[write.to];
    notes.signal = write.site;
    if (write.kind == Write::Kind::add) {
        notes.counts = true;
        word_at(write.to).fetch_add(operand);
        return;
    }
    notes.unused_sets += operand != 0 ? 1 : 0;
    if (const u32 old = word_at(write.to).exchange(operand); old != 0) {
        notes.overwritten = {write.site, old};
    }
}

inline void land(Noc& noc, Write& write) {
    if (std::exchange(write.landed, true)) {
        return;
    }
    if (write.kind >= Write::Kind::set) {
        return land_signal(noc, write, write.value);
    }
    const std::byte* from = write.copied ? &noc.staged[write.value] : write.from;
    if (write.kind == Write::Kind::dram) {
        noc.core->memory->dram.touch(write.to, write.bytes, true);
        noc.core->writing.note(write.to, write.bytes);
    }
    if (write.signal && write.bytes == sizeof(u32) && number_of(write.to) % sizeof(u32) == 0) {
        land_signal(noc, write, word_in(from));
    } else {
        std::memmove(write.to, from, write.bytes);
    }
}

/// Lands the writes as one copy, if they all go to DRAM straight from their sources and amount to one.
inline void land_together(Noc& noc) {
    const auto is_plain = [](const Write& write) {
        return write.kind == Write::Kind::dram && !write.landed && !write.copied && !write.signal;
    };
    const std::optional<Copy> copy = std::ranges::all_of(noc.writes, is_plain) ? as_one_copy(noc.writes) : std::nullopt;
    if (copy) {
        noc.core->memory->dram.touch(copy->to, copy->bytes, true);
        noc.core->writing.note(copy->to, copy->bytes);
        std::memcpy(copy->to, copy->from, copy->bytes);
        for (Write& write : noc.writes) {
            write.landed = true;
        }
    }
}

inline void land_all(Noc& noc) {
    land_together(noc);
    for (Write& write : noc.writes) {
        land(noc, write);
    }
    if (!noc.writes.empty()) {
        std::swap(noc.landing, noc.writes);
    }
    noc.writes.clear();
    noc.staged.clear();
    noc.flushed = 0;
    noc.mixed = false;
}

/// The write leaves its source.
inline void stage(Noc& noc, Write& write) {
    if (write.from != nullptr && !write.landed && !write.copied) {
        write.copied = true;
        write.value = static_cast<u32>(noc.staged.size());
        noc.staged.insert(noc.staged.end(), write.from, write.from + write.bytes);
    }
}

/// Whether a flush or a barrier of the usual kind waits for it.
inline bool is_ordinary(const Write& write) { return !write.posted && write.kind != Write::Kind::add; }

/// Drops the writes that the kernel knows to be over.
template <class Over>
void forget(Noc& noc, const Over& is_over) {
    std::erase_if(noc.writes, is_over);
    const auto unflushed = std::ranges::find_if(noc.writes, [](const Write& write) { return write.from != nullptr; });
    noc.flushed = static_cast<std::size_t>(unflushed - noc.writes.begin());
    noc.mixed = !std::ranges::all_of(noc.writes, is_ordinary);
    if (noc.writes.empty()) {
        noc.staged.clear();
    }
}

enum class Progress : u8 { leaves, lands, lands_unseen };

/// Takes the `chosen` writes that far, and with them all that cannot stay behind those.
template <class Chosen>
void hasten(Noc& noc, Progress progress, const Chosen& chosen) {
    std::array<std::bitset<256>, 8> destinations;  // by channel
    for (auto write = noc.writes.rbegin(); write != noc.writes.rend(); ++write) {
        std::bitset<256>& reached = destinations[write->channel % destinations.size()];
        reached[write->node] = reached[write->node] || chosen(*write);
        write->due = progress != Progress::leaves && reached[write->node];
        write->leaving = reached.any();
    }
    for (Write& write : noc.writes) {
        if (write.leaving) {
            write.due ? land(noc, write) : stage(noc, write);
            write.from = progress == Progress::lands_unseen ? write.from : nullptr;
        }
    }
    // One that has had no flush stays, since a pop must still find it.
    forget(noc, [](const Write& write) { return write.due && write.from == nullptr; });
}

/// For when no kernel can move: lands the newest line's writes, which may so overtake others.
inline bool land_newest(Noc& noc) {
    const auto newest = std::find_if(noc.writes.rbegin(), noc.writes.rend(), [](const Write& w) { return !w.landed; });
    if (newest == noc.writes.rend()) {
        return false;
    }
    const auto older = std::find_if(newest, noc.writes.rend(), [&](const Write& write) {
        return write.site.line != newest->site.line || write.kind != newest->kind || write.channel != newest->channel;
    });
    hasten(noc, Progress::lands_unseen, [first = &*older.base()](const Write& write) { return &write >= first; });
    return true;
}

/// Under a seed: lands a transfer before its time, once in `odds` calls, and says whether that was a write.
inline bool land_by_chance(Noc& noc, std::mt19937_64& random, u64 odds) {
    if (!noc.reads.empty() && random() % odds == 0) {
        Read& read = noc.reads[random() % noc.reads.size()];
        std::memmove(read.to, std::exchange(read.from, read.to), read.bytes);
    }
    if (noc.writes.empty() || random() % odds != 0) {
        return false;
    }
    const Write* chosen = &noc.writes[random() % noc.writes.size()];
    const bool is_new = !chosen->landed;
    hasten(noc, Progress::lands_unseen, [&](const Write& write) { return &write == chosen; });
    return is_new;
}

inline void flush(Noc& noc) {
    // A multicast is staged for each destination. A seed is to delay it all the same, whatever that costs.
    const std::size_t limit = noc.core->launch->random ? staging_limit * noc.core->memory->cores() : staging_limit;
    std::size_t bytes = noc.staged.size();
    for (std::size_t i = noc.flushed; i < noc.writes.size() && !noc.streaming; ++i) {
        bytes += noc.writes[i].bytes;
        noc.streaming = bytes > limit;
    }
    if (noc.streaming) {
        return land_all(noc);
    }
    for (; noc.flushed < noc.writes.size(); ++noc.flushed) {
        stage(noc, noc.writes[noc.flushed]);
        noc.writes[noc.flushed].from = nullptr;
    }
}

inline void end_reads(Kernel& kernel, Noc& noc, u32 id) {
    if (const std::optional<Copy> copy = id == any_id ? as_one_copy(noc.reads) : std::nullopt) {
        std::memcpy(copy->to, copy->from, copy->bytes);
        kernel.core->reading.note(copy->from, copy->bytes);
        noc.reads.clear();
    }
    std::erase_if(noc.reads, [&](const Read& read) {
        const bool chosen = id == any_id || (read.line_and_id & 0xfU) == id;
        if (chosen) {
            std::memmove(read.to, read.from, read.bytes);
            kernel.core->reading.note(read.from, read.bytes);
        }
        return chosen;
    });
    noc.read_into = noc.reads.empty() ? Range{} : noc.read_into;
}

/// A flush or a barrier that counts only some of the writes in flight.
[[gnu::noinline]] inline void end_some_writes(Noc& noc, Barrier kind, u32 id) {
    const auto is_counted = [&](const Write& write) {
        return (id == any_id || write.id == id) && write.posted == (kind == Barrier::posted_flush) &&
               (write.kind == Write::Kind::add) == (kind == Barrier::atomics);
    };
    hasten(noc, kind == Barrier::writes || kind == Barrier::atomics ? Progress::lands : Progress::leaves, is_counted);
    if (noc.staged.size() > staging_limit || noc.flushed > most_in_flight) {
        hasten(noc, Progress::lands_unseen, [](const Write& write) { return write.from == nullptr; });
    }
    if (kind == Barrier::writes) {
        std::erase_if(noc.landing, is_counted);
    }
}

inline void barrier(Kernel& kernel, Barrier kind, u32 index, u32 id) {
    Noc& noc = noc_of(kernel, index);
    if (kernel.core->races != nullptr) [[unlikely]] {
        kernel.core->races->barrier(kernel, kind, index, id);
    }
    if (kind == Barrier::reads) {
        return end_reads(kernel, noc, id);
    }
    if (noc.mixed || id != any_id || kind > Barrier::writes) {
        end_some_writes(noc, kind, id);
    } else if (kind == Barrier::flush) {
        flush(noc);
    } else {
        land_all(noc);
        noc.landing.clear();
        noc.written_into = {};
    }
    if (kind == Barrier::writes && (id == any_id || std::ranges::none_of(noc.writes, is_ordinary))) {
        noc.streaming = false;
        noc.unacknowledged = noc.unanswered_set = {};
    } else if (kind == Barrier::atomics) {
        noc.unanswered_add = {};
    }
}

/// A signal from another core may answer this core's writes, and so show that those which have landed are over.
inline void trust_writes(Core& core) {
    for (Kernel* mover : {&core.kernels.front(), &core.kernels.back()}) {
        for (Noc& noc : mover->nocs) {
            noc.written_into = {};
            noc.landing.clear();
            if (!noc.writes.empty()) {
                forget(noc, [](const Write& write) { return write.landed && write.kind != Write::Kind::dram; });
            }
            if (std::ranges::none_of(noc.writes, [](const Write& write) { return write.signal; })) {
                noc.unanswered_set = noc.unanswered_add = {};
            }
        }
    }
}

/// The rules for a kernel that returns. A write that has left its source lands long before the next launch can start,
/// and so is only untidy.
inline void end_transfers(Kernel& kernel) {
    constexpr const char* returns = "the kernel returns with ";
    for (u32 index = 0; index < kernel.nocs.size(); ++index) {
        Noc& noc = kernel.nocs[index];
        if (!noc.reads.empty()) {
            breach_at(kernel, noc.reads.back().site(), Rule::missing_barrier, returns,
                      "a read in flight; call noc_async_read_barrier first");
            end_reads(kernel, noc, any_id);
        }
        const auto unflushed = [&](bool posted) {
            return std::ranges::find_if(noc.writes, [&](const Write& write) {
                return write.from != nullptr && !write.signal && write.posted == posted;
            });
        };
        if (noc.unacknowledged.file != nullptr) {
            breach_or_untidy(unflushed(false) != noc.writes.end(), kernel, noc.unacknowledged, Rule::missing_barrier,
                             returns, "a write in flight; call noc_async_write_barrier first");
        }
        if (const auto posted = unflushed(true); posted != noc.writes.end()) {
            untidy_at(kernel, posted->site, Rule::missing_barrier, returns,
                      "a posted write that may not have left, which the usual barrier does not wait for; call "
                      "noc_async_posted_writes_flushed first");
        }
        races::Checker* races = kernel.core->races;
        for (const bool adds : {false, true}) {
            const Site site = races != nullptr
                                  ? races->unanswered(kernel, index, adds ? Barrier::atomics : Barrier::writes)
                                  : (adds ? noc.unanswered_add : noc.unanswered_set);
            if (site.file != nullptr) {
                untidy_at(kernel, site, Rule::missing_barrier, returns, adds ? "an increment" : "a signal",
                          " in flight that no peer has answered; call ",
                          adds ? "noc_async_atomic_barrier" : "noc_async_write_barrier", " first");
            }
        }
        land_all(noc);
    }
}

}  // namespace sluice::detail::emu
