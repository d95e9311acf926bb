// Element formats, layouts and the sizes that follow from them.
#pragma once

#include <sluice/kernel/integers.hpp>

#include <cstdint>

namespace sluice {

/// The format of the elements of a tensor or a buffer. Only data movement takes the integers.
enum class DataType : std::uint8_t { bfloat16, float32, bfloat8_b, uint32, bfloat4_b, int32, uint16 };

/// What kernels, the host, the emulator and Python know of a `DataType`.
struct DataTypeFormat {
    DataType dtype;
    const char* name;
    std::uint8_t bits;  ///< Of one element, without an exponent that it shares.
    bool is_float;
    /// Each 16 elements of a row share a byte of exponent, and keep only a sign and a magnitude. Such a format exists
    /// only in tiles, which start with their 64 exponents.
    bool shares_exponent;
    std::uint8_t metal_code;  ///< The value of tt-metal's `DataFormat`.
};

/// One row for each `DataType`, in the same order.
// clang-format off
inline constexpr DataTypeFormat dtype_formats[] = {
    // dtype              name         bits  float  shares  code
    {DataType::bfloat16,  "bfloat16",  16,   true,  false,  5},
    {DataType::float32,   "float32",   32,   true,  false,  0},
    {DataType::bfloat8_b, "bfloat8_b", 8,    true,  true,   6},
    {DataType::uint32,    "uint32",    32,   false, false,  24},
    {DataType::bfloat4_b, "bfloat4_b", 4,    true,  true,   7},
    {DataType::int32,     "int32",     32,   false, false,  8},
    {DataType::uint16,    "uint16",    16,   false, false,  9},
};
// clang-format on

/// The row of `dtype_formats` that describes `dtype`.
constexpr const DataTypeFormat& format_of(DataType dtype) { return dtype_formats[static_cast<std::uint8_t>(dtype)]; }

namespace detail {

inline constexpr std::uint32_t dtype_count = sizeof dtype_formats / sizeof dtype_formats[0];

}  // namespace detail

/// How a tensor's elements are ordered: row after row, or in 32x32 tiles that each hold four 16x16 faces.
enum class Layout : std::uint8_t { row_major, tile };

/// The height and the width of a tile, in elements.
inline constexpr std::uint32_t tile_side = 32;

/// The bytes of one element, rounded up. Use it for rows, and `tile_bytes` for tiles.
constexpr std::uint32_t element_bytes(DataType dtype) { return (format_of(dtype).bits + 7U) / 8; }

/// The bytes of one tile, with its shared exponents if the format has them.
constexpr std::uint32_t tile_bytes(DataType dtype) {
    constexpr std::uint32_t elements = tile_side * tile_side;
    return elements / 8 * format_of(dtype).bits + (format_of(dtype).shares_exponent ? elements / 16 : 0);
}

/// How many tiles cover `elements` rows or columns.
constexpr std::uint32_t tiles_in(std::uint32_t elements) {
    return elements / tile_side + (elements % tile_side != 0 ? 1 : 0);
}

constexpr const char* name_of(DataType dtype) { return format_of(dtype).name; }

constexpr const char* name_of(Layout layout) { return layout == Layout::tile ? "tile" : "row_major"; }

}  // namespace sluice
