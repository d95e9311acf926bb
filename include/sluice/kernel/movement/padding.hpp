// Overwrites the padding of a tile in L1, for the reduces that no scaler can mask.
#pragma once

#include <sluice/kernel/format.hpp>

#include <cstdint>

namespace sluice::l1 {

/// Which of a tile's 64 face rows, of 16 elements each, holds this element.
constexpr std::uint32_t face_row(std::uint32_t row, std::uint32_t col) {
    return row / 16 * 32 + col / 16 * 16 + row % 16;
}

}  // namespace sluice::l1

namespace sluice::detail {

template <class T>
volatile T* l1_pointer(std::uint32_t address) {
    return reinterpret_cast<volatile T*>(static_cast<std::uintptr_t>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// Padding becomes zero, which no sum notices, or else a copy of the nearest real element, which no maximum does.
/// A copy suits bfloat8_b too, where 16 elements share the exponent in `exponents`.
template <class Element>
void fill_padding(volatile Element* elements, volatile std::uint8_t* exponents, std::uint32_t height,
                  std::uint32_t width, bool zero, std::uint32_t rows) {
    for (std::uint32_t row = width < tile_side ? 0 : height; row < rows; ++row) {
        const std::uint32_t real_row = least(row, height - 1);
        const std::uint32_t edge = l1::face_row(real_row, width - 1);
        const Element filler = zero ? Element{0} : elements[edge * 16 + (width - 1) % 16];
        for (std::uint32_t left = 0; left < tile_side; left += 16) {
            const std::uint32_t real = width - least(width, left);
            const std::uint32_t from = real == 0 ? edge : l1::face_row(real_row, left);
            const std::uint32_t to = l1::face_row(row, left);
            for (std::uint32_t i = 0; row != real_row && i < least(real, 16U); ++i) {
                elements[to * 16 + i] = zero ? Element{0} : elements[from * 16 + i];
            }
            for (std::uint32_t i = real; i < 16; ++i) {
                elements[to * 16 + i] = filler;
            }
            if (exponents != nullptr) {
                exponents[to] = exponents[from];
            }
        }
    }
    // Stores to L1 are posted. Reading the last one back keeps the unpacker from overtaking them.
    [[maybe_unused]] const Element landed = elements[l1::face_row(rows - 1, tile_side - 1) * 16 + 15];
}

/// It leaves all but the first `rows` rows alone.
inline void fill_padding(std::uint32_t tile, DataType dtype, std::uint32_t height, std::uint32_t width, bool zero,
                         std::uint32_t rows = tile_side) {
    if (dtype == DataType::bfloat16) {
        fill_padding(l1_pointer<std::uint16_t>(tile), nullptr, height, width, zero, rows);
    } else if (dtype == DataType::bfloat8_b) {
        fill_padding(l1_pointer<std::uint8_t>(tile + 64), l1_pointer<std::uint8_t>(tile), height, width, zero, rows);
    } else {
        fill_padding(l1_pointer<std::uint32_t>(tile), nullptr, height, width, zero, rows);
    }
}

}  // namespace sluice::detail
