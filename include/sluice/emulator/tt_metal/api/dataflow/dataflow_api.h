// The free functions of a data-movement kernel.
#pragma once

#include "api/dataflow/routes.h"
#include "api/dataflow/signals.h"
#include "api/tensor/tensor_accessor.h"
#include "hostdevcommon/common_values.hpp"

using ckernel::cb_pop_front;
using ckernel::cb_push_back;
using ckernel::cb_reserve_back;
using ckernel::cb_wait_front;

inline uint32_t get_write_ptr(uint32_t cb, SLUICE_SITE) { return SLUICE_CALL(write_address, cb); }
inline uint32_t get_read_ptr(uint32_t cb, SLUICE_SITE) { return SLUICE_CALL(read_address, cb); }
inline bool cb_pages_reservable_at_back(uint32_t cb, uint32_t pages, SLUICE_SITE) {
    return SLUICE_CALL(can_reserve, cb, pages);
}
inline bool cb_pages_available_at_front(uint32_t cb, uint32_t pages, SLUICE_SITE) {
    return SLUICE_CALL(can_wait, cb, pages);
}

template <uint32_t MaxBytes = NOC_MAX_BURST_SIZE + 1, bool Traced = true>
void noc_async_read(uint64_t from, uint32_t to, uint32_t bytes, uint8_t noc = noc_index,
                    uint32_t = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    sluice_emu::Registers& registers = sluice_emu::read_registers[noc % NUM_NOCS];
    registers.fill(from, bytes);
    SLUICE_CALL(read, from, to,
                {MaxBytes <= NOC_MAX_BURST_SIZE ? sluice_emu::one_packet(bytes, site) : bytes, noc, registers.id});
}

template <bool Traced = true>
void noc_async_read_one_packet(uint64_t from, uint32_t to, uint32_t bytes, uint8_t noc = noc_index,
                               uint32_t channel = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    noc_async_read<NOC_MAX_BURST_SIZE>(from, to, bytes, noc, channel, site);
}

template <bool UseChannel = false>
void noc_async_read_one_packet_set_state(uint64_t from, uint32_t bytes, uint32_t = 0, uint8_t noc = noc_index,
                                         SLUICE_SITE) {
    sluice_emu::read_registers[noc].prepare(from, bytes, site);
}

template <bool Counted = true, bool UseChannel = false>
void noc_async_read_one_packet_with_state(uint32_t from, uint32_t to, uint32_t = 0, uint8_t noc = noc_index,
                                          SLUICE_SITE) {
    const sluice_emu::Registers& state = sluice_emu::read_registers[noc];
    SLUICE_CALL(read, state.at(from, true, site), to, {sluice_emu::one_packet(state.bytes, site), noc, state.id});
}

inline void noc_async_read_set_state(uint64_t from, uint8_t noc = noc_index, SLUICE_SITE) {
    sluice_emu::read_registers[noc].prepare(from, sluice_emu::read_registers[noc].bytes, site);
}

template <bool Counted = true, bool Unchecked = false>
void noc_async_read_with_state(uint32_t from, uint32_t to, uint32_t bytes, uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_read(sluice_emu::read_registers[noc].at(from, false, site), to, bytes, noc, 0, site);
}

template <class Pages, bool Traced = true>
void noc_async_read_page(uint32_t page, const Pages& pages, uint32_t to, uint32_t offset = 0, uint8_t noc = noc_index,
                         SLUICE_SITE) {
    noc_async_read(pages.get_noc_addr(page, offset, noc), to, sluice_emu::page_size_of(pages), noc, 0, site);
}

template <class Pages>
void noc_async_read_tile(uint32_t page, const Pages& pages, uint32_t to, uint32_t offset = 0, uint8_t noc = noc_index,
                         SLUICE_SITE) {
    noc_async_read_page(page, pages, to, offset, noc, site);
}

template <uint32_t MaxBytes = NOC_MAX_BURST_SIZE + 1, bool Traced = true, bool Posted = false>
void noc_async_write(uint32_t from, uint64_t to, uint32_t bytes, uint8_t noc = noc_index,
                     uint32_t channel = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    sluice_emu::write_data(from, to, MaxBytes <= NOC_MAX_BURST_SIZE ? sluice_emu::one_packet(bytes, site) : bytes,
                           sluice_emu::unicast(noc, channel, Posted), site);
}

