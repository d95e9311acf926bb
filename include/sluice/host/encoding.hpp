// Between a host array of floats and the pages that a device holds.
#pragma once

#include <sluice/host/tensor_spec.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace sluice::detail {

/// Rounds to nearest, ties to even, as PyTorch does.
inline std::uint16_t to_bfloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool nan = (bits & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>(nan ? (bits >> 16U) | 0x40U : (bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U);
}

inline float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

inline constexpr std::uint32_t face_side = 16;
inline constexpr std::uint32_t face_rows_in_tile = 64;

/// Each row of a face keeps its largest exponent. An element keeps a sign and `bits - 1` bits of magnitude under that
/// exponent, rounded to nearest as TT-NN's host does. A byte that holds two elements has the first in its low half.
inline void encode_blocks(unsigned bits, std::span<const float> values, std::byte* page) {
    const unsigned sign = 1U << (bits - 1);
    std::byte* const elements = page + face_rows_in_tile;
    std::fill_n(elements, values.size() * bits / 8, std::byte{0});
    for (std::size_t row = 0; row < face_rows_in_tile; ++row) {
        int largest = 0;
        for (const float value : values.subspan(row * face_side, face_side)) {
            largest = std::max(largest, static_cast<int>((std::bit_cast<std::uint32_t>(value) >> 23U) & 0xffU));
        }
        page[row] = static_cast<std::byte>(largest);
        for (std::size_t i = row * face_side; largest != 0 && i < (row + 1) * face_side; ++i) {
            const float steps = std::nearbyint(std::ldexp(std::abs(values[i]), 125 + static_cast<int>(bits) - largest));
            const auto magnitude = static_cast<unsigned>(std::fmin(steps, static_cast<float>(sign - 1)));
            const unsigned element = magnitude | (magnitude != 0 && values[i] < 0 ? sign : 0U);
            elements[i * bits / 8] |= static_cast<std::byte>(element << (i * bits % 8));
        }
    }
}

inline void decode_blocks(unsigned bits, const std::byte* page, std::span<float> values) {
    const unsigned sign = 1U << (bits - 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const unsigned element = std::to_integer<unsigned>(page[face_rows_in_tile + i * bits / 8]) >> (i * bits % 8);
        const int exponent = std::to_integer<int>(page[i / face_side]) - 125 - static_cast<int>(bits);
        const float magnitude = std::ldexp(static_cast<float>(element & (sign - 1)), exponent);
        values[i] = (element & sign) != 0 ? -magnitude : magnitude;
    }
}

/// Stores one page's elements, which are given in the page's own order.
inline void encode_page(DataType dtype, std::span<const float> values, std::byte* page) {
    switch (dtype) {
        case DataType::bfloat16:
            for (std::size_t i = 0; i < values.size(); ++i) {
                const std::uint16_t bits = to_bfloat16(values[i]);
                std::memcpy(page + i * sizeof bits, &bits, sizeof bits);
            }
            break;
        case DataType::float32: std::memcpy(page, values.data(), values.size_bytes()); break;
        case DataType::bfloat8_b:
        case DataType::bfloat4_b: encode_blocks(format_of(dtype).bits, values, page); break;
        case DataType::uint32:
        case DataType::int32:
        case DataType::uint16:
            throw InvalidArgument(concat("a tensor of ", name_of(dtype), " is written as bytes, not as floats"));
    }
}

inline void decode_page(DataType dtype, const std::byte* page, std::span<float> values) {
    switch (dtype) {
        case DataType::bfloat16:
            for (std::size_t i = 0; i < values.size(); ++i) {
                std::uint16_t bits = 0;
                std::memcpy(&bits, page + i * sizeof bits, sizeof bits);
                values[i] = from_bfloat16(bits);
            }
            break;
        case DataType::float32: std::memcpy(values.data(), page, values.size_bytes()); break;
        case DataType::bfloat8_b:
        case DataType::bfloat4_b: decode_blocks(format_of(dtype).bits, page, values); break;
        case DataType::uint32:
        case DataType::int32:
        case DataType::uint16:
            throw InvalidArgument(concat("a tensor of ", name_of(dtype), " is read as bytes, not as floats"));
    }
}

inline void decode_page(DataType dtype, const std::byte* page, std::span<std::int64_t> values) {
    const auto widen = [&](auto element) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            std::memcpy(&element, page + i * sizeof element, sizeof element);
            values[i] = element;
        }
    };
    switch (dtype) {
        case DataType::uint32: return widen(std::uint32_t{});
        case DataType::int32: return widen(std::int32_t{});
        case DataType::uint16: return widen(std::uint16_t{});
        default: throw InvalidArgument(concat("a tensor of ", name_of(dtype), " is read as floats, not as integers"));
    }
}

/// Calls `visit(place in the page, place in the array, length)` for each run of `page` that is no padding.
template <class Visit>
void for_each_run(const TensorSpec& spec, const Paging& paging, std::uint32_t page, const Visit& visit) {
    const std::size_t width = spec.width();
    const std::size_t left = std::size_t{page % paging.columns} * paging.page_width;
    const std::size_t page_row = page / paging.columns;
    if (spec.layout == Layout::row_major) {
        visit(0, page_row * width + left, std::min<std::size_t>(paging.page_width, width - left));
        return;
    }
    const std::size_t tile_rows = tiles_in(spec.height());
    const std::size_t top = page_row % tile_rows * tile_side;
    for (std::size_t run = 0; run < face_rows_in_tile; ++run) {
        const std::size_t row = top + run / 32 * face_side + run % face_side;
        const std::size_t column = left + run / face_side % 2 * face_side;
        if (row < spec.height() && column < width) {
            visit(run * face_side, (page_row / tile_rows * spec.height() + row) * width + column,
                  std::min<std::size_t>(face_side, width - column));
        }
    }
}

inline std::vector<std::byte> encode(const TensorSpec& spec, std::span<const float> values, float padding) {
    const Paging paging = spec.paging();
    require(values.size() == spec.elements(), "a tensor of shape ", shape_text(spec.shape), " has ", spec.elements(),
            " elements, not ", values.size());
    if (format_of(spec.dtype).shares_exponent && !std::isfinite(padding)) {
        padding = 0;  // it would take over the exponent that it shares with real elements
    }
    std::vector<std::byte> bytes(paging.bytes());
    std::vector<float> elements(std::size_t{paging.page_height} * paging.page_width);
    for (std::uint32_t page = 0; page < paging.pages(); ++page) {
        std::fill(elements.begin(), elements.end(), padding);
        for_each_run(spec, paging, page, [&](std::size_t in_page, std::size_t in_array, std::size_t length) {
            std::copy_n(&values[in_array], length, &elements[in_page]);
        });
        encode_page(spec.dtype, elements, &bytes[std::size_t{page} * paging.page_bytes]);
    }
    return bytes;
}

template <class Element = float>
std::vector<Element> decode(const TensorSpec& spec, std::span<const std::byte> bytes) {
    const Paging paging = spec.paging();
    std::vector<Element> values(spec.elements());
    std::vector<Element> elements(std::size_t{paging.page_height} * paging.page_width);
    for (std::uint32_t page = 0; page < paging.pages(); ++page) {
        decode_page(spec.dtype, &bytes[std::size_t{page} * paging.page_bytes], elements);
        for_each_run(spec, paging, page, [&](std::size_t in_page, std::size_t in_array, std::size_t length) {
            std::copy_n(&elements[in_page], length, &values[in_array]);
        });
    }
    return values;
}

}  // namespace sluice::detail
