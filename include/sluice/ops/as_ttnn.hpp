// The ops behind the Python module sluice.ttnn, in the forms that TT-NN has and PyTorch lacks.
#pragma once

#include <sluice/ops/as_ttnn/linear.hpp>
#include <sluice/ops/as_ttnn/rows.hpp>

#include <tuple>

namespace sluice::ops::as_ttnn {

using Ops = std::tuple<Linear, Norm<true>, Norm<false>, ScaleMaskSoftmax>;

}  // namespace sluice::ops::as_ttnn
