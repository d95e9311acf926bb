// A CB as an object.
#pragma once

#ifndef COMPILE_FOR_TRISC
#include "api/tensor/noc_traits.h"
#endif

namespace sluice_emu {

/// What `CircularBuffer` and `DataflowBuffer` share.
class BufferObject {
public:
    explicit constexpr BufferObject(uint32_t index) : index_(index) {}

    void reserve_back(uint32_t pages, SLUICE_SITE) { SLUICE_CALL(reserve, index_, pages); }
    void push_back(uint32_t pages, SLUICE_SITE) { SLUICE_CALL(push, index_, pages); }
    void wait_front(uint32_t pages, SLUICE_SITE) { SLUICE_CALL(wait, index_, pages); }
    void pop_front(uint32_t pages, SLUICE_SITE) { SLUICE_CALL(pop, index_, pages); }
    bool pages_reservable_at_back(uint32_t pages, SLUICE_SITE) const { return SLUICE_CALL(can_reserve, index_, pages); }
    bool pages_available_at_front(uint32_t pages, SLUICE_SITE) const { return SLUICE_CALL(can_wait, index_, pages); }

    uint32_t get_write_ptr(SLUICE_SITE) const { return SLUICE_CALL(write_address, index_) >> cb_addr_shift; }
    uint32_t get_read_ptr(SLUICE_SITE) const { return SLUICE_CALL(read_address, index_) >> cb_addr_shift; }
    uint32_t get_tile_address(uint32_t tile, SLUICE_SITE) const {
        return SLUICE_CALL(read_address, index_) + tile * SLUICE_CALL(page_bytes, index_);
    }

    template <class T = uint32_t>
    T read_tile_value(uint32_t tile, uint32_t element, SLUICE_SITE) const {
        return reinterpret_cast<const T*>(get_tile_address(tile, site))[element];
    }

    constexpr uint32_t get_tile_size() const { return tile_size_of(index_); }
    constexpr uint32_t get_tile_hw() const { return 1024; }
    constexpr DataFormat get_dataformat() const { return format_in_l1(index_); }

protected:
    uint32_t index_;
};

}  // namespace sluice_emu

class CircularBuffer : public sluice_emu::BufferObject {
public:
    enum class AddrSelector { WRITE_PTR, READ_PTR };

    using BufferObject::BufferObject;

    constexpr uint32_t get_cb_id() const { return index_; }
};

#ifndef COMPILE_FOR_TRISC

/// A CB as the end of a transfer, at the pointer that `Which` names whatever the direction.
template <CircularBuffer::AddrSelector Which>
struct CircularBufferView {
    const CircularBuffer& cb;
};

template <CircularBuffer::AddrSelector Which>
constexpr CircularBufferView<Which> use(const CircularBuffer& cb) {
    return {cb};
}

template <>
struct noc_traits_t<CircularBuffer> : sluice_emu::Local<noc_traits_t<CircularBuffer>> {
    static uint32_t start(const sluice_emu::BufferObject& cb, bool as_source) {
        return as_source ? cb.get_read_ptr() : cb.get_write_ptr();
    }
};

template <CircularBuffer::AddrSelector Which>
struct noc_traits_t<CircularBufferView<Which>> : sluice_emu::Local<noc_traits_t<CircularBufferView<Which>>> {
    static uint32_t start(const CircularBufferView<Which>& view, bool) {
        return noc_traits_t<CircularBuffer>::start(view.cb, Which == CircularBuffer::AddrSelector::READ_PTR);
    }
};

#endif
