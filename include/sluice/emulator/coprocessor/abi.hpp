// The parts of the Tensix coprocessor that a kernel reaches without an instruction. Kernels include it.
#pragma once

#include <sluice/emulator/core/abi.hpp>

// NOLINTBEGIN(modernize-avoid-c-arrays): <array> would add to each kernel's compile time
namespace sluice::detail::emu::stock {

inline constexpr u32 compute_threads = 3;  ///< Unpack, math and pack, in that order.
inline constexpr u32 lane_count = 32;
inline constexpr u32 all_lanes = ~0U;
inline constexpr u32 config_words = 512;  ///< Two banks, and room to spare.

/// A register of the vector unit: four rows of eight lanes.
struct Lanes {
    u32 at[lane_count];
};

/// What the vector unit computes in each lane, from up to three operands a, b and c. A rounding goes away from zero
/// if the 23 bits that it drops are at least c.
enum class LaneOp : u8 {
    multiply_add,
    multiply_add_unsigned_zero,  ///< Wormhole's, which never gives a negative zero.
    add,
    subtract,
    bit_and,
    bit_or,
    bit_xor,
    blend,         ///< The bits of b where c has ones, and those of a elsewhere.
    shift,         ///< Left by b, or right if that is negative.
    shift_signed,  ///< The same, and the sign fills in.
    float_abs,
    integer_abs,
    flip_sign_form,  ///< Between two's complement and sign and magnitude.
    exponent,        ///< Less b.
    set_exponent,
    add_exponent,
    leading_zeros,
    minimum,  ///< These two order floats, and integers with sign and magnitude.
    maximum,
    low_product,  ///< Of two 23-bit numbers.
    high_product,
    reciprocal,  ///< To seven bits.
    to_float,
    round_float,  ///< It drops b bits.
    to_unsigned,  ///< Up to b.
    to_signed,
    descale,  ///< Divides an integer with sign and magnitude by two to the power of b.
    count
};

enum class LaneTest : u8 {
    negative,
    equal,
    less,          ///< In the order of `minimum`.
    less_integer,  ///< In two's complement.
    count
};

struct LaneMath {
    void (*compute[static_cast<u8>(LaneOp::count)])(Lanes& out, const Lanes& a, const Lanes& b, const Lanes& c);
    u32 (*test[static_cast<u8>(LaneTest::count)])(const Lanes& a, const Lanes& b);  ///< A bit for each lane.
    void (*fill)(Lanes& out, u32 value);
    void (*merge)(Lanes& out, const Lanes& from, u32 mask);
    /// Steps the random generator, and gives what it held.
    void (*draw)(Lanes& out, Lanes& generator);
};

inline constexpr u32 round_to_nearest = 0x400000;
inline constexpr u32 round_to_zero = 0x800000;

/// Which lanes of the vector unit take part in an instruction.
struct LaneFlags {
    u32 flags = all_lanes;
    bool used = true;

    u32 enabled() const { return used ? flags : all_lanes; }
};

struct Registers {
    u32 config[config_words];
    u32 general[compute_threads][64];
    u32 macro[compute_threads][16];  ///< What a MOP instruction expands to.
    Lanes vectors[16];
    Lanes generator;
    LaneFlags lanes;
};

}  // namespace sluice::detail::emu::stock
// NOLINTEND(modernize-avoid-c-arrays)
