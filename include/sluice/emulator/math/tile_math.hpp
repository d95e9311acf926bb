// Tile arithmetic, in the best instruction set that this CPU has.
#pragma once

#include <sluice/emulator/tensix.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

namespace sluice::detail::emu {

/// How wide DEST is, and how many passes the matrix unit makes over a product.
struct Precision {
    bool fp32_dest;
    u32 phases;
};

/// Tiles of floats are in face order. `live` says whether DEST holds a value yet; if not, it counts as cleared.
struct TileMath {
    void (*unpack)(const std::byte* from, Format format, bool fp32_dest, float* to);
    void (*pack)(const float* from, Format format, std::byte* to);
    /// A bfloat16 tile's way through DEST, from or to rows that lie `stride` bytes apart.
    void (*tilize_bfloat16)(const std::byte* from, std::size_t stride, std::byte* to);
    void (*untilize_bfloat16)(const std::byte* from, std::byte* to, std::size_t stride);
    void (*transpose_faces)(const float* from, float* to);
    void (*elementwise)(Op op, const float* a, const float* b, Part part, float* dest, bool live, Precision);
    /// `data` has its faces transposed for `Part::column`, which is the result of a reduce along rows.
    void (*reduce)(Op op, Part part, const float* data, const float* scaler, float* dest, bool live, Precision);
    void (*matmul)(const float* left, const float* right, float* dest, Precision);
    void (*vector)(const VectorStep& step, const float* a, const float* b, float* out, bool fp32_dest);
};

}  // namespace sluice::detail::emu

// Older x86 sets would only add to the build time, and scalable vectors cannot be held in arrays.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sluice/emulator/math/targets.inc"
#include <hwy/foreach_target.h>

#include <sluice/emulator/math/targets.inc>

namespace sluice::detail::emu {

HWY_EXPORT(table);

inline const TileMath& tile_math() {
    static const TileMath chosen = HWY_DYNAMIC_DISPATCH(table)();
    return chosen;
}

}  // namespace sluice::detail::emu
