// The twins of transfers.cpp, in tt-metal's raw calls with the same pushes, pops and barriers.
#include "by_bank.hpp"

namespace cases {

constexpr uint32_t cb = 0, width = 8, stick_bytes = width * 32 * 2, tile_bytes = 2048;

inline void sticks_in(uint32_t address, uint32_t row) {
    cb_reserve_back(cb, width);
    read_by_bank<32, stick_bytes>(address, row * 32, get_write_ptr(cb));
    noc_async_read_barrier();
    cb_push_back(cb, width);
}

inline void sticks_out(uint32_t address, uint32_t row) {
    cb_wait_front(cb, width);
    write_by_bank<32, stick_bytes>(address, row * 32, get_read_ptr(cb));
    noc_async_write_barrier();
    cb_pop_front(cb, width);
}

inline void pages_in(uint32_t address, uint32_t row) {
    const InterleavedAddrGen<true> tensor{address, tile_bytes};
    cb_reserve_back(cb, width);
    const uint32_t to = get_write_ptr(cb);
    for (uint32_t i = 0; i < width; ++i) {
        noc_async_read_one_packet(tensor.get_noc_addr(row * width + i), to + i * tile_bytes, tile_bytes);
    }
    noc_async_read_barrier();
    cb_push_back(cb, width);
}

inline void pages_out(uint32_t address, uint32_t row) {
    const InterleavedAddrGen<true> tensor{address, tile_bytes};
    cb_wait_front(cb, width);
    const uint32_t from = get_read_ptr(cb);
    for (uint32_t i = 0; i < width; ++i) {
        noc_async_write_one_packet(from + i * tile_bytes, tensor.get_noc_addr(row * width + i), tile_bytes);
    }
    noc_async_write_barrier();
    cb_pop_front(cb, width);
}

inline void scaler_in(uint32_t /*address*/, uint32_t /*row*/) {
    constexpr uint32_t two_ones = 0x3f803f80;
    cb_reserve_back(cb, 1);
    const uint32_t tile = get_write_ptr(cb);
    noc_async_read_one_packet_set_state(get_noc_addr(MEM_ZEROS_BASE), MEM_ZEROS_SIZE);
    for (uint32_t done = 0; done < tile_bytes; done += MEM_ZEROS_SIZE) {
        noc_async_read_one_packet_with_state(MEM_ZEROS_BASE, tile + done);
    }
    noc_async_read_barrier();
    for (uint32_t face = 0; face < 4; ++face) {
        auto* words = reinterpret_cast<volatile uint32_t*>(tile + face * tile_bytes / 4);
        for (uint32_t word = 0; word < 8; ++word) {
            words[word] = two_ones;
        }
    }
    cb_push_back(cb, 1);
}

}  // namespace cases

void kernel_main() {
    const auto rows = get_arg_val<uint32_t>(0);
    const auto address = get_arg_val<uint32_t>(1);
    for (uint32_t row = 0; row < rows; ++row) {
        cases::CASE(address, row);
    }
}
