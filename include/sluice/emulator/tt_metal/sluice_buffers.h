// Formats, the per-CB tables that tt-metal generates, and the CB calls that all kernels share.
#pragma once

enum class DataFormat : uint8_t {
    Float32 = 0,
    Float16 = 1,
    Bfp8 = 2,
    Bfp4 = 3,
    Tf32 = 4,
    Float16_b = 5,
    Bfp8_b = 6,
    Bfp4_b = 7,
    Int32 = 8,
    UInt16 = 9,
    Lf8 = 10,
    Bfp2 = 11,
    Int8 = 14,
    Bfp2_b = 15,
    UInt32 = 24,
    Fp8_e4m3 = 26,
    UInt8 = 30,
    Invalid = 0xff
};

constexpr bool is_uint32_format(DataFormat format) { return format == DataFormat::UInt32; }
constexpr bool is_bfp8_b_format(DataFormat format) { return format == DataFormat::Bfp8_b; }
constexpr bool is_bfp4_b_format(DataFormat format) { return format == DataFormat::Bfp4_b; }

inline constexpr uint32_t NUM_CIRCULAR_BUFFERS = sluice_emu::blackhole ? 64 : 32;

#ifndef SLUICE_FP32_DEST
#define SLUICE_FP32_DEST 0
#endif

namespace sluice_emu {

/// As `buffer_formats` of the emulator's compiler gives them.
extern const Numbers buffer_codes;

constexpr uint32_t code_of(uint32_t cb) { return cb < buffer_codes.size() ? buffer_codes[cb] : 0; }

/// For a CB that exists.
constexpr sluice::DataType dtype_in_l1(uint32_t cb) {
    return static_cast<sluice::DataType>(code_of(cb) % sluice::detail::emu::unpacks_to_dest_code - 1);
}

constexpr DataFormat format_in_l1(uint32_t cb) {
    return code_of(cb) == 0 ? DataFormat::Invalid
                            : static_cast<DataFormat>(sluice::format_of(dtype_in_l1(cb)).metal_code);
}

constexpr DataFormat format_in_registers(uint32_t cb) {
    if (format_in_l1(cb) != DataFormat::Float32 || code_of(cb) >= sluice::detail::emu::unpacks_to_dest_code) {
        return format_in_l1(cb);
    }
    return SLUICE_FP32_DEST ? DataFormat::Tf32 : DataFormat::Float16_b;
}

/// tt-metal gives an index with no CB the size of a bfloat8_b tile.
constexpr uint32_t tile_size_of(uint32_t cb) {
    return sluice::tile_bytes(code_of(cb) == 0 ? sluice::DataType::bfloat8_b : dtype_in_l1(cb));
}

template <uint32_t Value>
constexpr uint32_t always(uint32_t) {
    return Value;
}

template <class T>
struct Table {
    template <class Entry>
    explicit constexpr Table(Entry entry) {
        for (uint32_t cb = 0; cb < NUM_CIRCULAR_BUFFERS; ++cb) {
            values[cb] = static_cast<T>(entry(cb));
        }
    }

    T values[NUM_CIRCULAR_BUFFERS]{};
};

extern const Table<uint8_t> l1_formats;
extern const Table<uint8_t> register_formats;
extern const Table<uint16_t> tile_sizes;
template <uint32_t Value>
inline constexpr Table<uint8_t> all(always<Value>);

}  // namespace sluice_emu

inline constexpr auto& unpack_src_format = sluice_emu::l1_formats.values;
inline constexpr auto& unpack_dst_format = sluice_emu::register_formats.values;
inline constexpr auto& unpack_tile_size = sluice_emu::tile_sizes.values;
inline constexpr auto& unpack_tile_r_dim = sluice_emu::all<32>.values;
inline constexpr auto& unpack_tile_c_dim = sluice_emu::all<32>.values;
inline constexpr auto& unpack_tile_face_r_dim = sluice_emu::all<16>.values;
inline constexpr auto& unpack_tile_num_faces = sluice_emu::all<4>.values;
inline constexpr auto& unpack_partial_face = sluice_emu::all<0>.values;
inline constexpr auto& unpack_narrow_tile = sluice_emu::all<0>.values;
inline constexpr auto& pack_src_format = unpack_src_format;
inline constexpr auto& pack_dst_format = unpack_src_format;
inline constexpr auto& pack_tile_size = unpack_tile_size;
inline constexpr auto& pack_tile_r_dim = unpack_tile_r_dim;
inline constexpr auto& pack_tile_c_dim = unpack_tile_c_dim;
inline constexpr auto& pack_tile_face_r_dim = unpack_tile_face_r_dim;
inline constexpr auto& pack_tile_num_faces = unpack_tile_num_faces;

constexpr int32_t get_tile_size(int32_t cb) { return unpack_tile_size[cb]; }
constexpr uint32_t get_tile_hw(int32_t) { return 1024; }
constexpr uint32_t get_tile_num_faces(int32_t) { return 4; }
constexpr DataFormat get_dataformat(int32_t cb) { return sluice_emu::format_in_l1(cb); }

namespace tt {

#define SLUICE_TEN(tens)                                                                                    \
    c_##tens##0, c_##tens##1, c_##tens##2, c_##tens##3, c_##tens##4, c_##tens##5, c_##tens##6, c_##tens##7, \
        c_##tens##8, c_##tens##9
enum CBIndex : uint8_t {
    SLUICE_TEN(),
    SLUICE_TEN(1),
    SLUICE_TEN(2),
    SLUICE_TEN(3),
    SLUICE_TEN(4),
    SLUICE_TEN(5),
    c_60,
    c_61,
    c_62,
    c_63
};
#undef SLUICE_TEN

}  // namespace tt

// Compute kernels find these in `ckernel`, and the others in the global scope.
namespace ckernel {

inline void cb_reserve_back(uint32_t cb, uint32_t pages, SLUICE_SITE) { SLUICE_CALL(reserve, cb, pages); }
inline void cb_push_back(uint32_t cb, uint32_t pages, SLUICE_SITE) { SLUICE_CALL(push, cb, pages); }
inline void cb_wait_front(uint32_t cb, uint32_t pages, SLUICE_SITE) { SLUICE_CALL(wait, cb, pages); }
inline void cb_pop_front(uint32_t cb, uint32_t pages, SLUICE_SITE) { SLUICE_CALL(pop, cb, pages); }

}  // namespace ckernel

#ifdef COMPILE_FOR_TRISC
inline constexpr uint32_t cb_addr_shift = 4;
#else
inline constexpr uint32_t cb_addr_shift = 0;
#endif

/// Compute kernels count in 16-byte words.
struct LocalCBInterface {
    uint32_t fifo_size;
    uint32_t fifo_page_size;
    uint32_t fifo_num_pages;
    uint32_t fifo_rd_ptr;
    uint32_t fifo_wr_ptr;
};

/// A copy, so a kernel that moves the pointers by hand does not compile.
inline const LocalCBInterface get_local_cb_interface(uint32_t cb, SLUICE_SITE) {
    const uint32_t page = SLUICE_CALL(page_bytes, cb) >> cb_addr_shift;
    const uint32_t pages = SLUICE_CALL(capacity, cb);
    return {page * pages, page, pages, SLUICE_CALL(read_address, cb) >> cb_addr_shift,
            SLUICE_CALL(write_address, cb) >> cb_addr_shift};
}
