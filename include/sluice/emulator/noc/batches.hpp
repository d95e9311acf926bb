// Finds the one long copy that a batch of transfers amounts to.
//
// A kernel saves cycles on the chip if it moves a tensor's pages bank by bank. In the host's memory the pages lie in
// their own order, where one copy is far quicker than many scattered ones, and tells what to fetch ahead.
#pragma once

#include <sluice/emulator/noc/memory.hpp>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstddef>
#include <optional>
#include <vector>

namespace sluice::detail::emu {

struct Copy {
    const std::byte* from;
    std::byte* to;
    u64 bytes;
};

/// The copy that has the same effect as these transfers in any order, if there is one. They must be of one size and
/// go the same distance, and fill a stretch of memory exactly once that does not overlap their sources.
template <class Transfer>
std::optional<Copy> as_one_copy(const std::vector<Transfer>& transfers) {
    constexpr std::size_t most_transfers = 1024;
    if (transfers.size() < 2 || transfers.size() > most_transfers) {
        return std::nullopt;
    }
    // A batch that goes bank by bank starts with its lowest page.
    const Transfer& first = transfers.front();
    const Copy whole{first.from, first.to, u64{first.bytes} * transfers.size()};
    const Divisor by_size(first.bytes);
    std::bitset<most_transfers> seen;
    for (const Transfer& each : transfers) {
        const u64 offset = number_of(each.to) - number_of(whole.to);
        if (each.bytes != first.bytes || offset >= whole.bytes ||
            number_of(each.from) - number_of(whole.from) != offset) {
            return std::nullopt;
        }
        const u32 place = static_cast<u32>(offset) / by_size;
        if (u64{place} * first.bytes != offset || seen[place]) {
            return std::nullopt;
        }
        seen[place] = true;
    }
    const Range source{number_of(whole.from), number_of(whole.from) + whole.bytes};
    return source.meets(number_of(whole.to), whole.bytes) ? std::nullopt : std::optional(whole);
}

}  // namespace sluice::detail::emu
