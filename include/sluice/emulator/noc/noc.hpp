// How NoC transfers start.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/landing.hpp>
#include <sluice/emulator/noc/regions.hpp>

#include <algorithm>

namespace sluice::detail::emu {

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
[[gnu::always_inline]] inline void start_read(Kernel& kernel, Noc& noc, u32 node, const std::byte* from, u64 near,
                                              u32 bytes, Extent extent) {
    std::byte* const to = kernel.core->l1 + near;
    const u32 line_and_id = kernel.site.line << 4U | (extent.id & 0xfU);
    cover(noc.read_into, to, bytes);
    if (Read* last = node == races::in_dram && !noc.reads.empty() ? &noc.reads.back() : nullptr;
        last != nullptr && last->from + last->bytes == from && last->to + last->bytes == to &&
        last->line_and_id == line_and_id) {
        last->bytes += bytes;
    } else {
        __builtin_prefetch(from), __builtin_prefetch(from + bytes - 1);
        Read& read = noc.reads.emplace_back();
        read.from = from;
        read.to = to;
        read.bytes = bytes;
        read.line_and_id = line_and_id;
        read.file = kernel.site.file;
    }
    if (kernel.core->races != nullptr) [[unlikely]] {
        kernel.core->races->read(kernel, node, from, near, bytes, extent);
    }
}

[[gnu::noinline]] inline void read_l1(Kernel& kernel, Noc& noc, u32 node, u64 address, u64 near, Extent extent) {
    const u64 offset = kernel.core->memory->l1.offset_of(address);
    if ((offset ^ near) % Chip::l1_alignment != 0) {
        breach_alignment(kernel, "a read from L1", offset, near, Chip::l1_alignment);
    }
    const std::byte* source = l1_bytes(kernel, node, offset, extent.bytes, false);
    check_source_written(kernel, source, extent.bytes);
    check_source(kernel, source, extent.bytes);
    check_read_source(kernel, source, extent.bytes);
    start_read(kernel, noc, node, source, near, extent.bytes, extent);
}

/// Starts the part of a read from DRAM that lies in one page, and tells how long that is.
[[gnu::always_inline]] inline u32 read_piece(Kernel& kernel, Noc& noc, u32 bank, u64 address, u64 near, Extent extent) {
    const auto [source, bytes] = first_piece(kernel.dram_read, bank, address, extent.bytes);
    kernel.core->memory->dram.touch(source, bytes, false);
    check_read_source(kernel, source, bytes);
    start_read(kernel, noc, races::in_dram, source, near, bytes, extent);
    return bytes;
}

/// The pages of a bank do not follow each other in the host's memory. Few reads span several, so this is out of line.
[[gnu::noinline]] inline void read_further(Kernel& kernel, Noc& noc, u32 bank, u64 address, u64 near, Extent extent,
                                           u32 done) {
    for (const u32 bytes = extent.bytes; done < bytes;) {
        extent.bytes = bytes - done;
        done += read_piece(kernel, noc, bank, address + done, near + done, extent);
    }
}

[[gnu::always_inline]] inline void read_dram(Kernel& kernel, Noc& noc, u32 bank, u64 address, u64 near, Extent extent) {
    const u32 alignment = kernel.core->memory->chip.dram_alignment();
    if (((address ^ near) & (alignment - 1)) != 0) [[unlikely]] {
        breach_alignment(kernel, "a read from DRAM", address, near, alignment);
    }
    if (!kernel.dram_read.range.holds(address, extent.bytes)) [[unlikely]] {
        kernel.dram_read = dram_region(kernel, address, extent.bytes, false);
    }
    kernel.core->ledger->stats.dram_bytes_read += extent.bytes;
    if (const u32 done = read_piece(kernel, noc, bank, address, near, extent); done != extent.bytes) [[unlikely]] {
        read_further(kernel, noc, bank, address, near, extent, done);
    }
}

[[gnu::always_inline]] inline void read(Kernel& kernel, u64 from, u32 to, Extent extent) {
    Noc& noc = noc_of(kernel, extent.noc);
    if (extent.bytes == 0) {
        return;
    }
    const u32 node = node_of(kernel, from);
    const u64 near = kernel.core->memory->l1.offset_of(to);
    if (!kernel.near_read.holds(near, extent.bytes)) [[unlikely]] {
        find_filling(kernel, near, extent.bytes);
    }
    if (kernel.filling != nullptr) {
        kernel.filling->filled += extent.bytes;
        note_written(*kernel.filling, near - kernel.filling->offset, extent.bytes);
    }
    kernel.core->ledger->stats.noc_bytes_read += extent.bytes;
    node >= Memory::first_bank ? read_dram(kernel, noc, node - Memory::first_bank, offset_in(from), near, extent)
                               : read_l1(kernel, noc, node, offset_in(from), near, extent);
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
            if (at(x, y) < Memory::first_bank && (route.cast == Cast::all || at(x, y) != kernel.core->index)) {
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
    if (route.destinations == (route.cast == Cast::all ? 1 : 0) &&
        for_each_reached(kernel, to, {route.noc, 0, Cast::others}, [](u32) {}) == 0) {
        breach(kernel, Rule::lone_multicast, "a multicast has no destination but its sender, and on the chip may then ",
               "hang or do nothing; use noc_async_write, or leave the call out");
    }
}

/// The race check takes writes to L1 in the order in which they start, so those then land at once.
[[gnu::noinline]] inline void show_write(Kernel& kernel, Noc& noc, Write& write, Route route) {
    races::Checker& races = *kernel.core->races;
    write.from != nullptr
        ? races.arrive(kernel, write.node, write.from, write.to, write.bytes, route)
        : races.arrive_word(kernel, write.node, write.to, write.value, write.kind == Write::Kind::add, route);
    land(noc, write);
}

/// A write to DRAM that goes on where the last one ended joins it.
[[gnu::always_inline]] inline void send(Kernel& kernel, Noc& noc, const std::byte* from, std::byte* to, u32 bytes,
                                        Write::Kind kind, Route route, u32 node, u32 value = 0) {
    if (!route.posted) {
        Site& open = !route.signal              ? noc.unacknowledged
                     : kind == Write::Kind::add ? noc.unanswered_add
                                                : noc.unanswered_set;
        open.file = kernel.site.file;
        open.line = kernel.site.line;
    }
    if (!route.signal) {
        cover(noc.written_into, to, bytes);
    }
    noc.mixed = noc.mixed || route.posted || kind == Write::Kind::add;
    kernel.core->busy = true;
    kernel.core->ledger->stats.noc_bytes_written += bytes;
    kernel.core->ledger->advance();
    if (kind == Write::Kind::dram && noc.writes.size() > noc.flushed) {
        Write& last = noc.writes.back();
        if (last.to + last.bytes == to && last.from != nullptr && last.from + last.bytes == from && !last.landed &&
            !last.copied && last.site.line == kernel.site.line && last.channel == route.channel &&
            last.id == route.id && last.posted == route.posted) {
            last.bytes += bytes;
            return;
        }
    }
    Write& write = noc.writes.emplace_back();
    write.from = from;
    write.to = to;
    write.bytes = bytes;
    write.value = value;
    write.site.file = kernel.site.file;
    write.site.line = kernel.site.line;
    write.kind = kind;
    write.channel = route.channel;
    write.id = route.id;
    write.node = static_cast<u8>(node);
    write.signal = route.signal;
    write.posted = route.posted;
    write.multicast = route.cast != Cast::one;
    if (kind != Write::Kind::dram && kernel.core->races != nullptr) [[unlikely]] {
        show_write(kernel, noc, write, route);
    }
}

[[gnu::noinline]] inline void write_l1(Kernel& kernel, Noc& noc, const std::byte* source, u64 to, u32 bytes,
                                       Route route) {
    const auto send_to_core = [&](u32 node) {
        const u64 offset = kernel.core->memory->l1.offset_of(offset_in(to));
        send(kernel, noc, source, l1_bytes(kernel, node, offset, bytes, true), bytes, Write::Kind::l1, route, node);
    };
    route.cast != Cast::one ? for_each_destination(kernel, to, route, send_to_core) : send_to_core(node_of(kernel, to));
}

[[gnu::always_inline]] inline void write_dram(Kernel& kernel, Noc& noc, const std::byte* source, u32 bank, u64 address,
                                              u32 bytes, Route route) {
    if (!kernel.dram_write.range.holds(address, bytes)) [[unlikely]] {
        kernel.dram_write = dram_region(kernel, address, bytes, true);
    }
    kernel.core->ledger->stats.dram_bytes_written += bytes;
    for (u32 done = 0; done < bytes;) {
        const auto [target, size] = first_piece(kernel.dram_write, bank, address + done, bytes - done);
        send(kernel, noc, source + done, target, size, Write::Kind::dram, route, Memory::first_bank);
        if (kernel.core->races != nullptr) [[unlikely]] {
            kernel.core->races->arrive(kernel, races::in_dram, source + done, target, size, route);
        }
        done += size;
    }
}

[[gnu::always_inline]] inline void write(Kernel& kernel, u32 from, u64 to, u32 bytes, Route route) {
    Noc& noc = noc_of(kernel, route.noc);
    if (bytes == 0) {
        return;
    }
    Core& core = *kernel.core;
    const u64 near = core.memory->l1.offset_of(from);
    if (!kernel.near_write.holds(near, bytes)) [[unlikely]] {
        kernel.near_write = l1_region(kernel, core.index, near, bytes, false);
    }
    if ((near ^ to) % Chip::l1_alignment != 0) [[unlikely]] {
        breach_alignment(kernel, "a write", near, offset_in(to), Chip::l1_alignment);
    }
    const std::byte* source = core.l1 + near;
    check_source(kernel, source, bytes);
    check_source_written(kernel, source, bytes);
    if (core.races != nullptr) [[unlikely]] {
        core.races->send(kernel, source, bytes, route);
    }
    const u32 node = route.cast == Cast::one ? node_of(kernel, to) : 0;
    node >= Memory::first_bank ? write_dram(kernel, noc, source, node - Memory::first_bank, offset_in(to), bytes, route)
                               : write_l1(kernel, noc, source, to, bytes, route);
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
        send(kernel, noc, nullptr, word, sizeof(u32), add ? Write::Kind::add : Write::Kind::set, route, node, value);
    };
    route.cast != Cast::one ? for_each_destination(kernel, to, route, send_to_core) : send_to_core(node_of(kernel, to));
}

inline void undone_state(Kernel& kernel, Site prepared) {
    breach(kernel, Rule::noc_state, "this transfer counts on the state that was set at ", prepared,
           ", but another transfer has since replaced that with its own core or size; set the state again");
}

inline void id_left_set(Kernel& kernel) {
    untidy(kernel, Rule::noc_state,
           "the kernel returns with a transaction id still set for its writes, which the next ",
           "kernel inherits and at which tt-metal's Watcher aborts; call noc_async_write_set_trid(0) first");
}

}  // namespace sluice::detail::emu
