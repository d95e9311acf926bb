// The ops that multiply matrices.
#pragma once

#include <sluice/ops/products/attention.hpp>
#include <sluice/ops/products/linear.hpp>
#include <sluice/ops/products/matmul.hpp>

#include <tuple>

namespace sluice::ops {

using ProductOps = std::tuple<Matmul, Linear, ScaledDotProductAttention>;

}  // namespace sluice::ops
