// What a kernel that is built on tt-metal's own headers shares with the runtime. Kernels include it.
#pragma once

#include <sluice/emulator/coprocessor/abi.hpp>

#include <cstddef>

// NOLINTBEGIN(modernize-avoid-c-arrays): <array> would add to each kernel's compile time
namespace sluice::detail::emu::stock {

// A core's window is larger than its L1. The rest holds what the chip has in registers, or keeps for each processor.
inline constexpr u32 counts_offset = 0x1f0000;  ///< For each CB, the pages pushed and then those popped.
inline constexpr u32 counts_bytes = 0x200;
inline constexpr u32 scratch_offset = counts_offset + counts_bytes;
inline constexpr u32 scratch_bytes = 0x100;  ///< For each processor.

inline constexpr u32 buffer_slots = 64;
inline constexpr u32 processor_slots = 5;  ///< tt-metal's order is writer, reader, unpack, math and pack.

/// tt-metal's `LocalCBInterface`. Compute threads count addresses in units of 16 bytes.
struct Interface {
    u32 size;
    u32 limit;
    u32 page_size;
    u32 pages;
    u32 read;
    u32 write;
    std::uint16_t popped;
    std::uint16_t pushed;
    u32 packed;
};

enum class Verb : u8 { reserve, push, wait, pop };
enum class Transfer : u8 { read, write, set, add };

struct Calls {
    void (*failed_assert)(Kernel&, const char* condition);
    void (*dropped_call)(Kernel&, const char* call, const char* successor);
    void (*not_covered)(Kernel&, const char* what);
    void (*poll)(Kernel&);
    void (*invalidate)(Kernel&);
    void (*touch)(Kernel&, u64 address, u64 bytes, bool is_store, const void* instruction);

    /// Comes before tt-metal's own code for the verb, which then finds no reason to wait.
    void (*use_buffer)(Kernel&, Verb, u32 cb, u32 pages);
    /// Reserves or waits if that needs no waiting, and says whether it did.
    bool (*peek)(Kernel&, Verb, u32 cb, u32 pages);

    /// `near` is an address in this core's L1, or the word to set or add. It gives the number of places reached.
    u32 (*transfer)(Kernel&, Transfer, u64 far, u32 near, u32 bytes, Route);
    void (*barrier)(Kernel&, Barrier, u32 noc, u32 id);
    void (*miscounted)(Kernel&, u32 answers, u32 expected);
    void (*wait_for_word)(Kernel&, const volatile u32* word, u32 value, bool at_least);
    void (*set_word)(Kernel&, volatile u32* word, u32 value);
    Site (*site)(Kernel&);
    void (*undone_state)(Kernel&, Site prepared);
    void (*id_left_set)(Kernel&, Site);

    void (*issue)(Kernel&, u32 instruction);
    void (*load)(Kernel&, u32 instruction, Lanes& to);
    void (*store)(Kernel&, u32 instruction, const Lanes& from);
    void (*seed)(Kernel&, u32 seed);
    u32 (*read_semaphore)(Kernel&, u32 index);
    void (*change_semaphore)(Kernel&, u32 index, bool up);
    void (*send_mail)(Kernel&, u32 to, u32 word);
    u32 (*receive_mail)(Kernel&, u32 from);
    bool (*has_mail)(Kernel&, u32 from);

    void* (*move_bytes)(void* to, const void* from, std::size_t bytes);
    void* (*fill_bytes)(void* to, int value, std::size_t bytes);
};

/// What tt-metal compiled into a kernel.
struct Facts {
    u8 formats[buffer_slots];  ///< Each CB's `DataFormat`.
    bool has_formats;
    bool fp32_dest;
    bool full_sync;
    u8 phases;  ///< Zero for one.
};

/// What a kernel is told when it starts.
struct Start {
    Facts* facts;  ///< If it is set, the kernel only fills it in.
    const Calls* calls;
    Kernel* self;
    Registers* registers;
    const LaneMath* lanes;
    const Interface** interfaces;  ///< The kernel says here where it keeps them.
    u32 window;
    u32 node;  ///< This core's NoC coordinates.
    u32 role;
    u32 thread;  ///< The coprocessor's, which takes its instructions.
    bool is_watched;
};

/// What a core's mailbox says about its next launch. kernel/mailbox.cpp reads it.
struct Message {
    const std::byte* l1;  ///< If it is null, only the first three answers are given.

    u32 signal_offset;
    u8 start_signal;
    u8 go_signal;

    u32 texts[processor_slots];  ///< Where each processor's kernel lies, or zero.
    u64 buffers;                 ///< A bit for each CB.
    u32 buffers_offset;          ///< Four words for each index: the address, the size, the pages and their size.
    u32 free_offset;             ///< Where the firmware's part of L1 ends.
    bool has_remote_buffers;
};

/// The text of a kernel, as the stand-in compiler links it, is this, a path and a zero.
inline constexpr char text_marker[] = "sluice:";

/// The file in that folder which holds the compiler's arguments, each with a zero after it.
inline constexpr char command_file[] = "sluice.command";

}  // namespace sluice::detail::emu::stock
// NOLINTEND(modernize-avoid-c-arrays)
