// The steps of examples/ladder, for the Python tests.
#pragma once

#include "../../examples/ladder/1_copy/op.hpp"
#include "../../examples/ladder/2_scaled_exp/op.hpp"
#include "../../examples/ladder/3_add_bias/op.hpp"
#include "../../examples/ladder/4_subtract_max/op.hpp"
#include "../../examples/ladder/5_scale_rows/op.hpp"
#include "../../examples/ladder/6_grid_matmul/op.hpp"

#include <tuple>

namespace ladder {

using Ops = std::tuple<Copy, ScaledExp, AddBias, SubtractMax, ScaleRows, GridMatmul>;

}  // namespace ladder
