// The reader or the writer of centralize_w in raw calls. The writer also makes the scaler. The defines come from
// centralize.py.
#include "by_bank.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/reduce_helpers_dataflow.hpp"

void kernel_main() {
    constexpr uint32_t bytes = TILES_WIDE * 32 * 2;
    constexpr uint32_t pass = ROWS_PER_PASS * 32;
    const uint32_t tensor = get_arg_val<uint32_t>(0);
    const uint32_t sticks = get_arg_val<uint32_t>(1) * pass;
#ifdef COMPILE_FOR_NCRISC
    for (uint32_t first = 0; first < sticks; first += pass) {
        cb_reserve_back(CB_IN, ROWS_PER_PASS * TILES_WIDE);
        read_by_bank<pass, bytes>(tensor, first, get_write_ptr(CB_IN));
        noc_async_read_barrier();
        cb_push_back(CB_IN, ROWS_PER_PASS * TILES_WIDE);
    }
#else
    dataflow_kernel_lib::prepare_reduce_scaler<CB_SCALER, ckernel::PoolType::SUM, ckernel::ReduceDim::REDUCE_ROW>(
        1.0F / (TILES_WIDE * 32));
    for (uint32_t first = 0; first < sticks; first += 32) {
        cb_wait_front(CB_OUT, TILES_WIDE);
        write_by_bank<32, bytes>(tensor, first, get_read_ptr(CB_OUT));
        noc_async_writes_flushed();
        cb_pop_front(CB_OUT, TILES_WIDE);
    }
    noc_async_write_barrier();
#endif
}
