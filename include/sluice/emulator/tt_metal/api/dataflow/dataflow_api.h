// The free functions of a data-movement kernel.
#pragma once

#include "api/dataflow/addresses.h"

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

namespace sluice_emu {

/// What the `set_state` calls leave for the `with_state` calls.
struct Prepared {
    uint64_t address = 0;
    uint32_t bytes = 0;

    uint64_t at(uint32_t local) const { return address >> 32U << 32U | local; }
};
inline Prepared prepared_reads[NUM_NOCS];
inline Prepared prepared_writes[NUM_NOCS];

inline Route unicast(uint8_t noc, uint32_t channel, bool signal) {
    return {noc, static_cast<u8>(channel), false, false, signal, 0};
}

inline Route multicast(uint8_t noc, uint32_t channel, uint32_t destinations, bool loopback, bool signal) {
    return {noc, static_cast<u8>(channel), true, loopback, signal, static_cast<uint16_t>(destinations)};
}

inline uint32_t one_packet(uint32_t bytes, Site site) {
    check(bytes <= NOC_MAX_BURST_SIZE, "size <= NOC_MAX_BURST_SIZE", site);
    return bytes;
}

template <class Pages>
auto page_size_of(const Pages& pages, int) -> decltype(pages.get_aligned_page_size()) {
    return pages.get_aligned_page_size();
}

template <class Pages>
uint32_t page_size_of(const Pages& pages, long) {
    return pages.page_size;
}

}  // namespace sluice_emu

template <uint32_t MaxBytes = NOC_MAX_BURST_SIZE + 1, bool Traced = true>
void noc_async_read(uint64_t from, uint32_t to, uint32_t bytes, uint8_t noc = noc_index,
                    uint32_t = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    SLUICE_CALL(read, from, to,
                uint64_t{noc} << 32U | (MaxBytes <= NOC_MAX_BURST_SIZE ? sluice_emu::one_packet(bytes, site) : bytes));
}

template <bool Traced = true>
void noc_async_read_one_packet(uint64_t from, uint32_t to, uint32_t bytes, uint8_t noc = noc_index,
                               uint32_t channel = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    noc_async_read<NOC_MAX_BURST_SIZE>(from, to, bytes, noc, channel, site);
}

template <bool UseChannel = false>
void noc_async_read_one_packet_set_state(uint64_t from, uint32_t bytes, uint32_t = 0, uint8_t noc = noc_index) {
    sluice_emu::prepared_reads[noc] = {from, bytes};
}

template <bool Counted = true, bool UseChannel = false>
void noc_async_read_one_packet_with_state(uint32_t from, uint32_t to, uint32_t = 0, uint8_t noc = noc_index,
                                          SLUICE_SITE) {
    noc_async_read_one_packet(sluice_emu::prepared_reads[noc].at(from), to, sluice_emu::prepared_reads[noc].bytes, noc,
                              0, site);
}

inline void noc_async_read_set_state(uint64_t from, uint8_t noc = noc_index) {
    sluice_emu::prepared_reads[noc].address = from;
}

template <bool Counted = true, bool Unchecked = false>
void noc_async_read_with_state(uint32_t from, uint32_t to, uint32_t bytes, uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_read(sluice_emu::prepared_reads[noc].at(from), to, bytes, noc, 0, site);
}

template <class Pages, bool Traced = true>
void noc_async_read_page(uint32_t page, const Pages& pages, uint32_t to, uint32_t offset = 0, uint8_t noc = noc_index,
                         SLUICE_SITE) {
    noc_async_read(pages.get_noc_addr(page, offset, noc), to, sluice_emu::page_size_of(pages, 0), noc, 0, site);
}

template <class Pages>
void noc_async_read_tile(uint32_t page, const Pages& pages, uint32_t to, uint32_t offset = 0, uint8_t noc = noc_index,
                         SLUICE_SITE) {
    noc_async_read_page(page, pages, to, offset, noc, site);
}

template <uint32_t MaxBytes = NOC_MAX_BURST_SIZE + 1, bool Traced = true, bool Posted = false>
void noc_async_write(uint32_t from, uint64_t to, uint32_t bytes, uint8_t noc = noc_index,
                     uint32_t channel = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    SLUICE_CALL(write, from, to, MaxBytes <= NOC_MAX_BURST_SIZE ? sluice_emu::one_packet(bytes, site) : bytes,
                sluice_emu::unicast(noc, channel, Posted));
}

template <bool Traced = true, bool Posted = false>
void noc_async_write_one_packet(uint32_t from, uint64_t to, uint32_t bytes, uint8_t noc = noc_index,
                                uint32_t channel = NOC_UNICAST_WRITE_VC, SLUICE_SITE) {
    noc_async_write<NOC_MAX_BURST_SIZE, Traced, Posted>(from, to, bytes, noc, channel, site);
}

template <bool Posted = false>
void noc_async_write_one_packet_set_state(uint64_t to, uint32_t bytes, uint8_t noc = noc_index,
                                          uint8_t = NOC_UNICAST_WRITE_VC) {
    sluice_emu::prepared_writes[noc] = {to, bytes};
}

