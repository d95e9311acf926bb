// tt-metal's calls for semaphores and multicast, as the channels use them.
#pragma once

#include <sluice/kernel/port/local.hpp>
#include <sluice/kernel/port/movement.hpp>
#include <sluice/kernel/port/target.hpp>

#include <cstdint>

namespace sluice::detail::port {

/// Words have a command buffer of their own, which on Blackhole can overtake that of the data.
#ifdef ARCH_BLACKHOLE
inline constexpr bool words_overtake = true;
#else
inline constexpr bool words_overtake = false;
#endif

#if SLUICE_MOVEMENT_KERNEL

SLUICE_INLINE inline std::uint32_t semaphore_address(std::uint32_t index) { return get_semaphore(index); }

SLUICE_INLINE inline volatile std::uint32_t* word_at(std::uint32_t address) {
    return reinterpret_cast<volatile tt_l1_ptr std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

SLUICE_INLINE inline void set_word(std::uint32_t address, std::uint32_t value) {
    noc_semaphore_set(word_at(address), value);
}

/// Blocks until the word is at least `least`.
SLUICE_INLINE inline void wait_for_word(std::uint32_t address, std::uint32_t least) {
    noc_semaphore_wait_min(word_at(address), least);
}

/// The same, and it gives the word. The chip is spared a second load, and the emulator is told that it is a wait.
SLUICE_INLINE inline std::uint32_t awaited_word(std::uint32_t address, std::uint32_t least) {
#ifdef SLUICE_EMULATOR
    wait_for_word(address, least);
#endif
    std::uint32_t word = 0;
    do {
        invalidate_l1_cache();
        word = *word_at(address);
    } while (word < least);
    return word;
}

SLUICE_INLINE inline void add_to_word(std::uint64_t word, std::uint32_t step) { noc_semaphore_inc(word, step); }
SLUICE_INLINE inline void signal_barrier() { noc_async_atomic_barrier(); }

/// The NoC address of offset 0 on a rectangle of cores, from the host's coordinates of its corners. NoC 1 runs against
/// NoC 0, and so starts at the far corner.
SLUICE_INLINE inline std::uint64_t on_rectangle(std::uint32_t left, std::uint32_t top, std::uint32_t right,
                                                std::uint32_t bottom) {
    return is_writer ? get_noc_multicast_addr(noc_x(right), noc_y(bottom), noc_x(left), noc_y(top), 0)
                     : get_noc_multicast_addr(noc_x(left), noc_y(top), noc_x(right), noc_y(bottom), 0);
}

/// Writes to the `others` of a rectangle, and keeps the path for the `multicast_word` that must follow.
SLUICE_INLINE inline void multicast(std::uint32_t from, std::uint64_t to, std::uint32_t bytes, std::uint32_t others) {
    noc_async_write_multicast(from, to, bytes, others, true);
}

/// Writes to the `others` of a rectangle, and to this core, which lies in it.
SLUICE_INLINE inline void multicast_with_self(std::uint32_t from, std::uint64_t to, std::uint32_t bytes,
                                              std::uint32_t others) {
    noc_async_write_multicast_loopback_src(from, to, bytes, others + 1);
}

/// Copies a word to the `others` of a rectangle.
SLUICE_INLINE inline void multicast_word(std::uint32_t from, std::uint64_t to, std::uint32_t others) {
    noc_semaphore_set_multicast(from, to, others);
}

#else

std::uint32_t semaphore_address(std::uint32_t index);
void set_word(std::uint32_t address, std::uint32_t value);
std::uint32_t awaited_word(std::uint32_t address, std::uint32_t least);
void wait_for_word(std::uint32_t address, std::uint32_t least);
void add_to_word(std::uint64_t word, std::uint32_t step);
void signal_barrier();
std::uint64_t on_rectangle(std::uint32_t left, std::uint32_t top, std::uint32_t right, std::uint32_t bottom);
void multicast(std::uint32_t from, std::uint64_t to, std::uint32_t bytes, std::uint32_t others);
void multicast_with_self(std::uint32_t from, std::uint64_t to, std::uint32_t bytes, std::uint32_t others);
void multicast_word(std::uint32_t from, std::uint64_t to, std::uint32_t others);

#endif

}  // namespace sluice::detail::port
