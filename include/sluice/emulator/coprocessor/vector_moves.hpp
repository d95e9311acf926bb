// How the vector unit reads and writes DEST.
#pragma once

#include <sluice/emulator/coprocessor/counters.hpp>

#include <bit>

namespace sluice::detail::emu::stock {

/// The formats of SFPLOAD and SFPSTORE.
enum class LaneFormat : u8 {
    bfloat16 = 2,
    float32 = 3,
    int32 = 4,
    uint16 = 6,
    high_half = 7,
    int16 = 8,
    low_half = 9,
    signed_magnitude = 12,
    only_low_half = 14,
    only_high_half = 15
};

inline LaneFormat lane_format(const Instruction& in) {
    if (in(16, 4) != 0) {
        return static_cast<LaneFormat>(in(16, 4));
    }
    return in.units.get(config::wide_vector_dest) != 0 ? LaneFormat::float32 : LaneFormat::bfloat16;
}

inline void step_vector_rows(const Instruction& in) {
    step_rows(in, in.units.blackhole ? in(13, 3) : in(14, 2), false);
}

/// SFPLOAD, into all lanes of `to`. Two of its formats keep half of what that holds.
inline void load_vector(const Instruction& in, Lanes& to) {
    const auto load = [&](View view) { in.units.math.load_lanes(in.units.dest, dest_row(in, in(0, 10)), view, to); };
    const auto load_halves = [&](const auto& convert) {
        const Lanes before = to;
        load(View::raw_narrow);
        for (u32 i = 0; i < lane_count; ++i) {
            to.at[i] = convert(to.at[i], before.at[i]);
        }
    };
    switch (lane_format(in)) {
        case LaneFormat::bfloat16: load(View::bfloat16); break;
        case LaneFormat::float32:
        case LaneFormat::int32: load(View::float32); break;
        case LaneFormat::uint16:
        case LaneFormat::low_half: load(View::raw_narrow); break;
        case LaneFormat::high_half: load_halves([](u32 cell, u32) { return cell << 16U; }); break;
        case LaneFormat::int16:
            load_halves([](u32 cell, u32) { return (cell & 0x8000U) << 16U | (cell & 0x7fffU); });
            break;
        case LaneFormat::only_low_half:
            load_halves([](u32 cell, u32 before) { return (before & bfloat16_bits) | cell; });
            break;
        case LaneFormat::only_high_half:
            load_halves([](u32 cell, u32 before) { return cell << 16U | (before & 0xffffU); });
            break;
        case LaneFormat::signed_magnitude:
            load(View::float32);
            for (u32& value : to.at) {
                value = value >= sign_bit && !in.units.blackhole ? sign_bit - value : value;
            }
            break;
        default: in.refuse("format ", in(16, 4), " of SFPLOAD");
    }
    step_vector_rows(in);
}

/// SFPSTORE
inline void store_vector(const Instruction& in, const Lanes& from) {
    Units& units = in.units;
    const auto store = [&](View view, const auto& convert) {
        Lanes values;
        for (u32 i = 0; i < lane_count; ++i) {
            values.at[i] = convert(from.at[i]);
        }
        units.math.store_lanes(units.dest, dest_row(in, in(0, 10)), view, values, units.registers.lanes.enabled());
    };
    const auto as_it_is = [](u32 value) { return value; };
    const auto flushed = [](u32 value) { return without_denormal(value); };
    switch (lane_format(in)) {
        case LaneFormat::bfloat16: store(View::bfloat16, flushed); break;
        case LaneFormat::float32: store(View::float32, flushed); break;
        case LaneFormat::int32: store(View::float32, as_it_is); break;
        case LaneFormat::uint16:
        case LaneFormat::only_low_half: store(View::raw_narrow, as_it_is); break;
        case LaneFormat::only_high_half: store(View::raw_narrow, [](u32 value) { return value >> 16U; }); break;
        case LaneFormat::int16:
            store(View::raw_narrow, [](u32 value) { return (value & sign_bit) >> 16U | (value & 0x7fffU); });
            break;
        case LaneFormat::high_half: store(View::raw_wide, as_it_is); break;
        case LaneFormat::low_half: store(View::raw_wide, [](u32 value) { return std::rotl(value, 16); }); break;
        case LaneFormat::signed_magnitude:
            store(View::float32, [&](u32 value) { return units.blackhole ? value : flip_sign_form(value); });
            break;
        default: in.refuse("format ", in(16, 4), " of SFPSTORE");
    }
    step_vector_rows(in);
}

}  // namespace sluice::detail::emu::stock