template <bool Traced = true, bool Posted = false>
void noc_async_write_one_packet(uint32_t from, uint64_t to, uint32_t bytes, uint8_t noc = noc_index,
                                uint32_t channel = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    noc_async_write<NOC_MAX_BURST_SIZE, Traced, Posted>(from, to, bytes, noc, channel, site);
}

template <bool Posted = false>
void noc_async_write_one_packet_set_state(uint64_t to, uint32_t bytes, uint8_t noc = noc_index,
                                          uint8_t channel = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    sluice_emu::write_registers[noc].prepare(to, bytes, site);
    sluice_emu::write_registers[noc].channel = channel;
}

template <bool Posted = false>
void noc_async_write_one_packet_with_state(uint32_t from, uint32_t to, uint8_t noc = noc_index, SLUICE_SITE) {
    const sluice_emu::Registers& state = sluice_emu::write_registers[noc];
    noc_async_write_one_packet<true, Posted>(from, state.at(to, true, site), state.bytes, noc, state.channel, site);
}

template <class Pages, bool Traced = true, bool Posted = false>
void noc_async_write_page(uint32_t page, const Pages& pages, uint32_t from, uint32_t bytes = 0, uint32_t offset = 0,
                          uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_write<NOC_MAX_BURST_SIZE + 1, Traced, Posted>(from, pages.get_noc_addr(page, offset, noc),
                                                            bytes != 0 ? bytes : sluice_emu::page_size_of(pages), noc,
                                                            NOC_UNICAST_WRITE_VC, site);
}

template <class Pages>
void noc_async_write_tile(uint32_t page, const Pages& pages, uint32_t from, uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_write_page(page, pages, from, 0, 0, noc, site);
}

template <uint32_t MaxBytes = NOC_MAX_BURST_SIZE + 1>
void noc_async_write_multicast(uint32_t from, uint64_t to, uint32_t bytes, uint32_t destinations, bool = false,
                               uint8_t noc = noc_index, uint8_t channel = NOC_MULTICAST_WRITE_VC, SLUICE_SITE) {
    sluice_emu::write_data(from, to, bytes, sluice_emu::multicast(noc, channel, destinations, false), site);
}

inline void noc_async_write_multicast_loopback_src(uint32_t from, uint64_t to, uint32_t bytes, uint32_t destinations,
                                                   bool = false, uint8_t noc = noc_index, SLUICE_SITE) {
    sluice_emu::write_data(from, to, bytes, sluice_emu::multicast(noc, NOC_MULTICAST_WRITE_VC, destinations, true),
                           site);
}

inline void noc_async_read_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::reads, noc, sluice_emu::any_id);
}
inline void noc_async_write_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::writes, noc, sluice_emu::any_id);
}
inline void noc_async_writes_flushed(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::flush, noc, sluice_emu::any_id);
}
inline void noc_async_posted_writes_flushed(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::posted_flush, noc, sluice_emu::any_id);
}
inline void noc_async_atomic_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::atomics, noc, sluice_emu::any_id);
}

inline void noc_async_read_set_trid(uint32_t id = 0, uint8_t noc = noc_index, SLUICE_SITE) {
    sluice_emu::read_registers[noc].set_id(id, site);
}
inline void noc_async_write_set_trid(uint32_t id = 0, uint8_t noc = noc_index, SLUICE_SITE) {
    sluice_emu::write_registers[noc].set_id(id, site);
}
inline void noc_async_read_barrier_with_trid(uint32_t id, uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::reads, noc, id);
}
inline void noc_async_write_barrier_with_trid(uint32_t id, uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::writes, noc, id);
}
inline void noc_async_write_flushed_with_trid(uint32_t id, uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::flush, noc, id);
    SLUICE_CALL(barrier, sluice_emu::Barrier::posted_flush, noc, id);
}

inline void noc_async_full_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_read_barrier(noc, site);
    noc_async_write_barrier(noc, site);
    noc_async_atomic_barrier(noc, site);
    noc_async_posted_writes_flushed(noc, site);
}
