// The vector unit's piecewise linear functions. Kernels include it.
#pragma once

#include <sluice/emulator/coprocessor/abi.hpp>

namespace sluice::detail::emu::stock {

/// The first three have three pieces, which end at 1 and 2. The others have six, the last from 3 or from 4.
enum class TableKind : u8 { bytes, halves, floats, six_to_three, six_to_four };

constexpr u32 from_float16(u32 half) { return (half & 0x8000U) << 16U | ((half & 0x7fffU) + (112U << 10U)) << 13U; }

constexpr u32 from_table_half(u32 half) { return (half & 0x7c00U) == 0x7c00 ? 0 : from_float16(half); }

constexpr u32 from_table_byte(u32 byte) {
    return byte == 0xff ? 0 : (byte & 0x80U) << 24U | (127 - (byte >> 4U & 7U)) << 23U | (byte & 15U) << 19U;
}

/// `slopes` and `offsets` are three registers each. The narrow kinds with three pieces keep both in `slopes`.
inline Lanes look_up(const LaneMath& math, LaneOp multiply_add, TableKind kind, const Lanes& x, const Lanes* slopes,
                     const Lanes* offsets, bool keeps_sign) {
    Lanes magnitude;
    Lanes slope;
    Lanes offset;
    for (u32 i = 0; i < lane_count; ++i) {
        const u32 size = magnitude.at[i] = x.at[i] & 0x7fffffffU;
        const u32 piece = size < 0x3f800000 ? 0 : size < 0x40000000 ? 1 : 2;
        const u32 entry = slopes[piece].at[i];
        if (kind == TableKind::bytes) {
            slope.at[i] = from_table_byte(entry >> 8U & 0xffU);
            offset.at[i] = from_table_byte(entry & 0xffU);
        } else if (kind == TableKind::halves) {
            slope.at[i] = from_table_half(entry >> 16U);
            offset.at[i] = from_table_half(entry);
        } else if (kind == TableKind::floats) {
            slope.at[i] = entry;
            offset.at[i] = offsets[piece].at[i];
        } else {
            const u32 last = kind == TableKind::six_to_three ? 0x40400000 : 0x40800000;
            const u32 shift = size < (piece == 0 ? 0x3f000000 : piece == 1 ? 0x3fc00000 : last) ? 0 : 16;
            slope.at[i] = from_table_half(entry >> shift);
            offset.at[i] = from_table_half(offsets[piece].at[i] >> shift);
        }
    }
    math.compute[static_cast<u8>(multiply_add)](slope, slope, magnitude, offset);
    math.fill(offset, keeps_sign ? 0x80000000 : 0);
    math.compute[static_cast<u8>(LaneOp::blend)](slope, slope, x, offset);
    return slope;
}

}  // namespace sluice::detail::emu::stock
