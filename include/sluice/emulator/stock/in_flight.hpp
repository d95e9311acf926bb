// Races with a write in flight, which TT-NN's kernels run and the chip wins for them by a wide margin.
//
// A `Program`'s writes land as late as the chip's rules allow, and so lose these races. Here they are won, and listed.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/landing.hpp>
#include <sluice/emulator/noc/regions.hpp>

#include <algorithm>

namespace sluice::detail::emu::stock {

inline void land_writes(Kernel& kernel) {
    for (Noc& noc : kernel.nocs) {
        land_all(noc);
    }
}

/// A kernel's writes land while it waits, unless a seed decides when.
inline void let_writes_land(Kernel& kernel) {
    if (!kernel.core->launch->random) {
        land_writes(kernel);
    }
}

/// Calls `report` with the first write in flight that `races`, and then lets them all land.
template <class Races, class Report>
void win_race(Kernel& kernel, const Races& races, const Report& report) {
    for (const Noc& noc : kernel.nocs) {
        const auto found = std::ranges::find_if(noc.writes, [&](const Write& write) { return races(noc, write); });
        if (found != noc.writes.end()) {
            report(*found);
            return let_writes_land(kernel);
        }
    }
}

/// Comes before a pop. A multicast has its path reserved, so it leaves before new data can come.
inline void let_multicasts_leave(Kernel& kernel, const Buffer& buffer, const std::byte* pages, std::size_t bytes) {
    win_race(
        kernel,
        [&](const Noc&, const Write& write) {
            return write.multicast && write.from != nullptr && overlap(write.from, write.bytes, pages, bytes);
        },
        [&](const Write& write) {
            untidy(kernel, Rule::missing_barrier, buffer, " is popped while the multicast from ", write.site,
                   " may still read it; call noc_async_writes_flushed first");
            land_writes(kernel);  // even under a seed, or the pop would be refused
        });
}

/// Comes before a push, of pages that the kernel may have written to its own core.
inline void let_own_writes_land(Kernel& kernel, const Buffer& buffer, const std::byte* pages, std::size_t bytes) {
    win_race(
        kernel, [&](const Noc&, const Write& write) { return overlap(write.to, write.bytes, pages, bytes); },
        [&](const Write& write) {
            untidy(kernel, Rule::missing_barrier, buffer, " is pushed while the write from ", write.site,
                   " may not have reached it; call noc_async_write_barrier first");
        });
}

/// Only one channel of one NoC keeps its transfers in order.
inline void check_signal_follows_data(Kernel& kernel, u64 to, Route route) {
    const u32 node = node_of(kernel, to);
    win_race(
        kernel,
        [&](const Noc& noc, const Write& write) {
            return node < Memory::first_bank && write.kind == Write::Kind::l1 &&
                   (&noc != &kernel.nocs[route.noc] || write.channel != route.channel) &&
                   overlap(write.to, write.bytes, kernel.core->memory->l1.at(node, 0), window_bytes);
        },
        [&](const Write& write) {
            untidy(kernel, Rule::missing_barrier, "this signal may overtake the write from ", write.site,
                   ", which takes another channel; call noc_async_write_barrier first");
        });
}

}  // namespace sluice::detail::emu::stock
