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

/// Below every number for a maximum, in the order of their bits.
inline float start_of_reduce(Op op) { return op == Op::max ? std::bit_cast<float>(bfloat16_bits) : 0; }

inline constexpr std::size_t vector_ops = static_cast<std::size_t>(VectorOp::min) + 1;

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
    void (*tilize_and_widen)(const std::byte* from, std::size_t stride, float* to);
    void (*untilize_bfloat16)(const std::byte* from, std::byte* to, std::size_t stride);
    void (*transpose_faces)(const float* from, float* to);
    void (*elementwise)(Op op, const float* a, const float* b, Part part, float* dest, bool live, Precision);
    /// Folds a tile into the 32 results in `line`. For `Part::column`, a reduce along rows, its faces are transposed.
    void (*reduce)(Op op, Part part, const float* data, const float* scaler, float* line, Precision);
    void (*matmul)(const float* left, const float* right, float* dest, Precision);
    /// By `VectorOp`. Each computes `count` elements. With no tile in `b`, it takes `scalar`.
    std::array<void (*)(Source a, Source b, float scalar, float* out, std::size_t count), vector_ops> vector;
    void (*narrow_to_bfloat16)(float* values, std::size_t count, bool truncate);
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
