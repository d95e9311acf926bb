// What the NoC calls share.
#pragma once

#include "api/dataflow/addresses.h"

namespace sluice_emu {

/// The registers from which a NoC starts its reads, or its writes. A `set_state` call fills them for the `with_state`
/// calls, and each plain transfer fills them too.
struct Registers {
    uint64_t node = 0;  ///< The top half of an address.
    uint32_t bytes = 0;
    uint8_t id = 0;  ///< The transaction id, which stays until it is set again.
    Site id_site;
    uint8_t channel = NOC_UNICAST_WRITE_VC;

    uint64_t prepared_node = 0;
    uint32_t prepared_bytes = 0;
    Site prepared;

    void fill(uint64_t address, uint32_t size) {
        node = address >> 32U;
        bytes = size;
    }

    void prepare(uint64_t address, uint32_t size, Site site) {
        fill(address, size);
        prepared_node = node;
        prepared_bytes = size;
        prepared = site;
    }

    /// The address that a `with_state` call reaches. It `takes_size` from here too if it moves one packet.
    uint64_t at(uint32_t local, bool takes_size, Site site) const {
        if ((node != prepared_node || (takes_size && bytes != prepared_bytes)) && prepared.file != nullptr) {
            SLUICE_CALL(undone_state, prepared);
        }
        return node << 32U | local;
    }

    void set_id(uint32_t value, Site site) {
        id = static_cast<uint8_t>(value);
        id_site = site;
    }
};
inline Registers read_registers[NUM_NOCS];
inline Registers write_registers[NUM_NOCS];

inline void check_ids_are_cleared() {
    if (const Site site = write_registers[noc_index].id_site; write_registers[noc_index].id != 0) {
        SLUICE_CALL(id_left_set);
    }
}

inline void write_data(uint32_t from, uint64_t to, uint32_t bytes, Route route, Site site) {
    Registers& registers = write_registers[route.noc % NUM_NOCS];
    registers.fill(to, bytes);
    registers.channel = route.channel;
    route.id = registers.id;
    SLUICE_CALL(write, from, to, bytes, route);
}

inline Route unicast(uint8_t noc, uint32_t channel, bool posted) {
    return {noc, static_cast<u8>(channel), Cast::one, false, posted};
}

inline Route multicast(uint8_t noc, uint32_t channel, uint32_t destinations, bool loopback, bool posted = false) {
    return {noc, static_cast<u8>(channel),           loopback ? Cast::all : Cast::others, false, posted,
            0,   static_cast<uint16_t>(destinations)};
}

/// Signals have registers of their own.
inline Route as_signal(Route route) {
    route.signal = true;
    return route;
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
