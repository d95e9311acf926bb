// The reader or the writer of centralize_w in raw calls, bank by bank. The writer also makes the scaler.
// The defines come from centralize.py.
#include "api/dataflow/dataflow_api.h"
#include "ttnn/cpp/ttnn/kernel_lib/reduce_helpers_dataflow.hpp"

void kernel_main() {
    constexpr uint32_t bytes = TILES_WIDE * 32 * 2;
    constexpr uint32_t pass = ROWS_PER_PASS * 32;
    const InterleavedAddrGen<true> tensor{get_arg_val<uint32_t>(0), bytes};
    const uint32_t sticks = get_arg_val<uint32_t>(1) * pass;
#ifdef COMPILE_FOR_NCRISC
    for (uint32_t first = 0; first < sticks; first += pass) {
        cb_reserve_back(CB_IN, ROWS_PER_PASS * TILES_WIDE);
        const uint32_t block = get_write_ptr(CB_IN);
        for (uint32_t bank = 0; bank < NUM_DRAM_BANKS; ++bank) {
            const uint64_t from = tensor.get_noc_addr(first + bank);
            noc_async_read_one_packet_set_state(from, bytes);
            for (uint32_t i = 0; i < pass / NUM_DRAM_BANKS; ++i) {
                noc_async_read_one_packet_with_state(from + i * bytes, block + (bank + i * NUM_DRAM_BANKS) * bytes);
            }
        }
        noc_async_read_barrier();
        cb_push_back(CB_IN, ROWS_PER_PASS * TILES_WIDE);
    }
#else
    dataflow_kernel_lib::prepare_reduce_scaler<CB_SCALER, ckernel::PoolType::SUM, ckernel::ReduceDim::REDUCE_ROW>(
        1.0F / (TILES_WIDE * 32));
    for (uint32_t first = 0; first < sticks; first += 32) {
        cb_wait_front(CB_OUT, TILES_WIDE);
        const uint32_t block = get_read_ptr(CB_OUT);
        for (uint32_t bank = 0; bank < NUM_DRAM_BANKS; ++bank) {
            const uint64_t to = tensor.get_noc_addr(first + bank);
            noc_async_write_one_packet_set_state(to, bytes);
            for (uint32_t i = 0; i < 32 / NUM_DRAM_BANKS; ++i) {
                noc_async_write_one_packet_with_state(block + (bank + i * NUM_DRAM_BANKS) * bytes, to + i * bytes);
            }
        }
        noc_async_writes_flushed();
        cb_pop_front(CB_OUT, TILES_WIDE);
    }
    noc_async_write_barrier();
#endif
}
