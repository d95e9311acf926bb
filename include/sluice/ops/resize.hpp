// The ops that resample images and volumes.
#pragma once

#include <sluice/ops/resize/interpolate.hpp>
#include <sluice/ops/resize/upsample3d.hpp>

#include <tuple>

namespace sluice::ops {

using ResizeOps = std::tuple<Upsample3d, Interpolate>;

}  // namespace sluice::ops
