// A thread's instructions on their way to the units: macros expand, recordings replay, and each runs to its end.
#pragma once

#include <sluice/emulator/coprocessor/matrix.hpp>
#include <sluice/emulator/coprocessor/packer.hpp>
#include <sluice/emulator/coprocessor/scalar.hpp>
#include <sluice/emulator/coprocessor/sync.hpp>
#include <sluice/emulator/coprocessor/unpacker.hpp>
#include <sluice/emulator/coprocessor/vector.hpp>
#include <sluice/emulator/stock/buffers.hpp>

#include <memory>

namespace sluice::detail::emu::stock {

/// The coprocessor as tt-metal's firmware leaves it.
inline void reset(Units& units) {
    const bool blackhole = units.blackhole;
    std::destroy_at(&units);
    std::construct_at(&units, blackhole);
    for (u32 i = 0; i < lane_count; ++i) {
        for (u32 constant = 0; constant < vector_constants.size(); ++constant) {
            units.registers.vectors[8 + constant].at[i] = vector_constants[constant];
        }
        units.registers.vectors[15].at[i] = 2 * i;
    }
    seed_generator(units.registers, 0);
    for (const u32 index : {1U, 2U, 4U, 7U}) {
        units.semaphores[index].most = 1;
    }
}

[[gnu::noinline]] inline void execute(const Instruction& in) {
    // The moves, CLEARDVALID and UNPACR_NOP may change what the matrix unit reads.
    if (in.opcode() <= 0x18 || in.opcode() == 0x36 || in.opcode() == 0x43) {
        in.units.known_scales = 0;
    }
    switch (in.opcode()) {
        case 0x02:  // NOP, RESOURCEDECL, CLREXPHIST, GATESRCRST, FLUSHDMA and DMANOP only take time
        case 0x05:
        case 0x21:
        case 0x35:
        case 0x46:
        case 0x60: return;
        case 0x08: return move_from_dest(in, 0);
        case 0x0a: return move_from_dest(in, 1);
        case 0x0b: return move_b_to_a(in);
        case 0x10: return clear_dest(in);
        case 0x11: return clear_sources(in);
        case 0x12: return move_to_dest(in, 0);
        case 0x13: return move_to_dest(in, 1);
        case 0x16: return transpose_b(in);
        case 0x18: return shift_b(in);
        case 0x26: return multiply_matrices(in, false);
        case 0x27: return combine_elements(in, Op::mul);
        case 0x28: return combine_elements(in, Op::add);
        case 0x30: return combine_elements(in, Op::sub);
        case 0x33: return pool_maximum(in);
        case 0x34: return multiply_matrices(in, true);
        case 0x36: return clear_valid(in);
        case 0x37: return set_rows(in);
        case 0x38: return add_to_rows(in);
        case 0x41: return Pack(in).run();
        case 0x42: return unpack(in);
        case 0x43: return unpack_nothing(in);
        case 0x45: return set_half_register(in);
        case 0x48: return write_mover_config(in);
        case 0x50: return set_address(in);
        case 0x57: return set_valid(in);
        case 0x5e: return set_columns(in);
        case 0x67: return store_stream_register(in.kernel, in(0, 18) * 4, general(in, in(18, 6)));
        case 0xa0: return lock(in);
        case 0xa1: return unlock(in);
        case 0xa2: return wait_for_units(in);
        case 0xa3: return set_semaphores(in);
        case 0xa4: return post_semaphores(in);
        case 0xa5: return take_semaphores(in);
        case 0xa6: return wait_for_semaphores(in);
        case 0xb0: return copy_to_config(in, in(16, 6), in(0, 11), in.has(15));
        case 0xb1: general(in, in(16, 6)) = config_word(in, in(0, 11)); return;
        case 0xb2: return set_own(in);
        case 0xb8: return add_scratch(in);
        default: break;
    }
    const auto among = [&](u32 first, u32 last) { return first <= in.opcode() && in.opcode() <= last; };
    if (among(0x70, in.units.blackhole ? 0x99 : 0x95)) {
        VectorInstruction(in).run();
    } else if (among(0x51, 0x56)) {
        change_addresses(in);
    } else if (among(0x58, 0x5d)) {
        compute_scalar(in);
    } else if (among(0xb3, 0xb6)) {
        change_config_byte(in);
    } else {
        in.refuse("this kind of instruction");
    }
}

/// REPLAY records the instructions that follow it, or runs those that were recorded.
inline void record_or_run(Instruction in, u32 word) {
    Thread& thread = in.thread;
    in.word = word;
    if (thread.to_record != 0) {
        --thread.to_record;
        thread.recorded[thread.record_at++ % thread.recorded.size()] = word;
        if (thread.runs_recorded) {
            execute(in);
        }
        return;
    }
    if (in.opcode() != 0x04) {
        return execute(in);
    }
    const u32 first = in(14, 5);
    const u32 count = in(4, 6) == 0 ? 64 : in(4, 6);
    if (in.has(0)) {
        thread.record_at = first;
        thread.to_record = count;
        thread.runs_recorded = in.has(1);
        return;
    }
    for (u32 i = first; i < first + count; ++i) {
        in.word = thread.recorded[i % thread.recorded.size()];
        execute(in);
    }
}

/// The first kind of MOP: a loop in which a mask picks one of two bodies for each round.
inline void expand_masked_loop(const Instruction& in, const u32* macro) {
    const u32 mask = in.thread.high_mask << 16U | in(0, 16);
    for (u32 round = 0; round <= in(16, 7); ++round) {
        const bool skips = round < 32 && bit_of(mask, round);
        record_or_run(in, macro[skips ? 7 : 3]);
        for (u32 i = 4; i < 7 && !skips && bit_of(macro[1], 1); ++i) {
            record_or_run(in, macro[i]);
        }
        if (bit_of(macro[1], 0)) {
            record_or_run(in, macro[skips ? 8 : 2]);
        }
    }
}

/// The second kind: two loops, with instructions before and after the inner one, and others for its last round.
inline void expand_nested_loop(const Instruction& in, const u32* macro) {
    const auto is_nothing = [&](u32 slot) { return macro[slot] >> 24U == 0x02; };
    if (in(0, 23) != 0) {
        in.refuse("a MOP that brings its own counts");
    }
    const u32 outer = macro[0] % 128;
    const u32 inner = macro[1] % 128 * (is_nothing(6) ? 1 : 2);
    for (u32 i = 1; i <= outer; ++i) {
        if (!is_nothing(2)) {
            record_or_run(in, macro[2]);
        }
        for (u32 j = 1; j <= inner; ++j) {
            const u32 usual = j % 2 == 0 && !is_nothing(6) ? 6 : 5;
            record_or_run(in, macro[j < inner ? usual : i < outer ? 8 : 7]);
        }
        for (u32 slot = 3; slot < 5 && !is_nothing(slot); ++slot) {
            record_or_run(in, macro[slot]);
        }
    }
}

inline void issue(Kernel& kernel, u32 word) {
    const Instruction in = instruction_of(kernel, word);
    in.thread.idle_reads = 0;
    if (in.opcode() == 0x01) {
        const u32* macro = in.units.registers.macro[in.thread_index()];
        in.has(23) ? expand_nested_loop(in, macro) : expand_masked_loop(in, macro);
    } else if (in.opcode() == 0x03) {
        in.thread.high_mask = in(0, 16);
    } else {
        record_or_run(in, word);
    }
}

}  // namespace sluice::detail::emu::stock
