// What the vector unit computes in one lane.
#pragma once

#include <sluice/emulator/coprocessor/abi.hpp>
#include <sluice/emulator/core/math/common.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace sluice::detail::emu::stock {

using i32 = std::int32_t;

inline constexpr u32 least_normal = 0x800000;
inline constexpr u32 mantissa_bits = least_normal - 1;

inline constexpr auto lane_bits = [] {
    std::array<u32, lane_count> bits{};
    for (u32 lane = 0; lane < lane_count; ++lane) {
        bits[lane] = 1U << lane;
    }
    return bits;
}();

[[gnu::always_inline]] constexpr u32 without_denormal(u32 value) {
    return (value & exponent_bits) == 0 ? value & sign_bit : value;
}

[[gnu::always_inline]] constexpr u32 canonical(float value) {
    const auto bits = std::bit_cast<u32>(value);
    return (bits & ~sign_bit) > exponent_bits ? 0x7fc00000 : bits;
}

/// An integer that sorts as the number with this sign and magnitude does, with minus zero below zero.
[[gnu::always_inline]] constexpr i32 rank_of(u32 value) {
    return static_cast<i32>(value >= sign_bit ? value ^ ~sign_bit : value);
}

[[gnu::always_inline]] constexpr u32 flip_sign_form(u32 value) {
    return value >= sign_bit ? sign_bit | (0 - value) : value;
}

[[gnu::always_inline]] constexpr u32 next_random(u32 state) {
    return ~(state ^ state << 10U ^ state << 30U ^ state << 31U) >> 31U << 31U | state >> 1U;
}

/// `magnitude` divided by two to the power of `shift`, which is at most 31.
[[gnu::always_inline]] constexpr u32 shifted_and_rounded(u32 magnitude, u32 shift, u32 threshold) {
    const u32 dropped = magnitude << (31 - shift) << 1U >> 9U;
    return (magnitude >> shift) + (dropped >= threshold ? 1 : 0);
}

[[gnu::always_inline]] constexpr u32 whole_magnitude(u32 value, u32 most, u32 threshold) {
    const u32 exponent = value >> 23U & 0xffU;
    const u32 whole = shifted_and_rounded((value & mantissa_bits) | least_normal, (150 - exponent) & 31U, threshold);
    return exponent < 126 ? 0 : std::min(exponent > 142 ? most : whole, most);
}

[[gnu::always_inline]] constexpr u32 with_sign_of(u32 value, u32 magnitude) {
    return magnitude == 0 ? 0 : magnitude | (value & sign_bit);
}

[[gnu::always_inline]] constexpr u32 rough_reciprocal(u32 value) {
    const u32 exponent = value >> 23U & 0xffU;
    // The reciprocal of the middle of one of 128 intervals, to the nearest 128th.
    const auto middle = static_cast<float>(static_cast<i32>(257 + 2 * (value >> 16U & 0x7fU)));
    const auto mantissa = static_cast<u32>((static_cast<i32>(131072.0F / middle) + 1) / 2 - 128);
    const u32 normal = exponent < 253 ? (253 - exponent) << 23U | mantissa << 16U : 0;
    return (value & sign_bit) | (exponent == 0 ? exponent_bits : normal);
}

[[gnu::always_inline]] constexpr u32 in_lane(LaneOp op, u32 a, u32 b, u32 c) {
    const auto fused = [&]() __attribute__((always_inline)) {
        return canonical(__builtin_fmaf(std::bit_cast<float>(a), std::bit_cast<float>(b), std::bit_cast<float>(c)));
    };
    const bool is_special = (a & exponent_bits) == exponent_bits;
    switch (op) {
        case LaneOp::multiply_add: return fused();
        case LaneOp::multiply_add_unsigned_zero: return fused() == sign_bit ? 0 : fused();
        case LaneOp::add: return a + b;
        case LaneOp::subtract: return a - b;
        case LaneOp::bit_and: return a & b;
        case LaneOp::bit_or: return a | b;
        case LaneOp::bit_xor: return a ^ b;
        case LaneOp::blend: return (a & ~c) | (b & c);
        case LaneOp::shift: return b < sign_bit ? a << (b & 31U) : a >> ((0 - b) & 31U);
        case LaneOp::shift_signed:
            return b < sign_bit ? a << (b & 31U) : static_cast<u32>(static_cast<i32>(a) >> ((0 - b) & 31U));
        case LaneOp::float_abs: return a > (sign_bit | exponent_bits) ? a : a & ~sign_bit;
        case LaneOp::integer_abs: return a >= sign_bit ? 0 - a : a;
        case LaneOp::flip_sign_form: return flip_sign_form(a);
        case LaneOp::exponent: return (a >> 23U & 0xffU) - b;
        case LaneOp::set_exponent: return (a & ~exponent_bits) | (b << 23U & exponent_bits);
        case LaneOp::add_exponent: return is_special ? a : (a & ~exponent_bits) | ((a + (b << 23U)) & exponent_bits);
        case LaneOp::leading_zeros: return static_cast<u32>(std::countl_zero(a));
        case LaneOp::minimum: return rank_of(a) < rank_of(b) ? a : b;
        case LaneOp::maximum: return rank_of(a) < rank_of(b) ? b : a;
        case LaneOp::low_product: return a * b & mantissa_bits;
        case LaneOp::high_product: return static_cast<u32>(u64{a & mantissa_bits} * (b & mantissa_bits) >> 23U);
        case LaneOp::reciprocal: return rough_reciprocal(a);
        case LaneOp::to_float:
            return (a & sign_bit) | std::bit_cast<u32>(static_cast<float>(static_cast<i32>(a & ~sign_bit)));
        case LaneOp::round_float: {
            const u32 rounded = shifted_and_rounded(a, b & 31U, c) << (b & 31U);
            return (a & exponent_bits) == 0 ? 0 : is_special ? a & ~mantissa_bits : rounded;
        }
        case LaneOp::to_unsigned: return whole_magnitude(a, b, c);
        case LaneOp::to_signed: return with_sign_of(a, whole_magnitude(a, b, c));
        default: return with_sign_of(a, shifted_and_rounded(a & ~sign_bit, b & 31U, c));
    }
}

}  // namespace sluice::detail::emu::stock
