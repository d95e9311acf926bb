// Every op that Sluice ships.
#pragma once

#include <sluice/ops/rows/centralize_w.hpp>

#include <tuple>

namespace sluice::detail {

/// Each of these gets an example program and a Python function.
using AllOps = std::tuple<CentralizeW>;

}  // namespace sluice::detail
