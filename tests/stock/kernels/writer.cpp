// Writes the tiles that compute gives it.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
    const auto output = TensorAccessor(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(1), 2048);
    for (uint32_t tile = 0; tile < get_common_arg_val<uint32_t>(0); ++tile) {
        cb_wait_front(16, 1);
        noc_async_write(get_read_ptr(16), output.get_noc_addr(tile), 2048);
        noc_async_write_barrier();
        cb_pop_front(16, 1);
    }
}
