// A semaphore as an object.
#pragma once

#include "api/dataflow/noc.h"

template <ProgrammableCoreType Type = ProgrammableCoreType::TENSIX>
class Semaphore {
public:
    explicit Semaphore(uint32_t index, SLUICE_SITE) : address_(get_semaphore(index, site)) {}

    uint32_t value(SLUICE_SITE) const {
        invalidate_l1_cache(site);
        return __atomic_load_n(word(), __ATOMIC_ACQUIRE);
    }
    void set(uint32_t value, SLUICE_SITE) { noc_semaphore_set(word(), value, site); }
    void wait(uint32_t value, SLUICE_SITE) const { noc_semaphore_wait(word(), value, site); }
    void wait_min(uint32_t value, SLUICE_SITE) const { noc_semaphore_wait_min(word(), value, site); }
    void up(uint32_t step) { __atomic_add_fetch(word(), step, __ATOMIC_ACQ_REL); }
    void down(uint32_t step, SLUICE_SITE) {
        wait_min(step, site);
        __atomic_sub_fetch(word(), step, __ATOMIC_ACQ_REL);
    }

    void up(const Noc& noc, uint32_t x, uint32_t y, uint32_t step, uint8_t channel = NOC_UNICAST_WRITE_VC,
            SLUICE_SITE) {
        noc_semaphore_inc(get_noc_addr(x, y, address_), step, noc.get_noc_id(), channel, site);
    }

    void relay_unicast(const Noc& noc, const Semaphore& to, uint32_t x, uint32_t y, SLUICE_SITE) {
        noc_semaphore_set_remote(address_, get_noc_addr(x, y, to.address_), noc.get_noc_id(), site);
    }

    template <NocOptions Options = NocOptions::DEFAULT>
    void relay_multicast(const Noc& noc, const Semaphore& to, uint32_t x_start, uint32_t y_start, uint32_t x_end,
                         uint32_t y_end, uint32_t destinations, bool = false, SLUICE_SITE) {
        SLUICE_CALL(write, address_, get_noc_multicast_addr(x_start, y_start, x_end, y_end, to.address_), 4,
                    sluice_emu::as_signal(sluice_emu::multicast(noc.get_noc_id(), NOC_MULTICAST_WRITE_VC, destinations,
                                                                has_flag(Options, NocOptions::MCAST_INCL_SRC))));
    }

    template <NocOptions Options = NocOptions::DEFAULT>
    void set_multicast(const Noc& noc, uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                       uint32_t destinations, bool linked = false, SLUICE_SITE) {
        relay_multicast<Options>(noc, *this, x_start, y_start, x_end, y_end, destinations, linked, site);
    }

    void inc_multicast(const Noc& noc, uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                       uint32_t step, uint32_t destinations, SLUICE_SITE) {
        noc_semaphore_inc_multicast(get_noc_multicast_addr(x_start, y_start, x_end, y_end, address_), step,
                                    destinations, noc.get_noc_id(), NOC_MULTICAST_WRITE_VC, site);
    }

private:
    volatile uint32_t* word() const { return reinterpret_cast<volatile uint32_t*>(address_); }

    uint32_t address_;
};
