// Additive masks for attention: tiles that hide padding columns, or later positions, from a softmax.
#pragma once

#include <sluice/kernel/movement/noc.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

namespace sluice::detail {

/// A face of a mask. Its row `r` shows the first `least(columns, diagonal + r)` columns.
struct MaskFace {
    std::uint32_t columns = 0;
    std::uint32_t diagonal = 0;

    /// The face must hold zeros. It returns once the stores have landed.
    void store(std::uint32_t address) const {
        constexpr std::uint32_t minus_infinity = 0xff80;
        volatile std::uint32_t* const words = l1_pointer<std::uint32_t>(address);
        for (std::uint32_t row = 0; row < 16; ++row) {
            const std::uint32_t shown = least(columns, diagonal + row);
            if (shown % 2 != 0) {
                words[row * 8 + shown / 2] = minus_infinity << 16U;
            }
            for (std::uint32_t word = (shown + 1) / 2; word < 8; ++word) {
                words[row * 8 + word] = minus_infinity << 16U | minus_infinity;
            }
        }
        [[maybe_unused]] const std::uint32_t landed = words[127];
    }
};

}  // namespace sluice::detail

namespace sluice::l1 {

/// As the `diagonal` of `write_mask`: the mask is not causal, so every row sees the same columns.
inline constexpr std::uint32_t no_diagonal = 1U << 24U;

/// Starts to fill a `block` of bfloat16 tiles at `address` with a mask to add to attention scores. The element at row
/// `r` and column `c` is zero if `c < columns` and `c <= 32 * diagonal + r`, and minus infinity otherwise.
/// Buffers: none. Call it inside `produce`, which reserves, makes the last barrier and pushes.
/// Cost: zeroing the block and one barrier. Each 16x16 face that hides something is then stored by the processor, or
///   copied by one NoC read if it repeats an earlier one.
/// Example: l1::write_mask(address, TileShape::grid(2, 4), 100, 0);
inline void write_mask(std::uint32_t address, TileShape block, std::uint32_t columns,
                       std::uint32_t diagonal = no_diagonal, detail::Site site = {}) {
    constexpr std::uint32_t face_bytes = tile_bytes(DataType::bfloat16) / 4;
    start_zeroing(address, block.tiles() * 4 * face_bytes, site);
    read_barrier(site);
    // Few faces differ, and a copy costs a tenth of the stores. These are the last hidden one and the last mixed one.
    detail::MaskFace known[2];
    std::uint32_t known_at[2] = {};
    for (std::uint32_t top = 0; top < block.rows * tile_side; top += 16) {
        const std::uint32_t reach = detail::least(diagonal, no_diagonal) * tile_side + top + 1;
        for (std::uint32_t left = detail::least(columns, reach) / 16 * 16; left < block.cols * tile_side; left += 16) {
            const bool hidden = left >= columns || left >= reach;
            const detail::MaskFace face{hidden ? 0 : detail::least(columns - left, 16U),
                                        hidden ? 0 : detail::least(reach - left, 16U)};
            const std::uint32_t tile = top / tile_side * block.cols + left / tile_side;
            const std::uint32_t to =
                address + (tile * 4 + face_row(top % tile_side, left % tile_side) / 16) * face_bytes;
            const std::uint32_t kind = hidden ? 0 : 1;
            if (known_at[kind] != 0 && known[kind].columns == face.columns && known[kind].diagonal == face.diagonal) {
                start_copy(known_at[kind], to, face_bytes, site);
            } else {
                face.store(to);
                known[kind] = face;
                known_at[kind] = to;
            }
        }
    }
}

}  // namespace sluice::l1
