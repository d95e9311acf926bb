// Transfers of one core that race each other, since the NoC keeps no order between them.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/state.hpp>

#include <algorithm>
#include <cstdint>

namespace sluice::detail::emu {

/// Widens `range` over these bytes. A transfer outside such a range needs no closer look.
inline void cover(Range& range, const std::byte* place, u32 bytes) {
    range.begin = range.end == 0 ? number_of(place) : std::min(range.begin, number_of(place));
    range.end = std::max(range.end, number_of(place) + bytes);
}

[[gnu::noinline]] inline void check_not_being_read_into(Kernel& kernel, const Noc& noc, const std::byte* from,
                                                        u32 bytes) {
    for (const Read& read : noc.reads) {
        if (overlap(read.to, read.bytes, from, bytes)) {
            breach(kernel, Rule::missing_barrier, "a transfer takes bytes that the read from ", read.site(),
                   " may not have brought yet; call noc_async_read_barrier first");
        }
    }
}

[[gnu::noinline]] inline void check_not_being_written(Kernel& kernel, const Noc& noc, const std::byte* from,
                                                      u32 bytes) {
    for (const std::vector<Write>* writes : {&noc.landing, &noc.writes}) {
        for (const Write& write : *writes) {
            if (!write.signal && overlap(write.to, write.bytes, from, bytes)) {
                breach(kernel, Rule::missing_barrier, "a read takes bytes that the write from ", write.site,
                       " may not have reached yet; call noc_async_write_barrier first, since a flush only frees the "
                       "source");
            }
        }
    }
}

/// A transfer's source in L1 must not be where a read of this kernel is still going.
[[gnu::always_inline]] inline void check_source(Kernel& kernel, const std::byte* from, u32 bytes) {
#pragma GCC unroll 2
    for (const Noc& noc : kernel.nocs) {
        if (noc.read_into.meets(number_of(from), bytes)) [[unlikely]] {
            check_not_being_read_into(kernel, noc, from, bytes);
        }
    }
}

/// A read's source, in L1 or in DRAM, must not be where a write of this core is still going.
[[gnu::always_inline]] inline void check_read_source(Kernel& kernel, const std::byte* from, u32 bytes) {
    const auto check = [&](const Noc& noc) __attribute__((always_inline)) {
        if (noc.written_into.meets(number_of(from), bytes)) [[unlikely]] {
            check_not_being_written(kernel, noc, from, bytes);
        }
    };
    const Kernel& reader = kernel.core->kernels.front();
    const Kernel& writer = kernel.core->kernels.back();
    check(reader.nocs[0]), check(reader.nocs[1]), check(writer.nocs[0]), check(writer.nocs[1]);
}

}  // namespace sluice::detail::emu
