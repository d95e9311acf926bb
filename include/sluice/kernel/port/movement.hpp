// tt-metal's data-movement calls. Those that Sluice needs differ between the generations only in their header.
#pragma once

#include <sluice/kernel/port/target.hpp>

#if SLUICE_MOVEMENT_KERNEL && SLUICE_DETAIL_CURRENT_METAL
#include "api/dataflow/dataflow_api.h"
#elif SLUICE_MOVEMENT_KERNEL
#include "dataflow_api.h"
#endif

#include <cstdint>

namespace sluice::detail::port {

enum class Direction : std::uint8_t { read, write };

#if SLUICE_MOVEMENT_KERNEL

SLUICE_INLINE inline std::uint32_t back_address(std::uint32_t cb) { return get_write_ptr(cb); }
SLUICE_INLINE inline std::uint32_t front_address(std::uint32_t cb) { return get_read_ptr(cb); }
SLUICE_INLINE inline std::uint32_t front_word(std::uint32_t cb) {
    invalidate_l1_cache();
    return *reinterpret_cast<volatile tt_l1_ptr std::uint32_t*>(get_read_ptr(cb));  // NOLINT(performance-no-int-to-ptr)
}
SLUICE_INLINE inline std::uint32_t page_bytes(std::uint32_t cb) { return get_local_cb_interface(cb).fifo_page_size; }

/// For a buffer of tiles. It is a constant where tt-metal tells the kernel the formats.
SLUICE_INLINE inline std::uint32_t tile_bytes_in(std::uint32_t cb) {
#ifdef DATA_FORMATS_DEFINED
    return get_tile_size(cb);
#else
    return page_bytes(cb);
#endif
}

SLUICE_INLINE inline std::uint64_t dram_page(std::uint32_t base, std::uint32_t stride, std::uint32_t page,
                                             std::uint32_t offset) {
    return InterleavedAddrGen<true>{base, stride}.get_noc_addr(page, offset);
}

SLUICE_INLINE inline std::uint64_t l1_page(std::uint32_t base, std::uint32_t stride, std::uint32_t page,
                                           std::uint32_t offset) {
    return InterleavedAddrGen<false>{base, stride}.get_noc_addr(page, offset);
}

SLUICE_INLINE inline std::uint64_t on_core(std::uint32_t x, std::uint32_t y, std::uint32_t address) {
    return get_noc_addr(x, y, address);
}

SLUICE_INLINE inline std::uint64_t on_this_core(std::uint32_t address) { return get_noc_addr(address); }

SLUICE_INLINE inline void read(std::uint64_t from, std::uint32_t to, std::uint32_t bytes) {
    noc_async_read(from, to, bytes);
}

SLUICE_INLINE inline void write(std::uint32_t from, std::uint64_t to, std::uint32_t bytes) {
    noc_async_write(from, to, bytes);
}

/// Moves `bytes` of each of `count` pages that follow one another in DRAM, `stride` apart in a bank. Page `i` is at
/// `address_of(i)`, and at `local + i * step` in L1. It goes bank by bank, so most pages need only their two offsets.
template <Direction Way, class AddressOf>
SLUICE_INLINE inline void move_dram_pages(const AddressOf& address_of, std::uint32_t stride, std::uint32_t count,
                                          std::uint32_t bytes, std::uint32_t local, std::uint32_t step) {
    const bool one_packet = bytes <= NOC_MAX_BURST_SIZE;
    const std::uint32_t lanes = one_packet && count > NUM_DRAM_BANKS ? NUM_DRAM_BANKS : count;
    const std::uint32_t end = local + count * step;
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
        const std::uint64_t first = address_of(lane);
        std::uint32_t here = local + lane * step;
        if (!one_packet) {
            Way == Direction::read ? read(first, here, bytes) : write(here, first, bytes);
            continue;
        }
        Way == Direction::read ? noc_async_read_one_packet_set_state(first, bytes)
                               : noc_async_write_one_packet_set_state(first, bytes);
        auto there = static_cast<std::uint32_t>(first);
        do {
            Way == Direction::read ? noc_async_read_one_packet_with_state(there, here)
                                   : noc_async_write_one_packet_with_state(here, there);
            there += stride;
            here += NUM_DRAM_BANKS * step;
        } while (here < end);
    }
}

SLUICE_INLINE inline void read_barrier() { noc_async_read_barrier(); }
SLUICE_INLINE inline void write_flush() { noc_async_writes_flushed(); }
SLUICE_INLINE inline void write_barrier() { noc_async_write_barrier(); }

/// Starts reads from the firmware's block of zeros.
inline void read_zeros(std::uint32_t to, std::uint32_t bytes) {
    constexpr std::uint32_t block = MEM_ZEROS_SIZE;
    const std::uint64_t zeros = get_noc_addr(MEM_ZEROS_BASE);
    const std::uint32_t whole = bytes - bytes % block;
    noc_async_read_one_packet_set_state(zeros, block);
    for (std::uint32_t done = 0; done < whole; done += block) {
        noc_async_read_one_packet_with_state(MEM_ZEROS_BASE, to + done);
    }
    if (whole != bytes) {
        noc_async_read_one_packet(zeros, to + whole, bytes - whole);
    }
}

#else

// The checker reads all three of an op's kernels wherever it runs, but makes none of these calls.
std::uint32_t back_address(std::uint32_t cb);
std::uint32_t front_address(std::uint32_t cb);
std::uint32_t page_bytes(std::uint32_t cb);
std::uint32_t tile_bytes_in(std::uint32_t cb);
std::uint64_t dram_page(std::uint32_t base, std::uint32_t stride, std::uint32_t page, std::uint32_t offset);
std::uint64_t l1_page(std::uint32_t base, std::uint32_t stride, std::uint32_t page, std::uint32_t offset);
std::uint64_t on_core(std::uint32_t x, std::uint32_t y, std::uint32_t address);
std::uint64_t on_this_core(std::uint32_t address);
void read(std::uint64_t from, std::uint32_t to, std::uint32_t bytes);
void write(std::uint32_t from, std::uint64_t to, std::uint32_t bytes);
template <Direction Way, class AddressOf>
void move_dram_pages(const AddressOf& address_of, std::uint32_t stride, std::uint32_t count, std::uint32_t bytes,
                     std::uint32_t local, std::uint32_t step);
void read_barrier();
void write_flush();
void write_barrier();
void read_zeros(std::uint32_t to, std::uint32_t bytes);

#endif

}  // namespace sluice::detail::port
