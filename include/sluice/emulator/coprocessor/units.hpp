// The state of one core's Tensix coprocessor, which runs the instructions of the three compute threads.
#pragma once

#include <sluice/emulator/coprocessor/math/rows.hpp>
#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/regions.hpp>
#include <sluice/emulator/reports/callers.hpp>
#include <sluice/emulator/stock/rings.hpp>

#include <array>
#include <deque>
#include <vector>

namespace sluice::detail::emu::stock {

/// A count, and a mark from which it can go on, like a carriage return.
struct Counter {
    u32 value = 0;
    u32 mark = 0;

    void set(u32 to) { value = mark = to; }
    void add_to_mark(u32 amount) { set(mark + amount); }
};

/// Where an unpacker or the packers read (channel 0) or write (channel 1).
struct Channel {
    std::array<Counter, 4> counters;  ///< X, Y, Z and W.

    u32 x() const { return counters[0].value & 0x3ffffU; }
    u32 y() const { return counters[1].value & 0x1fffU; }
    u32 z() const { return counters[2].value & 0xffU; }
    u32 w() const { return counters[3].value & 0xffU; }
};

inline constexpr u32 source_rows = 64;
inline constexpr u32 packers = 2;  ///< Their place among the address counters, after the two unpackers.

struct Thread {
    std::array<u32, 256> settings{};
    std::array<Counter, 3> rows{};  ///< Of SrcA, SrcB and DEST.
    u32 phase = 0;
    bool upper_steps = false;
    std::array<std::array<Channel, 2>, 3> addresses{};
    std::array<u32, 32> recorded{};
    u32 record_at = 0;
    u32 to_record = 0;
    bool runs_recorded = false;
    u32 high_mask = 0;  ///< Of the next MOP.
    u32 idle_reads = 0;
};

/// SrcA or SrcB. An unpacker fills one bank while the matrix unit reads the other.
struct Source {
    alignas(64) std::array<std::array<Row, source_rows>, 2> banks{};
    std::array<Code, 2> formats{};
    u32 full = 0;  ///< A bit for each bank that is the matrix unit's.
    u32 written = 0;
    u32 read = 0;
};

/// Where a packer goes on, until an instruction says that it is the last.
struct Packer {
    u32 data = 0;
    u32 exponents = 0;
    u32 column = 0;
    u32 row = 0;
};

struct Semaphore {
    u32 value = 0;
    u32 most = 0;
};

struct Mailbox {
    std::deque<u32> words;
    u32 changes = 0;
};

struct Units {
    explicit Units(bool is_blackhole) : blackhole(is_blackhole) {}

    /// Each thread chooses one of two banks of the configuration. The last words of the first serve both.
    u32 config_index(u32 word) const { return word + (word < (blackhole ? 180 : 152) ? bank_start_ : 0); }
    void use_bank_of(const Thread& thread) { bank_start_ = get(thread, own::config_bank) * (blackhole ? 224 : 188); }

    [[gnu::always_inline]] u32 get(const Field& field, u32 further = 0) const {
        const Place place = place_of(field);
        return bits_of(registers.config[config_index(place.word) + further], place.shift, place.bits);
    }
    [[gnu::always_inline]] u32 get(const Thread& thread, const Field& field, u32 further = 0) const {
        const Place place = place_of(field);
        return bits_of(thread.settings[place.word + further], place.shift, place.bits);
    }
    Place place_of(const Field& field) const { return blackhole ? field.blackhole : field.wormhole; }
    [[gnu::always_inline]] Code code(const Field& field, u32 further = 0) const {
        return static_cast<Code>(get(field, further));
    }

    bool blackhole;
    const RowMath& math = row_math();
    alignas(64) Registers registers{};
    std::array<Thread, compute_threads> threads{};
    std::array<Source, 2> sources{};
    Dest dest{};
    std::array<Scales, 64> scales;  ///< By the rows of SrcA and of SrcB, in eights.
    u64 known_scales = 0;           ///< A bit for each. A change to what the matrix unit reads clears them.
    std::array<Packer, 4> packer{};
    bool packing = false;
    std::array<Semaphore, 8> semaphores{};
    std::array<u32, 8> mutexes{};
    std::array<std::array<Mailbox, 4>, 4> mailboxes;  ///< From one processor to another.
    std::vector<LaneFlags> flag_stack;
    u32 lane_config = 0;
    Rings rings;

private:
    u32 bank_start_ = 0;
};

/// One thread's instruction.
struct Instruction {
    Kernel& kernel;
    Units& units;
    Thread& thread;
    u32 word;

    u32 operator()(u32 first, u32 count) const { return bits_of(word, first, count); }
    bool has(u32 bit) const { return bit_of(word, bit); }
    u32 opcode() const { return word >> 24U; }
    u32 thread_index() const { return static_cast<u32>(&thread - units.threads.data()); }
    [[gnu::always_inline]] u32 own(const Field& field, u32 further = 0) const {
        return units.get(thread, field, further);
    }

    /// Stops the launch, since the emulator would have to guess.
    template <class... Parts>
    [[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... parts) const {
        locate(kernel);
        fault(kernel, Rule::not_covered, "the emulator does not cover ", parts..., " (the Tensix instruction ",
              Hex{word}, ')');
    }

    /// Blocks until `ready`, which can change only with `counter`.
    template <class Ready>
    [[gnu::always_inline]] void stall(const u32& counter, Rule rule, const char* awaited, const Ready& ready) const {
        while (!ready()) {
            stall(counter, rule, awaited);
        }
    }

    [[gnu::noinline]] void stall(const u32& counter, Rule rule, const char* awaited) const {
        locate(kernel);
        kernel.stall = awaited;
        kernel.stall_rule = rule;
        block_on(kernel, Status::stalled, counter);
        units.use_bank_of(thread);
    }
};

inline Instruction instruction_of(Kernel& kernel, u32 word) {
    Units& units = *kernel.core->units;
    // Data movers may push instructions too, and theirs go to the first thread.
    const bool computes = kernel.processor == Processor::compute;
    Thread& thread = units.threads[computes ? unpack_role - kernel.role : 0];
    units.use_bank_of(thread);
    return {kernel, units, thread, word};
}

}  // namespace sluice::detail::emu::stock
