// NoC transfers and semaphores. Each transfer lands as late as the chip allows.
#pragma once

#include <sluice/emulator/noc/hazards.hpp>
#include <sluice/emulator/noc/regions.hpp>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace sluice::detail::emu {

/// A flush must keep a copy of what has not landed. Past this many bytes the chip could not hold them in flight either,
/// and flushes land their writes until the next barrier.
inline constexpr std::size_t staging_limit = std::size_t{16} << 10U;

inline Noc& noc_of(Kernel& kernel, u32 noc) {
    if (noc >= kernel.nocs.size()) {
        fault(kernel, Rule::out_of_bounds, "there is no NoC ", noc);
    }
    return kernel.nocs[noc];
}

[[gnu::noinline]] inline void find_filling(Kernel& kernel, u64 offset, u32 bytes) {
    kernel.near_read = l1_region(kernel, kernel.core->index, offset, bytes, true);
    kernel.core->busy = kernel.core->busy || offset >= kernel.core->memory->l1_tensors.lowest();
    kernel.filling = nullptr;
    for (Buffer* buffer : kernel.core->used) {
        kernel.filling = buffer->offset == kernel.near_read.begin ? buffer : kernel.filling;
    }
}

// Records of transfers are filled in place: one that is built and then copied stalls the CPU's loads.

/// A read from DRAM that goes on where the last one ended joins it.
[[gnu::always_inline]] inline void start_read(Kernel& kernel, Noc& noc, const std::byte* from, std::byte* to, u32 bytes,
                                              u32 id, bool may_join) {
    const u32 line_and_id = kernel.site.line << 4U | (id & 0xfU);
    check_source(kernel, from, bytes, true);
    cover(noc.read_into, to, bytes);
    if (may_join && !noc.reads.empty()) {
        Read& last = noc.reads.back();
        if (last.from + last.bytes == from && last.to + last.bytes == to && last.line_and_id == line_and_id) {
            last.bytes += bytes;
            return;
        }
    }
    __builtin_prefetch(from);
    Read& read = noc.reads.emplace_back();
    read.from = from;
    read.to = to;
    read.bytes = bytes;
    read.line_and_id = line_and_id;
    read.file = kernel.site.file;
}

inline void read(Kernel& kernel, u64 from, u32 to, Extent extent) {
    const u32 bytes = extent.bytes;
    Noc& noc = noc_of(kernel, extent.noc);
    if (bytes == 0) {
        return;
    }
    Core& core = *kernel.core;
    Memory& memory = *core.memory;
    const u32 node = node_of(kernel, from);
    const u64 near = memory.l1.offset_of(to);
    if (!kernel.near_read.holds(near, bytes)) {
        find_filling(kernel, near, bytes);
    }
    if (kernel.filling != nullptr) {
        kernel.filling->filled += bytes;
        note_written(*kernel.filling, near - kernel.filling->offset, bytes);
    }
    if (node >= Memory::first_bank) {
        const u64 address = offset_in(from);
        if (((address ^ near) & (memory.chip.dram_alignment() - 1)) != 0) {
            breach_alignment(kernel, "a read from DRAM", address, near, memory.chip.dram_alignment());
        }
        if (!kernel.dram_read.range.holds(address, bytes)) {
            kernel.dram_read = dram_region(kernel, address, bytes, false);
        }
        for_each_page(kernel.dram_read, node - Memory::first_bank, address, bytes,
                      [&](const std::byte* source, u32 done, u32 size) {
                          memory.dram.touch(source, size, false);
                          start_read(kernel, noc, source, core.l1 + near + done, size, extent.id, true);
                      });
        core.ledger->stats.dram_bytes_read += bytes;
    } else {
        const u64 offset = memory.l1.offset_of(offset_in(from));
        if ((offset ^ near) % Chip::l1_alignment != 0) {
            breach_alignment(kernel, "a read from L1", offset, near, Chip::l1_alignment);
        }
        const std::byte* source = l1_bytes(kernel, node, offset, bytes, false);
        check_source_written(kernel, source, bytes);
        start_read(kernel, noc, source, core.l1 + near, bytes, extent.id, false);
    }
    core.ledger->stats.noc_bytes_read += bytes;
}

