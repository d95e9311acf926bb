// NoC addresses, and the pages of interleaved tensors.
#pragma once

#include "api/alignment.h"
#include "noc/noc_parameters.h"

#ifdef COMPILE_FOR_BRISC
#define NOC_INDEX 1
#else
#define NOC_INDEX 0
#endif
inline constexpr uint8_t noc_index = NOC_INDEX;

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

template <class Pages, class = void>
inline constexpr bool has_get_aligned_page_size_v = false;

template <class Pages>
inline constexpr bool has_get_aligned_page_size_v<Pages, std::void_t<decltype(&Pages::get_aligned_page_size)>> = true;
