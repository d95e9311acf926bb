// tt-metal's calls that tell a reader or a writer where it is, and those for many small copies within its core.
#pragma once

#include <sluice/kernel/port/movement.hpp>
#include <sluice/kernel/port/target.hpp>

#include <cstdint>

namespace sluice::detail::port {

/// A coordinate from the host, as this processor's NoC reads it, on a Wormhole grid whose last is `last`.
///
/// A card translates those from 16 on, which so mean the same core on both NoCs. On a simulator 0.59 gives the
/// physical ones, which NoC 1 counts from the far corner.
constexpr std::uint32_t noc_coordinate(std::uint32_t coordinate, [[maybe_unused]] std::uint32_t last) {
#ifdef ARCH_BLACKHOLE
    return coordinate;
#else
    return is_writer && coordinate <= last ? last - coordinate : coordinate;
#endif
}

constexpr std::uint32_t noc_x(std::uint32_t x) { return noc_coordinate(x, 9); }
constexpr std::uint32_t noc_y(std::uint32_t y) { return noc_coordinate(y, 11); }

#if SLUICE_MOVEMENT_KERNEL

SLUICE_INLINE inline std::uint32_t logical_x() { return get_absolute_logical_x(); }
SLUICE_INLINE inline std::uint32_t logical_y() { return get_absolute_logical_y(); }
SLUICE_INLINE inline std::uint32_t dram_banks() { return NUM_DRAM_BANKS; }

/// Sets the size of the copies that follow, at most 8 KiB. Any other read undoes it.
SLUICE_INLINE inline void prepare_copies(std::uint32_t bytes) {
    noc_async_read_one_packet_set_state(get_noc_addr(0), bytes);
}

/// Starts a read within this core, with half the register writes of a plain one.
SLUICE_INLINE inline void copy_prepared(std::uint32_t from, std::uint32_t to) {
    noc_async_read_one_packet_with_state(from, to);
}

#else

std::uint32_t logical_x();
std::uint32_t logical_y();
std::uint32_t dram_banks();
void prepare_copies(std::uint32_t bytes);
void copy_prepared(std::uint32_t from, std::uint32_t to);

#endif

}  // namespace sluice::detail::port
