// The ops that resample images and volumes.
#pragma once

#include <tuple>

namespace sluice::detail {

using ResizeOps = std::tuple<>;

}  // namespace sluice::detail
