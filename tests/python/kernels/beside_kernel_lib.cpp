// A plain compute kernel for user_ops::Centre. Each step is Sluice's if its bit of OURS is set, and else kernel_lib's.
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/dataflow/dataflow_buffer.h"
#include "ttnn/cpp/ttnn/kernel_lib/eltwise/api/convenience.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/reduce_helpers_compute.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/tilize_helpers.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/untilize_helpers.hpp"

// [kernel]
#include <sluice/kernel.hpp>

namespace lib = compute_kernel_lib;

void kernel_main() {
    SLUICE_USING_NAMES;
    constexpr uint32_t Wt = get_compile_time_arg_val(0);
    const uint32_t tile_rows = get_arg_val<uint32_t>(3);
    enum : uint32_t { in_id, scaler_id, tiled_id, mean_id, centered_id, out_id };
    DataflowBuffer in(in_id), scaler(scaler_id), tiled(tiled_id), mean(mean_id), centered(centered_id), out(out_id);

    compute_kernel_hw_startup(in_id, scaler_id, out_id);
    for (uint32_t row = 0; row < tile_rows; ++row) {
        if constexpr (OURS & 1) {
            tilize(in, Wt, tiled);
        } else {
            lib::tilize<Wt, in_id, tiled_id>(1);
        }
        if constexpr (OURS & 2) {
            reduce<AVG, REDUCE_ROW, PERSISTENT>(tiled, scaler, mean, TileShape::row(Wt));
        } else {
            lib::reduce<PoolType::SUM, ReduceDim::REDUCE_ROW, tiled_id, scaler_id, mean_id,
                        lib::ReduceInputPolicy::WaitUpfrontNoPop>(lib::ReduceInputBlockShape::row(Wt));
        }
        if constexpr (OURS & 4) {
            sub<COL, LastUse, Consumed>(tiled, mean, centered, TileShape::row(Wt));
        } else {
            constexpr auto pop = FORGET_POP ? lib::PopPolicy::None : lib::PopPolicy::AtEnd;
            lib::sub<lib::input(tiled_id, lib::WaitPolicy::None, pop, lib::InputTileMapping::Block),
                     lib::input(mean_id, lib::BroadcastDim::Col, lib::WaitPolicy::Upfront, lib::PopPolicy::AtEnd),
                     lib::output(centered_id)>(lib::IterationShape::row(Wt), tiled, mean, centered);
        }
        if constexpr (OURS & 8) {
            untilize<Wt>(centered, out);
        } else {
            lib::untilize<Wt, centered_id, out_id>(1);
        }
    }
}
// [/kernel]
