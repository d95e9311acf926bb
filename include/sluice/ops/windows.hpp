// The sliding-window ops: pooling and convolution.
#pragma once

#include <sluice/ops/windows/adaptive_pool2d.hpp>
#include <sluice/ops/windows/conv2d.hpp>
#include <sluice/ops/windows/fractional_pool2d.hpp>
#include <sluice/ops/windows/pool2d.hpp>

#include <tuple>

namespace sluice::ops {

using WindowOps =
    std::tuple<MaxPool2d, AvgPool2d, LpPool2d, AdaptiveAvgPool2d, AdaptiveMaxPool2d, GlobalAvgPool2d, GlobalMaxPool2d,
               MultiScalePool2d, FractionalMaxPool2d, FractionalAvgPool2d, DepthwiseConv2d, SeparableConv2d>;

}  // namespace sluice::ops
