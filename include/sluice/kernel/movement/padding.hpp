// Overwrites the padding of a tile in L1, for the reduces that no scaler can mask.
#pragma once

#include <sluice/kernel/format.hpp>
#include <sluice/kernel/port/target.hpp>

#include <cstdint>

namespace sluice::l1 {

/// Where the element at `row` and `col` lies in a tile. A tile is stored as four faces of 16x16, and so as 64 face rows
/// of 16 elements. This gives the number of the face row. It is plain arithmetic, and touches no buffer.
/// Example: l1::pointer<std::uint16_t>(address)[l1::face_row(3, 20) * 16 + 20 % 16] = 0;
constexpr std::uint32_t face_row(std::uint32_t row, std::uint32_t col) {
    return row / 16 * 32 + col / 16 * 16 + row % 16;
}

}  // namespace sluice::l1

namespace sluice::detail {

template <class T>
volatile T* l1_pointer(std::uint32_t address) {
    return reinterpret_cast<volatile T*>(static_cast<std::uintptr_t>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// The elements of a tile in L1, each a whole `T`.
template <class T>
struct WholeElements {
    using Element = T;
    volatile T* at;

    SLUICE_INLINE T get(std::uint32_t i) const { return at[i]; }
    SLUICE_INLINE void set(std::uint32_t i, T value) const { at[i] = value; }
};

/// Elements of four bits. The first of two is in the low half of their byte.
struct Nibbles {
    using Element = std::uint32_t;
    volatile std::uint8_t* at;

    Element get(std::uint32_t i) const { return Element{at[i / 2]} >> (i % 2 * 4) & 0xfU; }
    void set(std::uint32_t i, Element value) const {
        at[i / 2] = static_cast<std::uint8_t>((at[i / 2] & (0xf0U >> (i % 2 * 4))) | value << (i % 2 * 4));
    }
};

/// Padding becomes zero, which no sum notices, or else a copy of the nearest real element, which no maximum does.
/// A copy also suits the formats in which 16 elements share an exponent in `exponents`.
template <class Elements, class Element = typename Elements::Element>
void fill_padding(Elements elements, volatile std::uint8_t* exponents, std::uint32_t height, std::uint32_t width,
                  bool zero, std::uint32_t rows) {
    for (std::uint32_t row = width < tile_side ? 0 : height; row < rows; ++row) {
        const std::uint32_t real_row = least(row, height - 1);
        const std::uint32_t edge = l1::face_row(real_row, width - 1);
        const Element filler = zero ? Element{0} : elements.get(edge * 16 + (width - 1) % 16);
        for (std::uint32_t left = 0; left < tile_side; left += 16) {
            const std::uint32_t real = width - least(width, left);
            const std::uint32_t from = real == 0 ? edge : l1::face_row(real_row, left);
            const std::uint32_t to = l1::face_row(row, left);
            for (std::uint32_t i = 0; row != real_row && i < least(real, 16U); ++i) {
                elements.set(to * 16 + i, zero ? Element{0} : elements.get(from * 16 + i));
            }
            for (std::uint32_t i = real; i < 16; ++i) {
                elements.set(to * 16 + i, filler);
            }
            if (exponents != nullptr) {
                exponents[to] = exponents[from];
            }
        }
    }
    // Stores to L1 are posted. Reading the last one back keeps the unpacker from overtaking them.
    [[maybe_unused]] const Element landed = elements.get(l1::face_row(rows - 1, tile_side - 1) * 16 + 15);
}

/// It leaves all but the first `rows` rows alone.
SLUICE_INLINE inline void fill_padding(std::uint32_t tile, DataType dtype, std::uint32_t height, std::uint32_t width,
                                       bool zero, std::uint32_t rows = tile_side) {
    volatile std::uint8_t* const exponents = l1_pointer<std::uint8_t>(tile);
    switch (dtype) {
        case DataType::bfloat16:
        case DataType::uint16:
            fill_padding(WholeElements<std::uint16_t>{l1_pointer<std::uint16_t>(tile)}, nullptr, height, width, zero,
                         rows);
            break;
        case DataType::float32:
        case DataType::uint32:
        case DataType::int32:
            fill_padding(WholeElements<std::uint32_t>{l1_pointer<std::uint32_t>(tile)}, nullptr, height, width, zero,
                         rows);
            break;
        case DataType::bfloat8_b:
            fill_padding(WholeElements<std::uint8_t>{exponents + 64}, exponents, height, width, zero, rows);
            break;
        case DataType::bfloat4_b: fill_padding(Nibbles{exponents + 64}, exponents, height, width, zero, rows); break;
    }
}

}  // namespace sluice::detail
