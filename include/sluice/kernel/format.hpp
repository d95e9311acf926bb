// Element formats, layouts and the sizes that follow from them.
#pragma once

#include <sluice/kernel/integers.hpp>

#include <cstdint>

namespace sluice {

/// The format of the elements of a tensor or a buffer. Only data movement takes `uint32`.
enum class DataType : std::uint8_t { bfloat16, float32, bfloat8_b, uint32 };

/// Row after row, or 32x32 tiles that each hold four 16x16 faces.
enum class Layout : std::uint8_t { row_major, tile };

/// The height and the width of a tile, in elements.
inline constexpr std::uint32_t tile_side = 32;

/// The bytes of one element. A bfloat8_b tile also holds one exponent for every 16 elements.
constexpr std::uint32_t element_bytes(DataType dtype) {
    switch (dtype) {
        case DataType::bfloat16: return 2;
        case DataType::bfloat8_b: return 1;
        default: return 4;
    }
}

constexpr std::uint32_t tile_bytes(DataType dtype) {
    constexpr std::uint32_t elements = tile_side * tile_side;
    return elements * element_bytes(dtype) + (dtype == DataType::bfloat8_b ? elements / 16 : 0);
}

/// How many tiles cover `elements` rows or columns.
constexpr std::uint32_t tiles_in(std::uint32_t elements) {
    return elements / tile_side + (elements % tile_side != 0 ? 1 : 0);
}

constexpr const char* name_of(DataType dtype) {
    switch (dtype) {
        case DataType::bfloat16: return "bfloat16";
        case DataType::float32: return "float32";
        case DataType::bfloat8_b: return "bfloat8_b";
        default: return "uint32";
    }
}

constexpr const char* name_of(Layout layout) { return layout == Layout::tile ? "tile" : "row_major"; }

}  // namespace sluice
