// Where the coprocessor's settings lie in its registers. The names in comments are those of tt-metal's cfg_defines.h.
#pragma once

#include <sluice/emulator/core/abi.hpp>

namespace sluice::detail::emu::stock {

constexpr u32 bits_of(u32 word, u32 first, u32 count) {
    return count == 32 ? word : word >> first & ((1U << count) - 1);
}
constexpr bool bit_of(u32 word, u32 position) { return (word >> position & 1U) != 0; }

struct Place {
    u8 word;
    u8 shift;
    u8 bits;
};

struct Field {
    constexpr Field(Place on_wormhole, Place on_blackhole) : wormhole(on_wormhole), blackhole(on_blackhole) {}
    constexpr Field(u8 wormhole_word, u8 blackhole_word, u8 shift, u8 bits)
        : Field({wormhole_word, shift, bits}, {blackhole_word, shift, bits}) {}

    Place wormhole;
    Place blackhole;
};

/// The settings that all three threads share.
namespace config {

// ALU_FORMAT_SPEC, ALU_ROUNDING_MODE and ALU_ACC_CTRL
inline constexpr Field forced_format_a{0, 0, 0, 4};
inline constexpr Field forces_format_a{0, 0, 4, 1};
inline constexpr Field rounds_at_random{1, 1, 0, 3};
inline constexpr Field unsigned_sources{1, 1, 15, 2};
inline constexpr Field format_a{1, 1, 17, 4};
inline constexpr Field format_b{1, 1, 21, 4};
inline constexpr Field wide_dest{1, 1, 29, 1};
inline constexpr Field wide_vector_dest{1, 1, 30, 1};
inline constexpr Field integer_math{1, 1, 31, 1};
inline constexpr Field keeps_denormals{2, 2, 0, 1};

// STACC_RELU, PCK0_ADDR_CTRL, PCK_DEST_RD_CTRL, PCK_EDGE and PACK_COUNTERS. Each packer's word follows the first's.
inline constexpr Field relu_mode{2, 2, 2, 4};
inline constexpr Field relu_threshold{2, 2, 6, 16};
inline constexpr Field pack_y_stride{{8, 12, 12}, {12, 16, 16}};
inline constexpr Field pack_z_stride{{9, 0, 12}, {13, 0, 16}};
inline constexpr Field pack_w_stride{{9, 12, 16}, {13, 16, 16}};
inline constexpr Field pack_output_y_stride{{10, 12, 12}, {14, 16, 16}};
inline constexpr Field pack_output_z_stride{{11, 0, 12}, {15, 0, 16}};
inline constexpr Field pack_output_w_stride{{11, 12, 16}, {15, 16, 16}};
inline constexpr Field pack_output_base{{13, 0, 16}, {17, 0, 18}};
inline constexpr Field packs_wide_dest{14, 18, 0, 1};
inline constexpr Field packs_unsigned{14, 18, 1, 1};
inline constexpr Field packs_unrounded{14, 18, 2, 2};
inline constexpr Field edge_rows{16, 20, 0, 32};  ///< Four sets, each with the number of a mask for 16 rows.
inline constexpr Field edge_mask{20, 24, 0, 16};
inline constexpr Field edge_is_infinity{20, 24, 16, 1};
inline constexpr Field edge_sets{20, 24, 17, 8};
inline constexpr Field pack_face_rows{24, 28, 8, 8};
inline constexpr Field pack_dest_offset{152, 180, 0, 12};

// THCON_SEC0_REG1. `packer_words` gives the distance to another packer's.
inline constexpr Field pack_exponent_size{56, 68, 16, 16};
inline constexpr Field pack_address{57, 69, 0, 32};
inline constexpr Field pack_output_format{58, 70, 4, 4};
inline constexpr Field pack_input_format{58, 70, 8, 4};
inline constexpr Field pack_accumulates{{59, 21, 1}, {71, 19, 1}};
inline constexpr Field pack_has_exponent_threshold{59, 71, 20, 1};
inline constexpr Field pack_exponent_threshold{59, 71, 24, 8};

// UNP0_ADDR_CTRL. The second unpacker's lie two words further.
inline constexpr Field unpack_y_stride{{44, 12, 12}, {56, 16, 16}};
inline constexpr Field unpack_z_stride{{45, 0, 12}, {57, 0, 16}};
inline constexpr Field unpack_w_stride{{45, 12, 16}, {57, 16, 16}};
inline constexpr Field unpack_adds_target{41, 50, 8, 1};

// THCON_SEC0_REG0 and REG2 to REG7. `unpacker_words` gives the distance to the second unpacker's.
inline constexpr Field tile_format{52, 64, 0, 4};
inline constexpr Field tile_x{52, 64, 16, 16};
inline constexpr Field tile_y{53, 65, 0, 8};
inline constexpr Field tile_z{53, 65, 16, 8};
inline constexpr Field unpack_output_format{60, 72, 0, 4};
inline constexpr Field unpack_transposes{60, 72, 8, 1};
inline constexpr Field unpack_tilizes{60, 72, 9, 1};
inline constexpr Field unpack_moves_on{60, 72, 10, 1};
inline constexpr Field unpack_rarities{60, 72, 12, 4};  ///< Upsampling, and a format for each context.
inline constexpr Field unpack_row_stride{60, 72, 16, 12};
inline constexpr Field unpacks_to_dest{61, 73, 4, 2};  ///< These five have a part or a word for each of two contexts.
inline constexpr Field unpack_address{64, 76, 0, 32};
inline constexpr Field unpack_targets{72, 84, 0, 32};
inline constexpr Field unpack_widths{74, 86, 0, 32};
inline constexpr Field unpack_offset{80, 92, 0, 16};
inline constexpr Field unpack_forces_exponent{61, 73, 8, 1};

constexpr u32 unpacker_words(bool blackhole, u32 unpacker) { return unpacker * (blackhole ? 48 : 40); }
constexpr u32 packer_words(u32 packer) { return packer % 2 * 28 + packer / 2 * 40; }

// Blackhole alone has these.
inline constexpr u32 first_scratch_word = 209;
inline constexpr Field clears_absolute_tiles{220, 220, 3, 1};

inline constexpr Field seed{164, 186, 0, 32};

}  // namespace config

/// The settings of one thread, which SETC16 writes.
namespace own {

inline constexpr Field config_bank{0, 0, 0, 1};
inline constexpr Field dest_offset{1, 1, 0, 12};
inline constexpr Field upper_steps{2, 2, 0, 1};        ///< On Wormhole.
inline constexpr Field no_implied_format{2, 2, 0, 1};  ///< On Blackhole. SrcB's is the next word.
inline constexpr Field rows_follow_address{3, 5, 2, 1};
inline constexpr Field keeps_sources{5, 7, 0, 2};
inline constexpr Field first_phase{6, 11, 0, 2};
inline constexpr Field unpack_contexts{39, 41, 0, 16};

// ADDR_MOD: how an instruction moves the counters, in eight numbered steps, or four for the packers.
inline constexpr Field source_step{7, 12, 0, 16};
inline constexpr Field dest_step{23, 28, 0, 16};
inline constexpr Field pack_step{31, 37, 0, 16};
inline constexpr Field bias_step{48, 47, 0, 16};

}  // namespace own

/// The low four bits of tt-metal's `DataFormat`.
enum class Code : u8 {
    float32 = 0,
    tf32 = 4,
    bfloat16 = 5,
    bfloat8_b = 6,
    bfloat4_b = 7,
    int32 = 8,
    uint16 = 9,
    int8 = 14,
    bfloat2_b = 15
};

/// Zero for the formats with a five-bit exponent, which the emulator does not cover.
constexpr u32 element_bits(Code code) {
    switch (code) {
        case Code::float32:
        case Code::tf32:
        case Code::int32: return 32;
        case Code::bfloat16:
        case Code::uint16: return 16;
        case Code::bfloat8_b:
        case Code::int8: return 8;
        case Code::bfloat4_b: return 4;
        case Code::bfloat2_b: return 2;
        default: return 0;
    }
}

constexpr bool is_block(Code code) {
    return code == Code::bfloat8_b || code == Code::bfloat4_b || code == Code::bfloat2_b;
}

/// The name of a whole `DataFormat`.
constexpr const char* data_format_name(u32 format) {
    switch (format) {
        case 0: return "float32";
        case 1: return "float16";
        case 4: return "tf32";
        case 5: return "bfloat16";
        case 6: return "bfloat8_b";
        case 7: return "bfloat4_b";
        case 8: return "int32";
        case 9: return "uint16";
        case 10:
        case 26: return "an 8-bit float";
        case 14: return "int8";
        case 15: return "bfloat2_b";
        case 24: return "uint32";
        case 30: return "uint8";
        case 2:
        case 3:
        case 11: return "a block float with a five-bit exponent";
        default: return "bytes";
    }
}

constexpr const char* code_name(Code code) { return data_format_name(static_cast<u32>(code)); }

}  // namespace sluice::detail::emu::stock
