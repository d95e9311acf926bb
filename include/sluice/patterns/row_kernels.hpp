// For an op that keeps the reader, the writer and the plan of `RowWise`, and writes its compute kernel in helpers.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/row_movement.hpp>
#include <sluice/patterns/row_params.hpp>
#include <sluice/patterns/running_sum.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// Names one of the sweeps over a row that L1 cannot hold.
template <std::uint32_t Number>
struct Sweep {};

/// The policy of the step that makes a block of output `Index`. It untilizes as it packs, if that is row-major.
template <const RowParams& p, std::uint32_t Index = 0>
using ToOutput = std::conditional_t<p.outputs.at[Index].moves_sticks(),
                                    OutputRowMajor<p.block_of(p.outputs.at[Index].extent).cols>, OutputPerChunk>;

/// Brings what compute holds at once of input `Index` from the buffer `arriving` to `tiled`, and returns that. If the
/// tiles can stay where they arrive, it returns `arriving`. The caller waits for them and pops them.
template <const RowParams& p, std::uint32_t Index = 0, class Arriving, class Tiled>
SLUICE_INLINE constexpr auto take_tiles(Arriving arriving, [[maybe_unused]] Tiled tiled) {
    constexpr Buffer buffer = p.tiled(Index);
    constexpr TileShape block = p.block_of(p.inputs.at[Index].extent);
    if constexpr (buffer.pages == 0) {
        return arriving;
    } else {
        if constexpr (p.inputs.at[Index].moves_sticks()) {
            tilize(arriving, block.cols, tiled, buffer.pages / block.cols);
        } else {
            copy<StreamingBatched, OutputBulk>(arriving, tiled, p.held());
        }
        return tiled;
    }
}

/// The base of such kernels. `Op` adds:
///
/// - `SLUICE_BUFFERS`, with one called `scaler`, and `buffers(p)`;
/// - the arrays `inputs` and `outputs`, which name the buffer at each end, as in `buffer inputs[]{buffer::in}`;
/// - `kept<p>(cb, numbers)`, which does one pass that L1 holds;
/// - `sweep<p>(cb, numbers, Sweep<0>{})`, and so on, for a pass that it does not. Each takes all blocks of all inputs,
///   and the last makes the outputs. The reader makes as many sweeps as there are of these.
template <class Op>
struct RowKernels {
    using Params = RowParams;

    SLUICE_ARGUMENTS((patterns::Traffic)traffic, (Number[4])numbers);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    /// What the writer gives `write_scaler`, with the shape `p.real()`.
    static constexpr ReduceOp scaler_for(const Params& /*p*/) { return SUM; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        patterns::read_rows<p>(cb, args.traffic);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.traffic.work.passes, [cb, numbers = args.numbers]() SLUICE_INLINE {
            if constexpr (p.streams) {
                patterns::for_indices<0, p.sweeps>([&](auto sweep) SLUICE_INLINE {
                    Op::template sweep<p>(cb, numbers, Sweep<decltype(sweep)::value>{});
                });
            } else {
                Op::template kept<p>(cb, numbers);
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        patterns::write_rows<p, Op::scaler_for(p)>(cb, args.traffic);
    }
};

}  // namespace sluice
