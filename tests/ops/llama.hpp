// The ops of examples/llama, for the Python tests.
#pragma once

#include "../../examples/llama/heads.hpp"
#include "../../examples/llama/rotary.hpp"

#include <tuple>

namespace llama {

using Ops = std::tuple<Rotary, StoreRows, MergeHeads>;

}  // namespace llama
