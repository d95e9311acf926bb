// The ops that change a tensor's placement, layout or format.
#pragma once

#include <tuple>

namespace sluice::detail {

using LayoutOps = std::tuple<>;

}  // namespace sluice::detail
