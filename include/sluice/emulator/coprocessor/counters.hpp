// The counters that give instructions their rows and addresses, and the hand-over of the source registers.
#pragma once

#include <sluice/emulator/coprocessor/units.hpp>

namespace sluice::detail::emu::stock {

inline Source& source_to_read(const Instruction& in, u32 which) {
    Source& source = in.units.sources[which];
    in.stall(source.full, Rule::wrong_init, which == 0 ? "the unpacker to fill SrcA" : "the unpacker to fill SrcB",
             [&] { return bit_of(source.full, source.read); });
    return source;
}

inline void wait_until_free(const Instruction& in, u32 which, const u32& bank) {
    const Source& source = in.units.sources[which];
    in.stall(source.full, Rule::wrong_init,
             which == 0 ? "the matrix unit to free SrcA" : "the matrix unit to free SrcB",
             [&] { return !bit_of(source.full, bank); });
}

inline void hand_to_matrix_unit(Units& units, u32 which) {
    Source& source = units.sources[which];
    source.formats[source.written] =
        units.code(config::unpack_output_format, config::unpacker_words(units.blackhole, which));
    source.full |= 1U << source.written;
    source.written ^= 1U;
}

/// On the chip the unpacker is always first, even with a bank that is only a token. Here it may be behind.
inline void free_bank(const Instruction& in, u32 which) {
    Source& source = source_to_read(in, which);
    source.full &= ~(1U << source.read);
}

/// The top two bits of an instruction's operands free SrcA and SrcB.
inline void free_sources(const Instruction& in) {
    for (u32 which = 0; which < 2; ++which) {
        if (in.has(22 + which)) {
            if (!bit_of(in.own(own::keeps_sources), which)) {
                free_bank(in, which);
            }
            in.units.sources[which].read ^= 1U;
            in.units.known_scales = 0;
        }
    }
}

/// CLEARDVALID
inline void clear_valid(const Instruction& in) {
    for (u32 which = 0; which < 2; ++which) {
        if (Source& source = in.units.sources[which]; in.has(0)) {
            source.full = source.read = source.written = 0;
        } else if (in.has(22 + which)) {
            free_bank(in, which);
            source.read ^= in.has(1) ? 0 : 1;
        }
    }
}

[[gnu::always_inline]] inline void step_counter(Counter& counter, u32 amount, bool from_mark, bool clears) {
    if (clears) {
        counter.set(0);
    } else if (from_mark) {
        counter.add_to_mark(amount);
    } else {
        counter.value += amount;
    }
}

/// Moves the thread's rows as its step `number` says. The vector unit leaves the phase alone.
inline void step_rows(const Instruction& in, u32 number, bool moves_phase = true) {
    Thread& thread = in.thread;
    const bool blackhole = in.units.blackhole;
    if (!blackhole) {
        number = number % 4 + (thread.upper_steps || in.own(own::upper_steps) != 0 ? 4 : 0);
        const u32 bias = in.own(own::bias_step, number);
        thread.upper_steps = !bit_of(bias, 4) && thread.upper_steps != (bits_of(bias, 0, 2) != 0);
    }
    const u32 sources = in.own(own::source_step, blackhole ? number : 2 * number);
    step_counter(thread.rows[0], bits_of(sources, 0, 6), bit_of(sources, 6), bit_of(sources, 7));
    step_counter(thread.rows[1], bits_of(sources, 8, 6), bit_of(sources, 14), bit_of(sources, 15));
    const u32 dest = in.own(own::dest_step, number);
    if (bit_of(dest, 12) && !bit_of(dest, 11)) {
        thread.rows[2].set(thread.rows[2].value + bits_of(dest, 0, 10));
    } else {
        step_counter(thread.rows[2], bits_of(dest, 0, 10), bit_of(dest, 10), bit_of(dest, 11));
    }
    if (moves_phase) {
        thread.phase = bit_of(dest, 15) ? 0 : thread.phase + bits_of(dest, 13, 2);
    }
}

/// The step of an instruction of the matrix unit.
inline void step_rows(const Instruction& in) { step_rows(in, in.units.blackhole ? in(14, 3) : in(15, 2)); }

inline u32 dest_row(const Instruction& in, u32 offset) {
    return (offset + in.thread.rows[2].value + in.own(own::dest_offset)) % Dest::rows;
}

inline u32 source_row(const Instruction& in, u32 which, u32 offset = 0) {
    return (offset + in.thread.rows[which].value) % source_rows;
}

/// SETRWC
inline void set_rows(const Instruction& in) {
    for (u32 i = 0; i < 3; ++i) {
        Counter& counter = in.thread.rows[i];
        if (i == 2 && in.has(21)) {
            counter.set(counter.value + in(14, 4));
        } else if (in.has(i)) {
            counter.set(in(6 + 4 * i, 4) + (in.has(18 + i) ? counter.mark : 0));
        }
    }
    in.thread.phase = in.has(3) ? 0 : in.thread.phase;
    free_sources(in);
}

/// INCRWC
inline void add_to_rows(const Instruction& in) {
    for (u32 i = 0; i < 3; ++i) {
        step_counter(in.thread.rows[i], in(6 + 4 * i, 4), in.has(18 + i), false);
    }
}

/// Calls `visit` with the channels of each unit that the instruction names. `other` is one more than the number of the
/// thread whose counters are meant, or zero.
template <class Visit>
void for_each_addressed(const Instruction& in, u32 other, const Visit& visit) {
    for (u32 unit = 0; unit < 3; ++unit) {
        if (in.has(21 + unit)) {
            visit((other == 0 ? in.thread : in.units.threads[other - 1]).addresses[unit]);
        }
    }
}

/// SETADC
inline void set_address(const Instruction& in) {
    for_each_addressed(in, in(16, 2), [&](auto& channels) { channels[in(20, 1)].counters[in(18, 2)].set(in(0, 18)); });
}

/// SETADCXX
inline void set_columns(const Instruction& in) {
    for_each_addressed(in, 0, [&](auto& channels) {
        channels[0].counters[0].set(in(0, 10));
        channels[1].counters[0].set(in(10, 10));
    });
}

/// SETADCXY, INCADCXY and ADDRCRXY, and then the same three for Z and W.
inline void change_addresses(const Instruction& in) {
    const u32 kind = in.opcode() - 0x51;
    for_each_addressed(in, in(18, 2), [&](auto& channels) {
        for (u32 i = 0; i < 4; ++i) {
            Counter& counter = channels[i / 2].counters[kind / 3 * 2 + i % 2];
            const u32 amount = in(6 + 3 * i, 3);
            if (kind % 3 == 1) {
                counter.value += amount;
            } else if (in.has(i)) {
                counter.set(amount + (kind % 3 == 2 ? counter.mark : 0));
            }
        }
    });
}

}  // namespace sluice::detail::emu::stock
