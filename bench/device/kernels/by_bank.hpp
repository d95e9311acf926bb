// Starts to move sticks between DRAM and L1 in raw calls, bank by bank, so that few of them need a whole address.
#pragma once

#include "api/dataflow/dataflow_api.h"

template <uint32_t Sticks, uint32_t Bytes>
FORCE_INLINE void read_by_bank(uint32_t tensor, uint32_t first, uint32_t to) {
    for (uint32_t bank = 0; bank < NUM_DRAM_BANKS; ++bank) {
        const uint64_t from = InterleavedAddrGen<true>{tensor, Bytes}.get_noc_addr(first + bank);
        noc_async_read_one_packet_set_state(from, Bytes);
        for (uint32_t i = 0; i < Sticks / NUM_DRAM_BANKS; ++i) {
            noc_async_read_one_packet_with_state(from + i * Bytes, to + (bank + i * NUM_DRAM_BANKS) * Bytes);
        }
    }
}

template <uint32_t Sticks, uint32_t Bytes>
FORCE_INLINE void write_by_bank(uint32_t tensor, uint32_t first, uint32_t from) {
    for (uint32_t bank = 0; bank < NUM_DRAM_BANKS; ++bank) {
        const uint64_t to = InterleavedAddrGen<true>{tensor, Bytes}.get_noc_addr(first + bank);
        noc_async_write_one_packet_set_state(to, Bytes);
        for (uint32_t i = 0; i < Sticks / NUM_DRAM_BANKS; ++i) {
            noc_async_write_one_packet_with_state(from + (bank + i * NUM_DRAM_BANKS) * Bytes, to + i * Bytes);
        }
    }
}
