// centralize.cpp on TT-NN's kernel_lib. The define TILED_POP is the policy by which the tilized input is popped.
#include "ttnn/cpp/ttnn/kernel_lib/eltwise/api/convenience.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/reduce_helpers_compute.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/tilize_helpers.hpp"
#include "ttnn/cpp/ttnn/kernel_lib/untilize_helpers.hpp"

namespace lib = compute_kernel_lib;

void kernel_main() {
    constexpr uint32_t width = get_compile_time_arg_val(0);
    enum : uint32_t { in, scaler, tiled, mean, centered, out = 16 };

    compute_kernel_hw_startup(in, scaler, tiled);
    DataflowBuffer tiles(tiled);
    DataflowBuffer means(mean);
    DataflowBuffer differences(centered);
    for (uint32_t row = 0; row < get_arg_val<uint32_t>(2); ++row) {
        lib::tilize<width, in, tiled>(1);
        lib::reduce<PoolType::SUM, ReduceDim::REDUCE_ROW, tiled, scaler, mean,
                    lib::ReduceInputPolicy::WaitUpfrontNoPop>(lib::ReduceInputBlockShape::row(width));
        lib::sub<lib::input(tiled, lib::WaitPolicy::None, lib::PopPolicy::TILED_POP, lib::InputTileMapping::Block),
                 lib::input(mean, lib::BroadcastDim::Col, lib::WaitPolicy::Upfront, lib::PopPolicy::AtEnd),
                 lib::output(centered, lib::ReservePolicy::Upfront, lib::PushPolicy::AtEnd)>(
            lib::IterationShape::row(width), tiles, means, differences);
        lib::untilize<width, centered, out>(1);
    }
}
