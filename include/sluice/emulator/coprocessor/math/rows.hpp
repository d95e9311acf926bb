// The coprocessor's arithmetic on rows and lanes, in the best instruction set that this CPU has.
#pragma once

#include <sluice/emulator/coprocessor/abi.hpp>
#include <sluice/emulator/coprocessor/fields.hpp>
#include <sluice/emulator/coprocessor/math/lane_ops.hpp>
#include <sluice/emulator/core/math/common.hpp>
#include <sluice/emulator/core/tensix.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace sluice::detail::emu::stock {

/// A row of a source register, or one of DEST on its way. Each element has the bits of a float32, unless it is raw.
using Row = std::array<u32, face_width>;

/// How an instruction sees DEST. A wide row takes two narrow ones.
enum class View : u8 { bfloat16, raw_narrow, float32, raw_wide };

constexpr bool is_wide(View view) { return view == View::float32 || view == View::raw_wide; }

/// DEST in cells of 16 bits, as on the chip, since kernels read as integers what they wrote as floats.
struct Dest {
    static constexpr u32 rows = 1024;
    static constexpr u32 to_low_half = 8;

    /// The narrow row that holds a row, or its high half.
    static constexpr u32 place(u32 row, bool wide) { return wide ? (row & 0x1f8U) << 1U | (row & 0x207U) : row % rows; }

    /// The float that a raw cell stands for: the chip keeps the mantissa above the exponent.
    static constexpr u32 value_of(u32 cell) {
        return (cell & 0x8000U) << 16U | (cell & 0x7f00U) << 8U | (cell & 0xffU) << 23U;
    }

    alignas(64) std::array<std::array<std::uint16_t, face_width>, rows> cells;
    std::array<bool, rows> defined;  ///< A row that is not reads as cleared, whatever its cells hold.
};

/// One instruction of the matrix unit.
struct MatrixStep {
    const Row* a;
    const Row* b;
    Row* dest;
    u32 rows;
    u32 mask_a;  ///< The bits that each source's format has.
    u32 mask_b;
    u32 phase;
    bool wide;
};

/// What all phases of a product share: where each of the two groups of its terms is rounded, and the largest term's
/// scale.
struct alignas(64) Scales {
    std::array<std::array<Row, 8>, 2> aligners;
    std::array<Row, 8> largest;
};

/// How the packer turns DEST's values into the format `middle`, and then into `output`.
struct Packing {
    Code middle;
    Code output;
    bool rounds;
    bool is_unsigned;
    bool accumulates;
    u32 relu;
    u32 threshold;
    u32 least_exponent;
};

struct RowMath {
    void (*load)(const Dest&, u32 row, u32 count, View, u32 cleared, Row* to);
    void (*store)(Dest&, u32 row, u32 count, View, const Row* from);
    /// The vector unit takes the even or the odd columns of four rows.
    void (*load_lanes)(const Dest&, u32 address, View, Lanes& to);
    void (*store_lanes)(Dest&, u32 address, View, const Lanes& from, u32 mask);
    void (*unpack)(const std::byte* from, const std::byte* exponents, Code input, Code output, u32 rows, Row* to);
    void (*convert)(Row* rows, u32 count, const Packing&);
    void (*pack)(const Row* rows, u32 elements, const Packing&, std::byte* to, std::byte* exponents);
    /// What a move to DEST makes of source rows.
    void (*cut)(const Row* from, u32 count, u32 mask, bool keeps_denormals, Row* to);
    void (*find_scales)(const MatrixStep&, Scales&);
    void (*multiply_rows)(const MatrixStep&, const Scales&);
    void (*multiply_elements)(const MatrixStep&);
    void (*add_elements)(const MatrixStep&, bool subtracts, bool accumulates);
    void (*take_maximum)(const MatrixStep&);
    LaneMath lanes;
};

}  // namespace sluice::detail::emu::stock

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sluice/emulator/coprocessor/math/targets.inc"
#include <hwy/foreach_target.h>

#include <sluice/emulator/coprocessor/math/targets.inc>

namespace sluice::detail::emu::stock {

HWY_EXPORT(table);

inline const RowMath& row_math() {
    static const RowMath chosen = HWY_DYNAMIC_DISPATCH(table)();
    return chosen;
}

}  // namespace sluice::detail::emu::stock
