// The ops that work along each row of a tensor.
#pragma once

#include <sluice/ops/rows/centralize_w.hpp>

#include <tuple>

namespace sluice::detail {

using RowOps = std::tuple<CentralizeW>;

}  // namespace sluice::detail
