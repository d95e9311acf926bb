// What a compiled kernel and the emulator's runtime share. Kernels include it, so it is C++17 and light.
#pragma once

#include <cstdint>

namespace sluice::detail::emu {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// A line of a kernel.
struct Site {
    const char* file = nullptr;
    u32 line = 0;
};

// A core's L1 is a window of the address space, so that a 32-bit address is also a pointer.
inline constexpr u32 window_bytes = 1U << 21U;

/// A kernel is compiled with a code for each CB index: 0 if its cores have none, or else 1 plus the `DataType`, plus
/// this if the CB unpacks to DEST.
inline constexpr u32 unpacks_to_dest_code = 256;

// What the emulator keeps in the firmware's part of L1.
inline constexpr u32 zeros_offset = 0x3500;
inline constexpr u32 zeros_bytes = 512;
inline constexpr u32 arguments_offset = 0x8000;
inline constexpr u32 arguments_bytes = 0x400;
inline constexpr u32 semaphores_offset = 0x9000;
inline constexpr u32 semaphore_bytes = 16;

// A NoC address is y, x and then 36 bits of offset. A multicast puts its first corner above those.
inline constexpr u32 noc_offset_bits = 36;
inline constexpr u32 noc_side_bits = 6;
inline constexpr u32 first_dram_x = 32;  ///< DRAM bank `b` is at (first_dram_x + b, 0).

/// The NoC coordinates of a logical column or row. Wormhole's are translated; Blackhole's skip two columns.
constexpr u32 noc_x_of(bool blackhole, u32 x) { return blackhole ? x + (x < 7 ? 1 : 3) : x + 18; }
constexpr u32 noc_y_of(bool blackhole, u32 y) { return blackhole ? y + 2 : y + 18; }
constexpr u32 grid_width(bool blackhole) { return blackhole ? 13 : 8; }
constexpr u32 grid_height(bool blackhole) { return blackhole ? 10 : 8; }
constexpr u32 dram_banks(bool blackhole) { return blackhole ? 8 : 12; }

inline constexpr u32 no_buffer = ~0U;

/// What the unpackers and the matrix unit are set up for.
enum class Op : u8 { none, copy, transpose, broadcast, add, sub, mul, sum, max, matmul, tilize, fast_tilize };

/// The part of a tile that a reduce fills or a broadcast reads.
enum class Part : u8 { whole, column, row, scalar };

/// Which operand of an element-wise op comes from DEST.
enum class Reuse : u8 { none, a, b };

struct Mode {
    Op op = Op::none;
    Part part = Part::whole;
    Reuse reuse = Reuse::none;
    bool flag = false;  ///< An element-wise op adds to DEST; a matmul transposes its second operand.
};

/// The operands of one step of the matrix unit.
struct Operands {
    u32 a = no_buffer;
    u32 b = no_buffer;
    u32 a_tile = 0;
    u32 b_tile = 0;
    u32 dest = 0;
    u32 b_row = 0;  ///< The row that a row broadcast takes.
};

/// A block of `rows` by `width` tiles that is the `index`th across an output `full_width` tiles wide.
struct UntilizeBlock {
    u32 width = 0;
    u32 full_width = 0;
    u32 rows = 1;
    u32 index = 0;
    u32 first = 0;       ///< The first tile, in the input CB or in DEST.
    u32 first_page = 0;  ///< Where the output starts.
};

enum class Port : u8 { src_a, src_b, pack };
enum class DestStep : u8 { acquire, commit, wait, release };
enum class PackSetting : u8 { plain, untilize, mask, accumulate, relu };

/// The vector unit's ops that the runtime computes. Headers compute the rarer ones in place, through `dest_tile`.
enum class VectorOp : u8 {
    exp,
    fast_exp,
    recip,
    sqrt,
    rsqrt,
    abs,
    square,
    negative,
    fill,
    add,
    sub,
    rsub,
    mul,
    div,
    max,
    min
};

struct VectorStep {
    VectorOp op = VectorOp::abs;
    u32 a = 0;
    u32 b = no_buffer;  ///< A tile of DEST, or `no_buffer` for `scalar`.
    u32 out = 0;
    float scalar = 0;
    u8 faces = 0xf;         ///< One bit for each face to compute.
    bool truncate = false;  ///< A 16-bit DEST cuts the result, and does not round it.
};

/// A tile of DEST that is only read. Its values are these floats, with only the bits in `mask`.
struct MaskedTile {
    const float* values;
    u32 mask;
};

/// Names the init that an op of the vector unit needs. Inits that load constants undo each other.
struct VectorInit {
    const char* name = nullptr;
    bool loads_constants = false;
};

enum class Barrier : u8 { reads, flush, writes, atomics, posted_flush };

/// As a barrier's transaction id, it takes transfers of every id.
inline constexpr u32 any_id = ~0U;

/// Which cores a write goes to: one, or those of a rectangle without its sender or with it.
enum class Cast : u8 { one, others, all };

/// How a write travels.
struct Route {
    u8 noc = 0;
    u8 channel = 0;
    Cast cast = Cast::one;
    bool signal = false;  ///< It changes a semaphore, and so may be in flight at its kernel's end once it is answered.
    bool posted = false;  ///< It is never acknowledged.
    u8 id = 0;
    std::uint16_t destinations = 0;
};

/// How much a read takes, and how it travels. It fits one register, as reads are the most frequent call.
struct Extent {
    u32 bytes = 0;
    u8 noc = 0;
    u8 id = 0;
};

struct Kernel;

/// The runtime's entry points.
struct Calls {
    void (*unset_argument)(Kernel&, Site, u32 index);
    void (*failed_assert)(Kernel&, Site, const char* condition);
    void (*dropped_call)(Kernel&, Site, const char* call, const char* successor);
    void (*print)(Kernel&, Site, const char* text, u32 length);
    void (*poll)(Kernel&, Site);
    void (*touch)(Kernel&, u64 address, u64 bytes, bool is_store, const void* instruction);

