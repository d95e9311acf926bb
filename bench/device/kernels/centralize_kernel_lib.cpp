// The compute kernel of centralize_w on tt-metal's own helper library. The defines come from centralize.py.
#include "api/compute/compute_kernel_hw_startup.h"
#include "ttnn/cpp/ttnn/kernel_lib/eltwise/api/convenience.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/reduce_helpers_compute.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/tilize_helpers.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/untilize_helpers.hpp"

namespace lib = compute_kernel_lib;

void kernel_main() {
    constexpr uint32_t chunk = TILES_WIDE < lib::DEST_AUTO_LIMIT ? TILES_WIDE : lib::DEST_AUTO_LIMIT;
    const uint32_t passes = get_arg_val<uint32_t>(0);
    compute_kernel_hw_startup(CB_IN, CB_SCALER, CB_TILED);
    DataflowBuffer tiled(CB_TILED), mean(CB_MEAN), centered(CB_CENTERED);
    for (uint32_t pass = 0; pass < passes; ++pass) {
        lib::tilize<TILES_WIDE, CB_IN, CB_TILED>(ROWS_PER_PASS);
        lib::reduce<PoolType::SUM, ReduceDim::REDUCE_ROW, CB_TILED, CB_SCALER, CB_MEAN,
                    lib::ReduceInputPolicy::WaitUpfrontNoPop>(
            lib::ReduceInputBlockShape::of(ROWS_PER_PASS, TILES_WIDE));
        lib::sub<lib::input(CB_TILED, lib::WaitPolicy::None, lib::PopPolicy::AtEnd, lib::InputTileMapping::Block),
                 lib::input(CB_MEAN, lib::BroadcastDim::Col, lib::WaitPolicy::Upfront, lib::PopPolicy::AtEnd,
                            lib::InputTileMapping::Col),
                 lib::output(CB_CENTERED, lib::ReservePolicy::Upfront, lib::PushPolicy::AtEnd)>(
            lib::IterationShape::grid(ROWS_PER_PASS, TILES_WIDE).block_size(chunk), tiled, mean, centered);
        lib::untilize<TILES_WIDE, CB_CENTERED, CB_OUT>(ROWS_PER_PASS);
    }
}
