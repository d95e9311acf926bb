// Writes tile rows of sticks from CB 16. Its arguments are those of read_sticks.cpp.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    constexpr uint32_t width = get_compile_time_arg_val(0);
    constexpr uint32_t stick_bytes = width * 64;
    const InterleavedAddrGen<true> output{get_arg_val<uint32_t>(0), stick_bytes};

    uint32_t stick = get_arg_val<uint32_t>(1) * 32;
    for (uint32_t row = 0; row < get_arg_val<uint32_t>(2); ++row) {
        cb_wait_front(16, width);
        const uint32_t from = get_read_ptr(16);
        for (uint32_t i = 0; i < 32; ++i) {
            noc_async_write(from + i * stick_bytes, output.get_noc_addr(stick++), stick_bytes);
        }
        noc_async_writes_flushed();
        cb_pop_front(16, width);
    }
    noc_async_write_barrier();
}