    void (*reserve)(Kernel&, Site, u32 cb, u32 pages);
    void (*push)(Kernel&, Site, u32 cb, u32 pages);
    void (*wait)(Kernel&, Site, u32 cb, u32 pages);
    void (*pop)(Kernel&, Site, u32 cb, u32 pages);
    bool (*can_reserve)(Kernel&, Site, u32 cb, u32 pages);
    bool (*can_wait)(Kernel&, Site, u32 cb, u32 pages);
    u32 (*write_address)(Kernel&, Site, u32 cb);
    u32 (*read_address)(Kernel&, Site, u32 cb);
    u32 (*page_bytes)(Kernel&, Site, u32 cb);
    u32 (*capacity)(Kernel&, Site, u32 cb);
    void (*allow_padding)(Kernel&, Site, u32 cb);

    void (*read)(Kernel&, Site, u64 from, u32 to, Extent);
    void (*write)(Kernel&, Site, u32 from, u64 to, u32 bytes, Route);
    void (*write_word)(Kernel&, Site, u64 to, u32 value, bool add, Route);
    void (*barrier)(Kernel&, Site, Barrier, u32 noc, u32 id);
    u32 (*semaphore)(Kernel&, Site, u32 index);
    void (*wait_for_word)(Kernel&, Site, const volatile u32* word, u32 value, bool at_least);
    void (*set_word)(Kernel&, Site, volatile u32* word, u32 value);
    void (*undone_state)(Kernel&, Site, Site prepared);
    void (*id_left_set)(Kernel&, Site);

    void (*start_up)(Kernel&, Site, u32 a, u32 b, u32 out);
    void (*set_format)(Kernel&, Site, Port, u32 old_cb, u32 cb);
    void (*init)(Kernel&, Site, Mode, u32 width);
    void (*end_tilize)(Kernel&, Site);
    void (*keep_nans)(Kernel&, Site, bool on);
    void (*set_packer)(Kernel&, Site, PackSetting, u32 value);
    void (*dest_step)(Kernel&, Site, DestStep);
    void (*math)(Kernel&, Site, Mode, const Operands&);
    void (*tilize)(Kernel&, Site, Op, const Operands&, u32 width);
    void (*untilize)(Kernel&, Site, u32 in, u32 out, const UntilizeBlock&);
    void (*pack)(Kernel&, Site, u32 dest, u32 cb, u32 tile);
    void (*vector_init)(Kernel&, Site, VectorInit);
    void (*vector)(Kernel&, Site, VectorInit, const VectorStep&);
    float* (*dest_tile)(Kernel&, Site, VectorInit, u32 dest);
    MaskedTile (*dest_operand)(Kernel&, Site, VectorInit, u32 dest);
};

/// What a kernel is told when it starts.
struct Link {
    const Calls* calls = nullptr;
    Kernel* self = nullptr;
    Site* site = nullptr;  ///< The line that a crash or a spin is reported after.
    u32 window = 0;        ///< The address of this core's L1.
    u32 arguments = 0;     ///< The address of the run-time arguments.
    u32 argument_count = 0;
    u8 x = 0;  ///< Logical.
    u8 y = 0;
};

}  // namespace sluice::detail::emu
