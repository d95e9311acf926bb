// Every data-movement helper in a kernel that has no op around it.
#include "../cases/common.hpp"

#if __has_include("api/dataflow/circular_buffer.h")
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_buffer.h"
#define HAS_BUFFER_OBJECTS
#endif

namespace user {

inline constexpr TensorMap tiled = TensorMap::in_dram(Layout::tile, 64);
inline constexpr TensorMap row_major = TensorMap::in_dram(Layout::row_major, 64);

template <class Cb>
void use_every_helper(const Cb& cb, std::uint32_t count) {
    const TensorAccessor<tiled> tiles(get_arg_val<std::uint32_t>(1));
    const TensorAccessor<row_major> sticks(get_arg_val<std::uint32_t>(2));
    write_scaler<AVG, REDUCE_ROW>(cb, TileShape::covering(32, count));
    read_sticks(cb, count, sticks, count);
    write_sticks(cb, count, sticks, count, count % 32);
    read_pages(cb, count, tiles, count);
    write_pages(cb, count, tiles, count);
    produce(cb, count, [&](std::uint32_t address) { l1::start_copy(scratch_address(cb), address, 16); });
    consume(cb, count, [&](std::uint32_t address) { tiles.write(smaller(count, 3), address); });
    reserve(cb, 1);
    start_read(cb, 0, tiles, choose(count == 1, 0, count));
    read_barrier(cb);
    push(cb, 1);
    wait(cb, 1);
    start_write(cb, 0, tiles, count);
    write_flush(cb);
    pop(cb, 1);
    write_barrier(cb);
}

}  // namespace user

void kernel_main() {
    const auto count = get_arg_val<std::uint32_t>(0);
    cb_reserve_back(0, 1);
    user::use_every_helper(0, count);
#ifdef HAS_BUFFER_OBJECTS
    user::use_every_helper(CircularBuffer(0), count);
    user::use_every_helper(DataflowBuffer(0), count);
#endif
}
