// The faults that a kernel's types give away, for kernels that have no proof to name them.
#pragma once

#include <sluice/kernel/problem.hpp>

namespace sluice::detail {

template <Problem Found>
struct WithoutProof {
    static_assert(Found != Problem::broadcast_per_tile,
                  "sluice [policy]: this waits or pops per tile for a tile that comes once per row, or once in all. "
                  "Fix: give the broadcast operand the policy Consumed.");
    static_assert(Found != Problem::reused_tiles_popped,
                  "sluice [policy]: this pops tiles of a ROW broadcast that the next row needs again. Fix: pop the "
                  "broadcast operand with PopAtEnd.");
    static_assert(Found != Problem::matmul_streams,
                  "sluice [policy]: matmul reads each tile many times, so it cannot stream them. Fix: use Consumed, "
                  "Persistent or Preloaded, or for `a` StreamingBatched.");
    static_assert(Found != Problem::matmul_row_major,
                  "sluice [policy]: matmul gives tiles. Fix: untilize them afterwards.");
    static_assert(Found != Problem::transpose_streams,
                  "sluice [policy]: transpose cannot stream its input. Fix: use Consumed or Persistent.");
    static_assert(Found != Problem::run_time_policy,
                  "sluice [policy]: this policy needs a width that is known at compile time. Fix: stream a RunTimeRow, "
                  "or wait for the widest row yourself and use Preloaded.");
    static_assert(Found != Problem::run_time_reduce,
                  "sluice [policy]: a RunTimeRow takes no AVG and no REDUCE_COL. Fix: for a mean, use SUM and multiply "
                  "in the post-op.");
    static_assert(Found != Problem::input_policy,
                  "sluice [usage]: this is no policy for an input. Fix: in InputPolicy the wait comes first, and then "
                  "the pop.");
    static_assert(Found != Problem::output_policy,
                  "sluice [usage]: this is no policy for an output. Fix: give each input's policy before the "
                  "output's.");
    static_assert(Found != Problem::no_parameter,
                  "sluice [usage]: this body takes no parameter. Fix: write it as [=](auto x) { ... }.");
};

}  // namespace sluice::detail
