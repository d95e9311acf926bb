// The sliding-window ops: pooling and convolution.
#pragma once

#include <tuple>

namespace sluice::detail {

using WindowOps = std::tuple<>;

}  // namespace sluice::detail
