// The ops that change a tensor's placement, layout or format.
#pragma once

#include <sluice/ops/layout/to_layout.hpp>
#include <sluice/ops/layout/to_memory_config.hpp>

#include <tuple>

namespace sluice::ops {

using LayoutOps = std::tuple<ToLayout, ToMemoryConfig>;

}  // namespace sluice::ops
