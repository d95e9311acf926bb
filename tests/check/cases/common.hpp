// What the cases share: Sluice's names in a user's namespace, and the tensors that a factory would have described.
//
// Each kernel here compiles as it stands. A comment of the form `NAME [rule]: cause. Fix: words` says that with NAME
// defined it does not, and that the error blames the next line. See test_diagnostics.py.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace user {

SLUICE_USING_NAMES;

struct Tensors {
    TensorMap tiles = TensorMap::in_dram(Layout::tile, 64);
    TensorMap sticks = TensorMap::in_dram(Layout::row_major, 64);
};

template <const Tensors& p>
using Tiles = TensorAccessor<p, &Tensors::tiles>;
template <const Tensors& p>
using Sticks = TensorAccessor<p, &Tensors::sticks>;

}  // namespace user
