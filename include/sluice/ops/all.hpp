// Every op that Sluice ships.
#pragma once

#include <sluice/ops/layout.hpp>
#include <sluice/ops/products.hpp>
#include <sluice/ops/resize.hpp>
#include <sluice/ops/rows.hpp>
#include <sluice/ops/windows.hpp>

#include <tuple>

namespace sluice::ops {

/// Each of these gets a Python function.
using AllOps = decltype(std::tuple_cat(RowOps{}, LayoutOps{}, ResizeOps{}, WindowOps{}, ProductOps{}));

}  // namespace sluice::ops