template <bool Posted = false>
void noc_async_write_one_packet_with_state(uint32_t from, uint32_t to, uint8_t noc = noc_index, SLUICE_SITE) {
    const sluice_emu::Prepared& state = sluice_emu::prepared_writes[noc];
    noc_async_write_one_packet<true, Posted>(from, state.at(to), state.bytes, noc, NOC_UNICAST_WRITE_VC, site);
}

template <class Pages, bool Traced = true, bool Posted = false>
void noc_async_write_page(uint32_t page, const Pages& pages, uint32_t from, uint32_t bytes = 0, uint32_t offset = 0,
                          uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_write<NOC_MAX_BURST_SIZE + 1, Traced, Posted>(from, pages.get_noc_addr(page, offset, noc),
                                                            bytes != 0 ? bytes : sluice_emu::page_size_of(pages, 0),
                                                            noc, NOC_UNICAST_WRITE_VC, site);
}

template <class Pages>
void noc_async_write_tile(uint32_t page, const Pages& pages, uint32_t from, uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_write_page(page, pages, from, 0, 0, noc, site);
}

template <uint32_t MaxBytes = NOC_MAX_BURST_SIZE + 1>
void noc_async_write_multicast(uint32_t from, uint64_t to, uint32_t bytes, uint32_t destinations, bool = false,
                               uint8_t noc = noc_index, uint8_t channel = NOC_MULTICAST_WRITE_VC, SLUICE_SITE) {
    SLUICE_CALL(write, from, to, bytes, sluice_emu::multicast(noc, channel, destinations, false, false));
}

inline void noc_async_write_multicast_loopback_src(uint32_t from, uint64_t to, uint32_t bytes, uint32_t destinations,
                                                   bool = false, uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(write, from, to, bytes, sluice_emu::multicast(noc, NOC_MULTICAST_WRITE_VC, destinations, true, false));
}

inline void noc_async_read_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::reads, noc);
}
inline void noc_async_write_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::writes, noc);
}
inline void noc_async_writes_flushed(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::flush, noc);
}
inline void noc_async_posted_writes_flushed(uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_writes_flushed(noc, site);
}
inline void noc_async_atomic_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(barrier, sluice_emu::Barrier::atomics, noc);
}

inline void noc_async_full_barrier(uint8_t noc = noc_index, SLUICE_SITE) {
    noc_async_read_barrier(noc, site);
    noc_async_write_barrier(noc, site);
}

enum class ProgrammableCoreType : uint8_t { TENSIX };

template <ProgrammableCoreType Type = ProgrammableCoreType::TENSIX>
uint32_t get_semaphore(uint32_t index, SLUICE_SITE) {
    return SLUICE_CALL(semaphore, index);
}

inline constexpr uint32_t INVALID = 0;
inline constexpr uint32_t VALID = 1;

inline void noc_semaphore_wait(volatile uint32_t* word, uint32_t value, SLUICE_SITE) {
    SLUICE_CALL(wait_for_word, word, value, false);
}
inline void noc_semaphore_wait_min(volatile uint32_t* word, uint32_t value, SLUICE_SITE) {
    SLUICE_CALL(wait_for_word, word, value, true);
}
inline void noc_semaphore_set(volatile uint32_t* word, uint32_t value) {
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

template <bool Posted = false>
void noc_semaphore_inc(uint64_t to, uint32_t step, uint8_t noc = noc_index, uint8_t channel = NOC_UNICAST_WRITE_VC,
                       SLUICE_SITE) {
    SLUICE_CALL(write_word, to, step, true, sluice_emu::unicast(noc, channel, true));
}

template <bool Posted = false>
void noc_semaphore_inc_multicast(uint64_t to, uint32_t step, uint32_t destinations, uint8_t noc = noc_index,
                                 uint8_t channel = NOC_MULTICAST_WRITE_VC, SLUICE_SITE) {
    SLUICE_CALL(write_word, to, step, true, sluice_emu::multicast(noc, channel, destinations, false, true));
}

inline void noc_semaphore_set_remote(uint32_t from, uint64_t to, uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(write, from, to, 4, sluice_emu::unicast(noc, NOC_UNICAST_WRITE_VC, true));
}

inline void noc_semaphore_set_multicast(uint32_t from, uint64_t to, uint32_t destinations, bool = false,
                                        uint8_t noc = noc_index, uint8_t channel = NOC_MULTICAST_WRITE_VC,
                                        SLUICE_SITE) {
    SLUICE_CALL(write, from, to, 4, sluice_emu::multicast(noc, channel, destinations, false, true));
}

inline void noc_semaphore_set_multicast_loopback_src(uint32_t from, uint64_t to, uint32_t destinations, bool = false,
                                                     uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(write, from, to, 4, sluice_emu::multicast(noc, NOC_MULTICAST_WRITE_VC, destinations, true, true));
}

enum class InlineWriteDst : uint8_t { DEFAULT, L1, REG };

template <InlineWriteDst Target = InlineWriteDst::DEFAULT, bool Posted = false, bool Flush = true>
void noc_inline_dw_write(uint64_t to, uint32_t value, uint8_t byte_mask = 0xf, uint8_t noc = noc_index,
                         uint8_t channel = NOC_UNICAST_WRITE_VC, uint32_t = 0, SLUICE_SITE) {
    sluice_emu::check(byte_mask == 0xf, "the emulator's inline writes take all four bytes", site);
    SLUICE_CALL(write_word, to, value, false, sluice_emu::unicast(noc, channel, true));
}