/// Calls `visit` with the index of each core that a multicast reaches, and counts them.
template <class Visit>
u32 for_each_reached(Kernel& kernel, u64 to, Route route, const Visit& visit) {
    const auto field = [&](u32 i) { return static_cast<u32>(to >> (noc_offset_bits + i * noc_side_bits)) % 64; };
    // NoC 1 runs the other way, so its rectangles start at the far corner.
    const CoreCoord first{field(2), field(3)};
    const CoreCoord last{field(0), field(1)};
    const CoreRange area = route.noc == 0 ? CoreRange{first, last} : CoreRange{last, first};
    const std::vector<u8>& nodes = kernel.core->memory->nodes;
    const auto at = [&](u32 x, u32 y) -> u32 { return nodes[y << noc_side_bits | x]; };
    if (area.start.x > area.end.x || area.start.y > area.end.y || at(first.x, first.y) >= Memory::first_bank ||
        at(last.x, last.y) >= Memory::first_bank) {
        fault(kernel, Rule::out_of_bounds, "a multicast on NoC ", u32{route.noc}, " from ", first, " to ", last,
              " is no rectangle of cores; it starts at the ", route.noc == 0 ? "lowest" : "highest",
              " NoC coordinates");
    }
    u32 count = 0;
    for (u32 y = area.start.y; y <= area.end.y; ++y) {
        for (u32 x = area.start.x; x <= area.end.x; ++x) {
            if (at(x, y) < Memory::first_bank && (route.loopback || at(x, y) != kernel.core->index)) {
                visit(at(x, y));
                ++count;
            }
        }
    }
    return count;
}

template <class Visit>
void for_each_destination(Kernel& kernel, u64 to, Route route, const Visit& visit) {
    if (const u32 count = for_each_reached(kernel, to, route, visit); count != route.destinations) {
        fault(kernel, Rule::deadlock, "a multicast reaches ", counted(count, "core"), " but num_dests is ",
              route.destinations, ", so its barrier would never end; the sender counts only with loopback");
    }
}

/// `Write::value` is left to the caller. A write to DRAM that goes on where the last one ended joins it.
[[gnu::always_inline]] inline Write& send(Kernel& kernel, Noc& noc, const std::byte* from, std::byte* to, u32 bytes,
                                          Write::Kind kind, Route route) {
    if (!route.signal) {
        noc.unacknowledged.file = kernel.site.file;
        noc.unacknowledged.line = kernel.site.line;
        cover(noc.written_into, to, bytes);
    }
    kernel.core->busy = true;
    kernel.core->ledger->stats.noc_bytes_written += bytes;
    kernel.core->ledger->advance();
    if (kind == Write::Kind::dram && noc.writes.size() > noc.flushed) {
        Write& last = noc.writes.back();
        if (last.to + last.bytes == to && last.from != nullptr && last.from + last.bytes == from && !last.landed &&
            last.site.line == kernel.site.line && last.channel == route.channel && last.id == route.id) {
            last.bytes += bytes;
            return last;
        }
    }
    Write& write = noc.writes.emplace_back();
    write.from = from;
    write.to = to;
    write.bytes = bytes;
    write.site.file = kernel.site.file;
    write.site.line = kernel.site.line;
    write.kind = kind;
    write.channel = route.channel;
    write.id = route.id;
    write.signal = route.signal;
    return write;
}

inline void write(Kernel& kernel, u32 from, u64 to, u32 bytes, Route route) {
    Noc& noc = noc_of(kernel, route.noc);
    if (bytes == 0) {
        return;
    }
    Core& core = *kernel.core;
    Memory& memory = *core.memory;
    const u64 near = memory.l1.offset_of(from);
    if (!kernel.near_write.holds(near, bytes)) {
        kernel.near_write = l1_region(kernel, core.index, near, bytes, false);
    }
    if ((near ^ to) % Chip::l1_alignment != 0) {
        breach_alignment(kernel, "a write", near, offset_in(to), Chip::l1_alignment);
    }
    check_source(kernel, core.l1 + near, bytes, false);
    check_source_written(kernel, core.l1 + near, bytes);
    const auto send_to_core = [&](u32 node) {
        send(kernel, noc, core.l1 + near, l1_bytes(kernel, node, memory.l1.offset_of(offset_in(to)), bytes, true),
             bytes, Write::Kind::l1, route);
    };
    if (route.multicast) {
        for_each_destination(kernel, to, route, send_to_core);
        return;
    }
    const u32 node = node_of(kernel, to);
    if (node < Memory::first_bank) {
        send_to_core(node);
        return;
    }
    if (!kernel.dram_write.range.holds(offset_in(to), bytes)) {
        kernel.dram_write = dram_region(kernel, offset_in(to), bytes, true);
    }
    core.ledger->stats.dram_bytes_written += bytes;
    for_each_page(kernel.dram_write, node - Memory::first_bank, offset_in(to), bytes,
                  [&](std::byte* target, u32 done, u32 size) {
                      send(kernel, noc, core.l1 + near + done, target, size, Write::Kind::dram, route);
                  });
}

