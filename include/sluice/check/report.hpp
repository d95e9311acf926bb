// Turns a fault into one compile error. C++17 cannot build a message, so the rule and the fix are its fixed text, and
// the facts are types that the compiler prints beside it.
#pragma once

#include <sluice/kernel/problem.hpp>

#include <cstdint>

/// These names are only for compilers to print.
namespace sluice::fact {

// clang-format off
struct reader;
struct compute;
struct writer;
struct reserve;
struct wait;
template <auto Name> struct buffer;
template <std::uint32_t Number> struct line;
template <char... Name> struct in_file;
template <class... Facts> struct at;
template <auto Argument, std::uint32_t Value> struct when;
template <std::int64_t Value> struct bytes;
template <std::int64_t Value> struct capacity;
template <std::int64_t Value> struct filled;
template <std::int64_t Value> struct from_page;
template <std::int64_t Value> struct index;
template <std::int64_t Value> struct limit;
template <std::int64_t Value> struct needed;
template <std::int64_t Value> struct needed_bytes;
template <std::int64_t Value> struct page_bytes;
template <std::int64_t Value> struct pages;
template <std::int64_t Value> struct popped;
template <std::int64_t Value> struct pushed;
template <std::int64_t Value> struct reserved;
template <std::int64_t Value> struct stick_bytes;
template <std::int64_t Value> struct waited;
template <std::int64_t Value> struct short_by;
// clang-format on

template <class... Facts>
inline constexpr bool holds = false;

}  // namespace sluice::fact

