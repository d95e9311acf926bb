// Semaphores and inline writes, as free functions.
#pragma once

#include "api/dataflow/routes.h"

enum class ProgrammableCoreType : uint8_t { TENSIX };

template <ProgrammableCoreType Type = ProgrammableCoreType::TENSIX>
uint32_t get_semaphore(uint32_t index, SLUICE_SITE) {
    return SLUICE_CALL(semaphore, index);
}

inline void noc_semaphore_wait(volatile uint32_t* word, uint32_t value, SLUICE_SITE) {
    SLUICE_CALL(wait_for_word, word, value, false);
}
inline void noc_semaphore_wait_min(volatile uint32_t* word, uint32_t value, SLUICE_SITE) {
    SLUICE_CALL(wait_for_word, word, value, true);
}
inline void noc_semaphore_set(volatile uint32_t* word, uint32_t value, SLUICE_SITE) {
    SLUICE_CALL(set_word, word, value);
}

template <bool Posted = false>
void noc_semaphore_inc(uint64_t to, uint32_t step, uint8_t noc = noc_index, uint8_t channel = NOC_UNICAST_WRITE_VC,
                       SLUICE_SITE) {
    SLUICE_CALL(write_word, to, step, true, sluice_emu::unicast(noc, channel, Posted));
}

template <bool Posted = false>
void noc_semaphore_inc_multicast(uint64_t to, uint32_t step, uint32_t destinations, uint8_t noc = noc_index,
                                 uint8_t channel = NOC_MULTICAST_WRITE_VC, SLUICE_SITE) {
    SLUICE_CALL(write_word, to, step, true, sluice_emu::multicast(noc, channel, destinations, false, Posted));
}

inline void noc_semaphore_set_remote(uint32_t from, uint64_t to, uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(write, from, to, 4, sluice_emu::as_signal(sluice_emu::unicast(noc, NOC_UNICAST_WRITE_VC, false)));
}

inline void noc_semaphore_set_multicast(uint32_t from, uint64_t to, uint32_t destinations, bool = false,
                                        uint8_t noc = noc_index, uint8_t channel = NOC_MULTICAST_WRITE_VC,
                                        SLUICE_SITE) {
    SLUICE_CALL(write, from, to, 4, sluice_emu::as_signal(sluice_emu::multicast(noc, channel, destinations, false)));
}

inline void noc_semaphore_set_multicast_loopback_src(uint32_t from, uint64_t to, uint32_t destinations, bool = false,
                                                     uint8_t noc = noc_index, SLUICE_SITE) {
    SLUICE_CALL(write, from, to, 4,
                sluice_emu::as_signal(sluice_emu::multicast(noc, NOC_MULTICAST_WRITE_VC, destinations, true)));
}

enum class InlineWriteDst : uint8_t { DEFAULT, L1, REG };

template <InlineWriteDst Target = InlineWriteDst::DEFAULT, bool Posted = false, bool Flush = true>
void noc_inline_dw_write(uint64_t to, uint32_t value, uint8_t byte_mask = 0xf, uint8_t noc = noc_index,
                         uint8_t channel = NOC_UNICAST_WRITE_VC, uint32_t = 0, SLUICE_SITE) {
    sluice_emu::check(byte_mask == 0xf, "the emulator's inline writes take all four bytes", site);
    SLUICE_CALL(write_word, to, value, false, sluice_emu::unicast(noc, channel, Posted));
}