inline void write_word(Kernel& kernel, u64 to, u32 value, bool add, Route route) {
    Noc& noc = noc_of(kernel, route.noc);
    const u64 offset = kernel.core->memory->l1.offset_of(offset_in(to));
    if (offset % sizeof(u32) != 0) {
        fault(kernel, Rule::noc_alignment, "the word at ", Hex{offset}, " is not aligned to four bytes");
    }
    route.signal = true;
    const auto send_to_core = [&](u32 node) {
        if (node >= Memory::first_bank) {
            fault(kernel, Rule::out_of_bounds, "an increment or an inline write must go to L1, not to DRAM");
        }
        std::byte* word = l1_bytes(kernel, node, offset, sizeof(u32), true);
        send(kernel, noc, nullptr, word, sizeof(u32), add ? Write::Kind::add : Write::Kind::set, route).value = value;
    };
    route.multicast ? for_each_destination(kernel, to, route, send_to_core) : send_to_core(node_of(kernel, to));
}

inline void move_bytes(std::byte* to, const std::byte* from, u32 bytes) { std::memmove(to, from, bytes); }

inline std::atomic_ref<u32> word_at(std::byte* place) { return std::atomic_ref<u32>(*reinterpret_cast<u32*>(place)); }

/// Words are stored atomically, since another thread may be watching them.
inline void land(Noc& noc, Write& write) {
    if (std::exchange(write.landed, true)) {
        return;
    }
    if (write.kind == Write::Kind::add) {
        word_at(write.to).fetch_add(write.value);
    } else if (write.kind == Write::Kind::set) {
        word_at(write.to).store(write.value);
    } else {
        const std::byte* from = write.from != nullptr ? write.from : &noc.staged[write.value];
        if (write.kind == Write::Kind::dram) {
            noc.core->memory->dram.touch(write.to, write.bytes, true);
            noc.core->writing.note(write.to, write.bytes);
        }
        if (write.signal && write.bytes == sizeof(u32) &&
            reinterpret_cast<std::uintptr_t>(write.to) % sizeof(u32) == 0) {
            u32 word = 0;
            std::memcpy(&word, from, sizeof word);
            word_at(write.to).store(word);
        } else {
            move_bytes(write.to, from, write.bytes);
        }
    }
}

inline void land_all(Noc& noc) {
    for (Write& write : noc.writes) {
        land(noc, write);
    }
    if (!noc.writes.empty()) {
        std::swap(noc.landing, noc.writes);
    }
    noc.writes.clear();
    noc.staged.clear();
    noc.flushed = 0;
}

/// For when no kernel can move: lands the channel of the newest write, which may so overtake the others.
inline bool land_newest_channel(Noc& noc) {
    const auto newest = std::find_if(noc.writes.rbegin(), noc.writes.rend(), [](const Write& w) { return !w.landed; });
    if (newest == noc.writes.rend()) {
        return false;
    }
    for (Write& write : noc.writes) {
        if (write.channel == newest->channel) {
            land(noc, write);
        }
    }
    // Those that have had no flush stay, since a pop must still find them.
    if (std::all_of(noc.writes.begin(), noc.writes.end(),
                    [](const Write& w) { return w.landed && w.from == nullptr; })) {
        land_all(noc);
    }
    return true;
}

inline void flush(Noc& noc) {
    std::size_t bytes = noc.staged.size();
    for (std::size_t i = noc.flushed; i < noc.writes.size() && !noc.streaming; ++i) {
        bytes += noc.writes[i].bytes;
        noc.streaming = bytes > staging_limit;
    }
    if (noc.streaming) {
        land_all(noc);
        return;
    }
    for (; noc.flushed < noc.writes.size(); ++noc.flushed) {
        Write& write = noc.writes[noc.flushed];
        if (write.from != nullptr) {
            write.value = static_cast<u32>(noc.staged.size());
            noc.staged.insert(noc.staged.end(), write.from, write.from + write.bytes);
            write.from = nullptr;
        }
    }
}