namespace sluice::detail {

template <Problem Which, std::int64_t A, std::int64_t B, class... Facts>
struct Report {
    static constexpr void refuse() {
        using namespace fact;  // NOLINT(google-build-using-namespace)
        if constexpr (Which == Problem::cycle) {
            static_assert(
                holds<Facts..., filled<A>, capacity<B>>,
                "sluice [deadlock]: these kernels wait for each other in a circle. Fix: push and pop the buffers in "
                "the same order in each kernel, or make the full one large enough for all that comes first.");
        } else if constexpr (Which == Problem::waits_for_itself) {
            static_assert(holds<Facts..., filled<A>, capacity<B>>,
                          "sluice [deadlock]: a kernel waits for what only it could do, later on. Fix: make the buffer "
                          "large enough for all that is pushed before the first pop, or push before the wait.");
        } else if constexpr (Which == Problem::never_freed) {
            static_assert(holds<Facts..., filled<A>, capacity<B>>,
                          "sluice [deadlock]: a kernel waits for room that nothing will ever free. Fix: make the "
                          "buffer larger, or push a constant once, outside the loop.");
        } else if constexpr (Which == Problem::left_over) {
            static_assert(
                holds<Facts..., pushed<A>, popped<B>>,
                "sluice [imbalance]: pages are pushed to this buffer and never popped. Fix: pop them where they are "
                "last used, as with InputPolicy<WaitCallerManaged, PopAtEnd>, or declare the buffer .constant().");
        } else if constexpr (Which == Problem::runs_short) {
            static_assert(
                holds<Facts..., pushed<A>, needed<B>, short_by<B - A>>,
                "sluice [imbalance]: a kernel waits for more pages than are ever pushed to this buffer. Fix: give the "
                "producer and the consumer the same counts, with a shorter last pass outside the loop.");
        } else if constexpr (Which == Problem::over_capacity) {
            static_assert(holds<Facts..., pages<A>, capacity<B>>,
                          "sluice [over-capacity]: one call asks for more pages than the buffer has. Fix: make the "
                          "buffer larger in buffers(), or work in smaller steps.");
        } else if constexpr (Which == Problem::unreserved) {
            static_assert(holds<Facts..., pages<A>, reserved<B>>,
                          "sluice [push-without-reserve]: pages are written or pushed that were not reserved. Fix: "
                          "reserve them first.");
        } else if constexpr (Which == Problem::unwaited) {
            static_assert(
                holds<Facts..., pages<A>, waited<B>>,
                "sluice [use-without-wait]: pages are read or popped that were not waited for. Fix: wait for all of "
                "them first, or use a policy that waits; waits do not add up, so the last must name the total.");
        } else if constexpr (Which == Problem::ring_end) {
            static_assert(
                holds<Facts..., pages<A>, from_page<B>>,
                "sluice [ring-end]: these pages run past the end of the ring, and only a step that lands on the end "
                "wraps. Fix: make the capacity a multiple of what one round pushes, or use steps of one size.");
        } else if constexpr (Which == Problem::two_producers) {
            static_assert(holds<Facts...>,
                          "sluice [two-owners]: two kernels push to one buffer. Fix: give each its own.");
        } else if constexpr (Which == Problem::two_consumers) {
            static_assert(holds<Facts...>,
                          "sluice [two-owners]: two kernels wait on or pop one buffer. Fix: give each its own, and "
                          "copy the tiles.");
        } else if constexpr (Which == Problem::stick_for_tile) {
            static_assert(
                holds<Facts..., stick_bytes<A>, page_bytes<B>>,
                "sluice [page-unit]: a page of this buffer is a tile, but it is filled or drained one stick at a time. "
                "Fix: move 32 rows at once with read_sticks or write_sticks, or declare it with Buffer::sticks.");
        } else if constexpr (Which == Problem::wrong_page) {
            static_assert(holds<Facts..., needed_bytes<A>, page_bytes<B>>,
                          "sluice [page-unit]: the pages of this buffer are not the size that this call moves. Fix: "
                          "declare it with Buffer::tiles or Buffer::row_major, or for whole rows with Buffer::sticks "
                          "and the page_stride of the tensor.");
        } else if constexpr (Which == Problem::wrong_dtype) {
            static_assert(holds<Facts..., needed_bytes<A>, page_bytes<B>>,
                          "sluice [page-unit]: the buffer and the tensor differ in format, and so in the size of a "
                          "page. Fix: give the buffer the dtype of the tensor, and convert in compute.");
        } else if constexpr (Which == Problem::needs_tiles) {
            static_assert(holds<Facts...>,
                          "sluice [layout]: this call works on tiles, and the buffer is row-major. Fix: tilize or "
                          "untilize in between.");
        } else if constexpr (Which == Problem::needs_row_major) {
            static_assert(
                holds<Facts...>,
                "sluice [layout]: this call works on row-major blocks, and the buffer or the tensor holds tiles. Fix: "
                "declare the buffer with Buffer::row_major, or move tiles with read_pages and write_pages.");
        } else if constexpr (Which == Problem::needs_source_register) {
            static_assert(holds<Facts...>,
                          "sluice [layout]: an .exact() buffer goes past the source registers, so the matrix unit "
                          "cannot read it. Fix: drop .exact(), or copy the tiles to a buffer without it.");
        } else if constexpr (Which == Problem::needs_fp32_dest) {
            static_assert(
                holds<Facts...>,
                "sluice [layout]: an .exact() buffer needs a float32 DEST. Fix: set fp32_dest in compute_config().");
        } else if constexpr (Which == Problem::scaler_format) {
            static_assert(holds<Facts..., needed_bytes<A>, page_bytes<B>>,
                          "sluice [scaler]: a scaler is bfloat16 or float32, and does not fit the format of this "
                          "buffer. Fix: declare it with Buffer::scaler().");
        } else if constexpr (Which == Problem::scaler_differs) {
            static_assert(holds<Facts..., needed<A>, pushed<B>>,
                          "sluice [scaler]: this reduce needs another scaler than the one that was written. Fix: give "
                          "write_scaler the op, the axis and the shape of this reduce.");
        } else if constexpr (Which == Problem::broadcast_source) {
            static_assert(
                holds<Facts...>,
                "sluice [broadcast]: this broadcast reads elements that the reduce before it left empty. Fix: pair "
                "REDUCE_ROW with COL, REDUCE_COL with ROW, and REDUCE_SCALAR, which leaves one element, with SCALAR.");
        } else if constexpr (Which == Problem::broadcast_per_tile) {
            static_assert(holds<Facts...>,
                          "sluice [policy]: this waits or pops per tile for a tile that comes once per row, or once in "
                          "all. Fix: give the broadcast operand InputPolicy<WaitUpfront, PopAtEnd>.");
        } else if constexpr (Which == Problem::reused_tiles_popped) {
            static_assert(holds<Facts...>,
                          "sluice [policy]: this pops tiles of a ROW broadcast that the next row needs again. Fix: pop "
                          "the broadcast operand with PopAtEnd.");
        } else if constexpr (Which == Problem::push_before_barrier) {
            static_assert(holds<Facts...>,
                          "sluice [missing-barrier]: pages are pushed while a read into them is in flight. Fix: call "
                          "read_barrier before the push.");
        } else if constexpr (Which == Problem::pop_before_flush) {
            static_assert(holds<Facts...>,
                          "sluice [missing-barrier]: pages are popped while a write from them is in flight. Fix: call "
                          "write_flush before the pop.");
        } else if constexpr (Which == Problem::read_at_exit) {
            static_assert(holds<Facts...>,
                          "sluice [missing-barrier]: the kernel ends while this read is in flight. Fix: call "
                          "read_barrier before it ends.");
        } else if constexpr (Which == Problem::dest_overflow) {
            static_assert(
                holds<Facts..., index<A>, limit<B>>,
                "sluice [dest-overflow]: this tile lies past the end of DEST, which holds 8 tiles, or 4 in float32. "
                "Fix: work on fewer tiles at once; a wide REDUCE_COL needs another mode than STREAMING.");
        } else if constexpr (Which == Problem::dest_taken) {
            static_assert(holds<Facts...>,
                          "sluice [dest-overflow]: this helper needs DEST while in_dest holds it. Fix: call it before "
                          "or after in_dest.");
        } else if constexpr (Which == Problem::l1_budget) {
            static_assert(holds<Facts..., bytes<A>, limit<B>>,
                          "sluice [l1-budget]: the buffers do not fit L1, and this is the largest. Fix: stream through "
                          "it in smaller steps.");
        } else if constexpr (Which == Problem::derived_count) {
            static_assert(holds<Facts...>,
                          "sluice [undecidable]: this repeat moves pages, and its count is worked out at run time. "
                          "Fix: work the count out on the host, and pass it as an argument of its own.");
        } else if constexpr (Which == Problem::unbounded_index) {
            static_assert(holds<Facts...>,
                          "sluice [undecidable]: this page index arrives at run time, and has no bound. Fix: bound it "
                          "with % or smaller().");
        } else if constexpr (Which == Problem::too_long) {
            static_assert(holds<Facts...>,
                          "sluice [undecidable]: the kernels have over 2048 steps, 10 nested loops or 8 run-time "
                          "counts. Fix: write long `for` loops as repeat(cb, count, body).");
        } else if constexpr (Which == Problem::no_proof) {
            static_assert(
                holds<Facts...>,
                "sluice [undecidable]: no fault was found, but neither was a proof for every count. Fix: let the "
                "kernels repeat over the same arguments in the same order, with each pass popping what it pushes.");
        } else {
            static_assert(Which == Problem::not_constant);
            static_assert(holds<Facts...>,
                          "sluice [undecidable]: a kernel branches or loops on a run-time value, or makes a raw call; "
                          "the next error has the line. Fix: loop with repeat(), compute with smaller() and choose(), "
                          "and put ordinary code inside produce() or consume().");
        }
    }
};

}  // namespace sluice::detail
