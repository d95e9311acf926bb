// What the cases share: Sluice's names in a user's namespace, and the tensors that a factory would have described.
//
// Each kernel here compiles as it stands. A comment of the form `NAME [rule]: cause. Fix: words` says that with NAME
// defined it does not, and that the error blames the next line. See test_diagnostics.py.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace user {

SLUICE_USING_NAMES;

constexpr TensorMap in_dram(Layout layout, std::uint32_t width, DataType dtype = DataType::bfloat16) {
    TensorMap map;
    map.dtype = dtype;
    map.layout = layout;
    map.alignment = 32;
    map.width = width;
    map.page_bytes = map.page_stride = layout == Layout::tile ? tile_bytes(dtype) : width * element_bytes(dtype);
    map.columns = layout == Layout::tile ? tiles_in(width) : 1;
    return map;
}

struct Tensors {
    TensorMap tiles = in_dram(Layout::tile, 64);
    TensorMap sticks = in_dram(Layout::row_major, 64);
};

template <const Tensors& p>
using Tiles = TensorAccessor<p, &Tensors::tiles>;
template <const Tensors& p>
using Sticks = TensorAccessor<p, &Tensors::sticks>;

}  // namespace user
