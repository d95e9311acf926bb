// The first core multicasts a page to the others once they are ready. Each adds its number and writes the page out.
// Run-time arguments: input, output, this core's number, the count, the corners' NoC x and y, and whether the signal
// travels on the data's channel.
#include "api/dataflow/dataflow_buffer.h"
#include "api/dataflow/endpoints.h"
#include "api/dataflow/noc_semaphore.h"

uint32_t number = 1000;  // each core has its own, and it starts afresh in each launch

void kernel_main() {
    number += get_arg_val<uint32_t>(2);
    const uint32_t others = get_arg_val<uint32_t>(3) - 1;
    const uint32_t x0 = get_arg_val<uint32_t>(4);
    const uint32_t y0 = get_arg_val<uint32_t>(5);
    const uint32_t x1 = get_arg_val<uint32_t>(6);
    const uint32_t y1 = get_arg_val<uint32_t>(7);
    const TensorAccessor input(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(0));
    const TensorAccessor output(TensorAccessorArgs<0>(), get_arg_val<uint32_t>(1));
    const Noc noc;
    DataflowBuffer page(0);
    Semaphore<> ready(0);
    Semaphore<> sent(1);

    if (number == 1000) {
        noc.async_read(input, page, 64, {.page_id = 0}, {});
        noc.async_read_barrier();
        ready.wait(others);
        noc.async_write_multicast(page, page, 64, others, {}, {x0, y0, x1, y1});
        if (get_arg_val<uint32_t>(8) != 0) {
            sent.set(VALID);
            sent.set_multicast(noc, x0, y0, x1, y1, others);
        } else {
            sent.up(noc, x1, y1, 1);
        }
        ready.wait(2 * others);
        noc.async_full_barrier();
    } else {
        ready.up(noc, x0, y0, 1);
        if (get_arg_val<uint32_t>(8) != 0 || noc.is_local_bank(x1, y1)) {
            sent.wait(VALID);
        }
    }
    const CoreLocalMem<float> values(page.get_write_ptr());
    values[0] += static_cast<float>(number);
    noc.async_write(page, output, 64, {}, {.page_id = number - 1000});
    noc.async_write_barrier();
    if (number != 1000) {
        ready.up(noc, x0, y0, 1);
        noc.async_atomic_barrier();
    }
}
