// Reads tile rows of sticks into CB 0, and makes the scaler in CB 1.
// Compile-time arguments: the width in tiles, the scaler's bits. Run-time: address, first tile row, tile rows.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t width = get_compile_time_arg_val(0);
    constexpr uint32_t stick_bytes = width * 64;
    const InterleavedAddrGen<true> input{get_arg_val<uint32_t>(0), stick_bytes};

    cb_reserve_back(1, 1);
    for (uint32_t face = 0; face < 4; ++face) {
        noc_async_read(get_noc_addr(MEM_ZEROS_BASE), get_write_ptr(1) + face * 512, 512);
    }
    noc_async_read_barrier();
    auto* scaler = reinterpret_cast<volatile uint16_t*>(get_write_ptr(1));
    for (uint32_t i = 0; i < 64; ++i) {
        scaler[i / 16 * 256 + i % 16] = get_compile_time_arg_val(1);
    }
    cb_push_back(1, 1);

    uint32_t stick = get_arg_val<uint32_t>(1) * 32;
    for (uint32_t row = 0; row < get_arg_val<uint32_t>(2); ++row) {
        cb_reserve_back(0, width);
        const uint32_t to = get_write_ptr(0);
        for (uint32_t i = 0; i < 32; ++i) {
            noc_async_read(input.get_noc_addr(stick++), to + i * stick_bytes, stick_bytes);
        }
        noc_async_read_barrier();
        cb_push_back(0, width);
    }
}
