// Every compute helper in a kernel that has no op around it: on CB indices, on tt-metal's objects, beside raw calls.
#include <sluice/kernel.hpp>

#if __has_include("api/dataflow/circular_buffer.h")
#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_buffer.h"
#define HAS_BUFFER_OBJECTS
#endif

namespace user {

SLUICE_USING_NAMES;

template <class Cb>
void use_every_helper(const Cb& in, const Cb& a, const Cb& b, const Cb& out, std::uint32_t width) {
    const TileShape row = TileShape::row(width);
    tilize(in, width, a, width);
    reduce<SUM, REDUCE_ROW>(a, b, out, row);
    reduce<AVG, REDUCE_COL, PERSISTENT>(a, b, out, row, [&](auto tile) { tile.mul(static_cast<float>(width)); });
    reduce<MAX, REDUCE_SCALAR, PRELOADED>(a, b, out, row, accumulate(out));
    add(a, b, out, row);
    sub<COL, StreamingBatched, Persistent, OutputPerChunk>(a, b, out, row);
    mul<ROW, Preloaded, Persistent, OutputBulk>(a, b, out, row);
    add<SCALAR>(a, b, out, row, [](auto tile) { tile.exp().reciprocal().sqrt().rsqrt().abs().power(3).add(1.0F); });
    square(a, out, row);
    copy<Streaming, OutputRowMajor<2>>(a, out, TileShape::row(2));
    matmul(a, b, out, {1, width, 2}, accumulate(out));
    in_dest(out, 1, [&](auto dest) { dest.load(0, a).max(dest.load(1, b, width)); });
    untilize<3>(a, out, width);
    reserve(out, width);
    push(out, width);
    wait(in, width);
    pop(in, width);
}

inline void run() {
    const auto width = get_arg_val<std::uint32_t>(0);
    start_compute(0, 3);
    cb_wait_front(1, 1);
    use_every_helper<std::uint32_t>(0, 1, 2, 3, width);
#ifdef HAS_BUFFER_OBJECTS
    use_every_helper(CircularBuffer(0), CircularBuffer(1), CircularBuffer(2), CircularBuffer(3), width);
    use_every_helper(DataflowBuffer(0), DataflowBuffer(1), DataflowBuffer(2), DataflowBuffer(3), width);
#endif
#if defined(PLAIN_STREAMED_COLUMN)
    // PLAIN_STREAMED_COLUMN [policy]: this waits or pops per tile for a tile that comes once per row, or once in all.
    // Fix: give the broadcast operand the policy Consumed
    sub<COL, Streaming, Streaming>(0, 1, 2, TileShape::row(width));
#elif defined(PLAIN_STREAMED_ROW)
    // PLAIN_STREAMED_ROW [policy]: this pops tiles of a ROW broadcast that the next row needs again.
    // Fix: pop the broadcast operand with PopAtEnd
    sub<ROW, Streaming, Streaming>(0, 1, 2, TileShape::row(width));
#elif defined(PLAIN_STREAMED_MATMUL)
    // PLAIN_STREAMED_MATMUL [policy]: matmul reads each tile many times, so it cannot stream them.
    // Fix: use Consumed
    matmul<Streaming>(0, 1, 2, {1, width, 1});
#endif
}

}  // namespace user

SLUICE_DETAIL_MAIN(user::run())
