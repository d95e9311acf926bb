// The ops that work along each row of a tensor.
#pragma once

#include <sluice/ops/rows/centralize_w.hpp>
#include <sluice/ops/rows/layer_norm.hpp>
#include <sluice/ops/rows/rms_norm.hpp>
#include <sluice/ops/rows/row_variance.hpp>
#include <sluice/ops/rows/softmax.hpp>

#include <tuple>

namespace sluice::ops {

using RowOps = std::tuple<CentralizeW, RowVariance, LayerNorm, RmsNorm, Softmax>;

}  // namespace sluice::ops
