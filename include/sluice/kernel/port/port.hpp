// Picks the port for this processor and generation. The calls here are spelled alike on all of them.
#pragma once

#include <sluice/kernel/port/emulator.hpp>
#include <sluice/kernel/port/movement.hpp>
#include <sluice/kernel/port/target.hpp>

#if SLUICE_COMPUTE_KERNEL && SLUICE_DETAIL_CURRENT_METAL
#include <sluice/kernel/port/current.hpp>
#elif SLUICE_COMPUTE_KERNEL
#include <sluice/kernel/port/v0_59.hpp>
#endif

#include <cstdint>

namespace sluice::detail::port {

#if SLUICE_COMPUTE_KERNEL || SLUICE_MOVEMENT_KERNEL

SLUICE_INLINE inline void reserve(std::uint32_t cb, std::uint32_t pages) { cb_reserve_back(cb, pages); }
SLUICE_INLINE inline void push(std::uint32_t cb, std::uint32_t pages) { cb_push_back(cb, pages); }
SLUICE_INLINE inline void wait(std::uint32_t cb, std::uint32_t pages) { cb_wait_front(cb, pages); }
SLUICE_INLINE inline void pop(std::uint32_t cb, std::uint32_t pages) { cb_pop_front(cb, pages); }

SLUICE_INLINE inline std::uint32_t run_time_argument(std::uint32_t index) {
    return get_arg_val<std::uint32_t>(static_cast<int>(index));
}

/// A word of `SLUICE_ARGUMENTS`. Under TT-NN, those that change at each call and are alike on all cores travel once, as
/// common arguments. The macro then gives a word's place among those, or -1.
SLUICE_INLINE inline std::uint32_t declared_argument(std::uint32_t index) {
#ifdef SLUICE_DETAIL_COMMON_PLACE
    if (const int place = SLUICE_DETAIL_COMMON_PLACE(index); place >= 0) {
        return get_common_arg_val<std::uint32_t>(place);
    }
#endif
    return run_time_argument(index);
}

template <std::uint32_t Index>
constexpr std::uint32_t compile_time_argument() {
    return get_compile_time_arg_val(Index);
}

#else

// The host reads an op's kernels, but never runs them.
std::uint32_t front_word(std::uint32_t cb);
void reserve(std::uint32_t cb, std::uint32_t pages);
void push(std::uint32_t cb, std::uint32_t pages);
void wait(std::uint32_t cb, std::uint32_t pages);
void pop(std::uint32_t cb, std::uint32_t pages);
std::uint32_t run_time_argument(std::uint32_t index);
std::uint32_t declared_argument(std::uint32_t index);
template <std::uint32_t Index>
constexpr std::uint32_t compile_time_argument();

#endif

}  // namespace sluice::detail::port
