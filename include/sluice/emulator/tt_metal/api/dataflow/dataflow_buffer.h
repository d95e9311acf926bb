// A CB as a `DataflowBuffer`.
#pragma once

#include "api/core_local_mem.h"
#include "api/dataflow/circular_buffer.h"

class DataflowBuffer : public sluice_emu::BufferObject {
    /// A lock guards nothing on these chips, and only hands out a pointer.
    struct Lock {
        uint32_t address;

        template <class T = uint32_t>
        CoreLocalMem<T> get_ptr() const {
            return CoreLocalMem<T>(address);
        }
    };

public:
    // NOLINTNEXTLINE(google-explicit-constructor): as in tt-metal
    constexpr DataflowBuffer(uint32_t index) : BufferObject(index) {}

    constexpr uint16_t get_id() const { return static_cast<uint16_t>(index_); }
    uint32_t get_entry_size(SLUICE_SITE) const { return SLUICE_CALL(page_bytes, index_); }
    uint32_t get_stride_size(SLUICE_SITE) const { return get_entry_size(site); }
    uint32_t get_total_num_entries(SLUICE_SITE) const { return SLUICE_CALL(capacity, index_); }
    uint32_t get_total_size_bytes(SLUICE_SITE) const { return get_total_num_entries(site) * get_entry_size(site); }
    constexpr uint32_t get_tile_r_dim() const { return 32; }
    constexpr uint32_t get_tile_c_dim() const { return 32; }
    constexpr uint32_t get_face_r_dim() const { return 16; }
    constexpr uint32_t get_tile_num_faces() const { return 4; }

    Lock scoped_write_lock(uint32_t = 1, SLUICE_SITE) const { return {SLUICE_CALL(write_address, index_)}; }
    Lock scoped_read_lock(uint32_t = 1, SLUICE_SITE) const { return {SLUICE_CALL(read_address, index_)}; }

    /// Only later chips have anything to finish.
    void finish() {}
};

#ifndef COMPILE_FOR_TRISC
template <>
struct noc_traits_t<DataflowBuffer> : noc_traits_t<CircularBuffer> {};
#endif