/// Lands the writes that `chosen` picks, and those that go before them on the last one's channel.
template <class Chosen>
void land_some(Noc& noc, const Chosen& chosen) {
    const auto last = std::find_if(noc.writes.rbegin(), noc.writes.rend(), chosen);
    for (auto write = noc.writes.begin(); write != last.base(); ++write) {
        if (chosen(*write) || write->channel == last->channel) {
            land(noc, *write);
            write->from = chosen(*write) ? nullptr : write->from;
        }
    }
    const auto open = std::find_if(noc.writes.begin(), noc.writes.end(),
                                   [](const Write& w) { return !w.landed || w.from != nullptr; });
    noc.flushed -= std::min(noc.flushed, static_cast<std::size_t>(open - noc.writes.begin()));
    noc.writes.erase(noc.writes.begin(), open);
}

inline void barrier(Kernel& kernel, Barrier kind, u32 index, u32 id) {
    Noc& noc = noc_of(kernel, index);
    if (kind == Barrier::reads) {
        std::erase_if(noc.reads, [&](const Read& read) {
            const bool chosen = id == any_id || (read.line_and_id & 0xfU) == id;
            if (chosen) {
                move_bytes(read.to, read.from, read.bytes);
                kernel.core->reading.note(read.from, read.bytes);
            }
            return chosen;
        });
        noc.read_into = noc.reads.empty() ? Range{} : noc.read_into;
    } else if (kind == Barrier::atomics) {
        land_some(noc, [](const Write& write) { return write.kind == Write::Kind::add; });
    } else if (id != any_id) {
        land_some(noc, [id](const Write& write) { return write.id == id; });
        std::erase_if(noc.landing, [id](const Write& write) { return write.id == id; });
        noc.unacknowledged = kind == Barrier::writes && noc.writes.empty() ? Site{} : noc.unacknowledged;
    } else if (kind == Barrier::flush) {
        flush(noc);
    } else {
        land_all(noc);
        noc.streaming = false;
        noc.unacknowledged = {};
        noc.landing.clear();
        noc.written_into = {};
    }
}

/// The rules for a kernel that returns.
inline void end_transfers(Kernel& kernel) {
    for (Noc& noc : kernel.nocs) {
        if (!noc.reads.empty()) {
            breach_at(kernel, noc.reads.back().site(), Rule::missing_barrier,
                      "the kernel returns with a read in flight; call noc_async_read_barrier first");
            barrier(kernel, Barrier::reads, static_cast<u32>(&noc - kernel.nocs.data()), any_id);
        }
        // A write that has left its source lands long before the next launch can start.
        constexpr const char* in_flight =
            "the kernel returns with a write in flight; call noc_async_write_barrier first";
        if (noc.unacknowledged.file != nullptr && noc.flushed < noc.writes.size()) {
            breach_at(kernel, noc.unacknowledged, Rule::missing_barrier, in_flight);
        } else if (noc.unacknowledged.file != nullptr) {
            untidy_at(kernel, noc.unacknowledged, Rule::missing_barrier, in_flight);
        }
        land_all(noc);
    }
}

inline u32 semaphore(Kernel& kernel, u32 index) {
    const std::size_t count = kernel.core->launch->plan.program.semaphores.size();
    if (index >= count) {
        fault(kernel, Rule::out_of_bounds, "there is no semaphore ", index, ": the program has ", count);
    }
    return kernel.link.window + semaphores_offset + index * semaphore_bytes;
}

inline bool word_is_there(const Kernel& kernel) {
    const u32 value = __atomic_load_n(kernel.word, __ATOMIC_ACQUIRE);
    return kernel.at_least ? value >= kernel.wanted : value == kernel.wanted;
}

inline void wait_for_word(Kernel& kernel, const volatile u32* word, u32 value, bool at_least) {
    const auto address = reinterpret_cast<std::uintptr_t>(word);
    if (address - kernel.link.window >= window_bytes || address % sizeof(u32) != 0) {
        fault(kernel, Rule::out_of_bounds, Hex{address}, " is no word of this core's L1; get_semaphore gives one");
    }
    kernel.word = const_cast<const u32*>(word);
    kernel.wanted = value;
    kernel.at_least = at_least;
    if (!word_is_there(kernel)) {
        block(kernel, Status::watching);
    }
    trust_writes(*kernel.core);
}

}  // namespace sluice::detail::emu
