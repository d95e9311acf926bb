// NoC addresses, and the pages of interleaved tensors.
#pragma once

#ifdef COMPILE_FOR_BRISC
#define NOC_INDEX 1
#else
#define NOC_INDEX 0
#endif
inline constexpr uint8_t noc_index = NOC_INDEX;

#ifdef ARCH_BLACKHOLE
#define DRAM_ALIGNMENT 64
#define NOC_MAX_BURST_SIZE 16384
#define NUM_DRAM_BANKS 8
#define NUM_L1_BANKS 130
#else
#define DRAM_ALIGNMENT 32
#define NOC_MAX_BURST_SIZE 8192
#define NUM_DRAM_BANKS 12
#define NUM_L1_BANKS 64
#endif
#define L1_ALIGNMENT 16
#define NOC_DRAM_READ_ALIGNMENT_BYTES DRAM_ALIGNMENT
#define NOC_DRAM_WRITE_ALIGNMENT_BYTES 16
#define NOC_L1_READ_ALIGNMENT_BYTES 16
#define NOC_L1_WRITE_ALIGNMENT_BYTES 16
#define NUM_NOCS 2
#define NOC_UNICAST_WRITE_VC 1
#define NOC_MULTICAST_WRITE_VC 4
#define MEM_ZEROS_BASE 0x3500
#define MEM_ZEROS_SIZE 512
static_assert(MEM_ZEROS_BASE == sluice_emu::zeros_offset && MEM_ZEROS_SIZE == sluice_emu::zeros_bytes);

constexpr uint32_t align_power_of_2(uint32_t value, uint32_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}
constexpr uint32_t align(uint32_t value, uint32_t alignment) { return align_power_of_2(value, alignment); }

inline uint64_t get_noc_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t = noc_index) {
    return uint64_t{y << sluice_emu::noc_side_bits | x} << sluice_emu::noc_offset_bits | address;
}

inline uint64_t get_noc_addr(uint32_t address, uint8_t = noc_index) { return get_noc_addr(my_x[0], my_y[0], address); }

inline uint64_t get_noc_multicast_addr(uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                       uint32_t address, uint8_t = noc_index) {
    return get_noc_addr(x_start, y_start, 0) << (2 * sluice_emu::noc_side_bits) | get_noc_addr(x_end, y_end, address);
}

template <bool Dram>
uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t = noc_index) {
    using namespace sluice_emu;
    constexpr uint32_t width = grid_width(blackhole);
    return Dram ? get_noc_addr(first_dram_x + bank, 0, address)
                : get_noc_addr(noc_x_of(blackhole, bank % width), noc_y_of(blackhole, bank / width), address);
}

namespace sluice_emu {

template <bool Dram>
inline constexpr uint32_t alignment = Dram ? DRAM_ALIGNMENT : L1_ALIGNMENT;

template <bool Dram>
uint64_t interleaved_address(uint32_t base, uint32_t stride, uint32_t page, uint32_t offset) {
    constexpr uint32_t banks = Dram ? NUM_DRAM_BANKS : NUM_L1_BANKS;
    return get_noc_addr_from_bank_id<Dram>(page % banks, base + page / banks * stride + offset);
}

}  // namespace sluice_emu

template <bool Dram>
struct InterleavedAddrGen {
    static constexpr bool is_dram = Dram;
    uint32_t bank_base_address;
    const uint32_t page_size;
    const uint32_t aligned_page_size = align(page_size, sluice_emu::alignment<Dram>);

    uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
        return sluice_emu::interleaved_address<Dram>(bank_base_address, aligned_page_size, page, offset);
    }
};

template <bool Dram, uint32_t TileElements = 1024>
struct InterleavedAddrGenFast {
    static constexpr bool is_dram = Dram;
    uint32_t bank_base_address;
    uint32_t page_size;
    DataFormat data_format;

    uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
        return sluice_emu::interleaved_address<Dram>(bank_base_address, page_size, page, offset);
    }
};

template <class Pages>
auto get_noc_addr(uint32_t page, const Pages& pages, uint32_t offset = 0, uint8_t noc = noc_index)
    -> decltype(pages.get_noc_addr(page, offset, noc)) {
    return pages.get_noc_addr(page, offset, noc);
}
