// The scalar unit, which mostly works out settings and writes them to the configuration.
#pragma once

#include <sluice/emulator/coprocessor/units.hpp>

namespace sluice::detail::emu::stock {

inline u32& general(const Instruction& in, u32 index) {
    return in.units.registers.general[in.thread_index()][index % 64];
}

inline u32& config_word(const Instruction& in, u32 index) {
    if (index >= config_words / 2) {
        in.refuse("word ", index, " of the configuration");
    }
    return in.units.registers.config[in.units.config_index(index)];
}

inline void seed_generator(Registers& registers, u32 seed) {
    for (u32 i = 0; i < lane_count; ++i) {
        seed = next_random(seed);
    }
    for (u32 lane = lane_count; lane-- > 0;) {
        registers.generator.at[lane] = seed = next_random(next_random(seed));
    }
}

/// SETDMAREG
inline void set_half_register(const Instruction& in) {
    if (in.has(7)) {
        in.refuse("a read of the packers' counts");
    }
    u32& target = general(in, in(1, 6));
    const u32 shift = in(0, 1) * 16;
    target = (target & ~(0xffffU << shift)) | in(8, 16) << shift;
}

/// ADDDMAREG to CMPDMAREG
inline void compute_scalar(const Instruction& in) {
    const u32 a = general(in, in(0, 6));
    const u32 b = in.has(23) ? in(6, 6) : general(in, in(6, 6));
    const u32 variant = in(18, 2);
    u32& result = general(in, in(12, 6));
    switch (in.opcode()) {
        case 0x58: result = a + b; break;
        case 0x59: result = a - b; break;
        case 0x5a: result = (a & 0xffffU) * (b & 0xffffU); break;
        case 0x5b: result = variant == 0 ? a & b : variant == 1 ? a | b : a ^ b; break;
        case 0x5c: result = variant == 0 ? a << (b & 31U) : a >> (b & 31U); break;
        default: result = (variant == 0 ? a > b : variant == 1 ? a < b : a == b) ? 1 : 0;
    }
}

inline void copy_to_config(const Instruction& in, u32 from, u32 to, bool four) {
    for (u32 i = 0; i < (four ? 4 : 1); ++i) {
        config_word(in, (four ? to & ~3U : to) + i) = general(in, (four ? from & ~3U : from) + i);
    }
    if (to == in.units.place_of(config::seed).word) {
        seed_generator(in.units.registers, in.units.get(config::seed));
    }
}

/// REG2FLOP
inline void write_mover_config(const Instruction& in) {
    if (in(16, 6) != 0) {
        in.refuse("REG2FLOP to anything but the configuration");
    }
    copy_to_config(in, in(0, 6), in.units.place_of(config::tile_format).word + in(6, 10), in(22, 2) == 0);
}

/// SETC16
inline void set_own(const Instruction& in) {
    in.thread.settings[in(16, 8)] = in(0, 16);
    in.units.use_bank_of(in.thread);
}

/// RMWCIB0 to RMWCIB3
inline void change_config_byte(const Instruction& in) {
    const u32 shift = (in.opcode() - 0xb3) * 8;
    u32& word = config_word(in, in(0, 8));
    word = (word & ~(in(16, 8) << shift)) | (in(8, 8) & in(16, 8)) << shift;
}

/// CFGSHIFTMASK
inline void add_scratch(const Instruction& in) {
    if (in(10, 5) != 0 || in(15, 5) != 31 || in(20, 3) != 3 || !in.has(23)) {
        in.refuse("CFGSHIFTMASK for anything but a sum");
    }
    config_word(in, in(0, 8)) +=
        config_word(in, config::first_scratch_word + (in(8, 2) == 3 ? in.thread_index() : in(8, 2)));
}

}  // namespace sluice::detail::emu::stock
