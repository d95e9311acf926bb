// Tile arithmetic, in the best instruction set that this CPU has.
#pragma once

#include <sluice/emulator/core/math/common.hpp>
#include <sluice/emulator/core/tensix.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

namespace sluice::detail::emu {

/// How wide DEST is, and how many passes the matrix unit makes over a product.
struct Precision {
    bool fp32_dest;
    u32 phases;
};

/// A tile as a register takes it: bfloat16s, or floats of which it keeps the bits in `mask`.
struct Source {
    const std::byte* tile;
    u32 mask;  ///< Zero for bfloat16s.

    bool is_bfloat16() const { return mask == 0; }
    Source from(std::size_t element) const { return {tile + element * (is_bfloat16() ? 2 : 4), mask}; }

    float at(std::size_t element) const {
        std::uint16_t half = 0;
        u32 whole = 0;
        is_bfloat16() ? std::memcpy(&half, tile + 2 * element, 2) : std::memcpy(&whole, tile + 4 * element, 4);
        return std::bit_cast<float>(u32{half} << 16U | (whole & mask));
    }
};

/// Below every number for a maximum, in the order of their bits.
inline float start_of_reduce(Op op) { return op == Op::max ? std::bit_cast<float>(bfloat16_bits) : 0; }

/// Tiles are in face order. `live` says whether DEST holds a value yet; if not, it counts as cleared.
struct TileMath {
    void (*copy)(const std::byte* from, std::size_t bytes, float* to);
    void (*fill)(float* tile, float value);
    void (*widen)(Source from, float* to);
    void (*saturate_nans)(float* tile, u32 spared);
    void (*unpack_blocks)(const std::byte* from, u32 element_bits, float* to);
    void (*pack)(const float* from, DataType dtype, std::byte* to);
    /// The packer usually rounds each element to six bits before it rounds it to its row's exponent. That
    /// gives a bfloat8_b, and a narrower format drops its low bits.
    void (*pack_blocks)(const float* from, u32 element_bits, std::byte* to, bool rounds_twice);
    void (*pack_bfloat16_rows)(const float* from, std::byte* to, std::size_t stride);
    void (*move_bfloat16)(const std::byte* from, std::byte* to);
    /// A bfloat16 tile's way through DEST, from or to rows that lie `stride` bytes apart.
    void (*tilize_bfloat16)(const std::byte* from, std::size_t stride, std::byte* to);
    void (*untilize_bfloat16)(const std::byte* from, std::byte* to, std::size_t stride);
    void (*transpose_faces)(const float* from, float* to);
    void (*elementwise)(Op op, const float* a, const float* b, Part part, float* dest, bool live, Precision);
    /// Folds a tile into the 32 results in `line`. For `Part::column`, a reduce along rows, its faces are transposed.
    void (*reduce)(Op op, Part part, const float* data, const float* scaler, float* line, Precision);
    void (*matmul)(const float* left, const float* right, float* dest, Precision);
    /// Computes the elements from `begin` up to `end`. With no tile in `b`, it takes the step's scalar.
    void (*vector)(const VectorStep& step, const float* a, Source b, float* out, std::size_t begin, std::size_t end,
                   bool fp32_dest);
    /// These two may fail, and then leave rubbish in `out` or `line`. `before` is null unless DEST is added to.
    bool (*quick_elementwise)(Op op, Source a, Source b, Part part, const float* before, float* out, Precision);
    bool (*quick_reduce)(Op op, Part part, Source data, Source scaler, float* line, Precision);
};

}  // namespace sluice::detail::emu

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sluice/emulator/core/math/targets.inc"
#include <hwy/foreach_target.h>

#include <sluice/emulator/core/math/targets.inc>

namespace sluice::detail::emu {

HWY_EXPORT(table);

inline const TileMath& tile_math() {
    static const TileMath chosen = HWY_DYNAMIC_DISPATCH(table)();
    return chosen;
}

}  // namespace sluice::detail::emu
