// Each helper alone in a plain kernel, on `rows` rows of 8 tiles. The define CASE names the function to run.
#include <sluice/kernel.hpp>

#include <cstdint>

namespace cases {

SLUICE_USING_NAMES;

constexpr std::uint32_t a = 0, b = 1, out = 2, width = 8;

inline void to_tiles(std::uint32_t rows) { tilize(a, width, out, rows); }
inline void from_tiles(std::uint32_t rows) { untilize<width>(a, out, rows); }
inline void sum_rows(std::uint32_t rows) { reduce<SUM, REDUCE_ROW>(a, b, out, TileShape::grid(rows, width)); }
inline void max_rows(std::uint32_t rows) {
    reduce<MAX, REDUCE_ROW, STREAMING_BATCHED>(a, b, out, TileShape::grid(rows, width));
}
inline void sum_columns(std::uint32_t rows) { reduce<SUM, REDUCE_COL>(a, b, out, TileShape::grid(rows, width)); }
inline void sum_all(std::uint32_t rows) { reduce<SUM, REDUCE_SCALAR>(a, b, out, TileShape::grid(rows, width)); }
inline void add_streaming(std::uint32_t rows) { add(a, b, out, TileShape::grid(rows, width)); }
inline void sub_column(std::uint32_t rows) {
    sub<COL, StreamingBatched, StreamingBatched, OutputPerChunk>(a, b, out, TileShape::grid(rows, width));
}
inline void mul_row(std::uint32_t rows) {
    mul<ROW, StreamingBatched, Consumed, OutputPerChunk>(a, b, out, TileShape::grid(rows, width));
}
inline void squares(std::uint32_t rows) {
    square<StreamingBatched, OutputPerChunk>(a, out, TileShape::grid(rows, width));
}
inline void copy_abs(std::uint32_t rows) {
    copy<StreamingBatched, OutputPerChunk>(a, out, TileShape::grid(rows, width), [](auto tile) { tile.abs(); });
}

template <class A, class B, class Out>
void larger_of(A x, B y, Out result, std::uint32_t rows) {
    for (std::uint32_t i = 0; i < rows * width; ++i) {
        in_dest(result, 1, [=](auto dest) {
            wait(x, 1);
            wait(y, 1);
            const auto first = dest.load(0, x);
            first.max(dest.load(1, y));
            pop(x, 1);
            pop(y, 1);
        });
    }
}
inline void larger(std::uint32_t rows) { larger_of(a, b, out, rows); }

// With an op's handles, a load knows whether the last init still holds.
struct Op {
    struct Params {};
    SLUICE_BUFFERS(a, b, out);
    static constexpr Buffers buffers(const Params& /*p*/) {
        Buffers cb;
        cb.a = cb.b = cb.out = Buffer::tiles(1);
        return cb;
    }
};
constexpr Op::Params params;
inline void larger_in_op(std::uint32_t rows) {
    const Op::Handles<sluice::detail::OnDevice<Op, params>> cb{};
    larger_of(cb.a, cb.b, cb.out, rows);
}

inline void folded(std::uint32_t rows) { fold_squares<StreamingBatched>(a, out, TileShape::grid(rows, width)); }
inline void product(std::uint32_t rows) {
    matmul<StreamingBatched, Persistent, OutputPerChunk>(a, b, out, {rows, width, 2});
}

}  // namespace cases

void kernel_main() {
    compute_kernel_hw_startup(cases::a, cases::b, cases::out);
    cases::CASE(get_arg_val<std::uint32_t>(0));
}
