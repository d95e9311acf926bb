// What the NoC calls share.
#pragma once

#include "api/dataflow/addresses.h"

namespace sluice_emu {

/// What the `set_state` calls leave for the `with_state` calls.
struct Prepared {
    uint64_t address = 0;
    uint32_t bytes = 0;
    uint8_t id = 0;  ///< The transaction id, which stays until it is set again.

    uint64_t at(uint32_t local) const { return address >> 32U << 32U | local; }
};
inline Prepared prepared_reads[NUM_NOCS];
inline Prepared prepared_writes[NUM_NOCS];

inline Route unicast(uint8_t noc, uint32_t channel, bool signal) {
    return {noc, static_cast<u8>(channel), false, false, signal, prepared_writes[noc % NUM_NOCS].id, 0};
}

inline Route multicast(uint8_t noc, uint32_t channel, uint32_t destinations, bool loopback, bool signal) {
    return {noc, static_cast<u8>(channel), true, loopback, signal, 0, static_cast<uint16_t>(destinations)};
}

inline uint32_t one_packet(uint32_t bytes, Site site) {
    check(bytes <= NOC_MAX_BURST_SIZE, "size <= NOC_MAX_BURST_SIZE", site);
    return bytes;
}

template <class Pages>
uint32_t page_size_of(const Pages& pages) {
    if constexpr (has_get_aligned_page_size_v<Pages>) {
        return pages.get_aligned_page_size();
    } else {
        return pages.page_size;
    }
}

}  // namespace sluice_emu
