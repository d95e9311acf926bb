// The calls that every kernel has without an include, and its entry point.
#pragma once

#include <sluice/emulator/core/abi.hpp>
#include <sluice/kernel/format.hpp>

#include <stddef.h>
#include <stdint.h>
#include <array>
#include <cstddef>
#include <type_traits>

/// The last parameter of a call that reports can name, and how to hand it to the runtime.
#define SLUICE_SITE ::sluice::detail::emu::Site site = ::sluice_emu::site_of_call()
#define SLUICE_CALL(name, ...) ::sluice_emu::link.calls->name(*::sluice_emu::link.self, site, ##__VA_ARGS__)

#include "internal/risc_attribs.h"

namespace sluice_emu {

using namespace ::sluice::detail::emu;

inline Link link;

// A report should name the user's line, and not the one in Sluice's headers that makes a call for it.
inline Site caller;

__attribute__((always_inline)) inline bool is_in_library(const char* file) {
    return __builtin_strstr(file, "/sluice/kernel/") != nullptr;
}

__attribute__((always_inline)) inline void work_for(Site site) {
    if (!is_in_library(site.file)) {
        *link.site = caller = site;
    }
}

__attribute__((always_inline)) constexpr Site site_of_call(const char* file = __builtin_FILE(),
                                                           u32 line = __builtin_LINE()) {
    return !__builtin_is_constant_evaluated() && is_in_library(file) && caller.file != nullptr ? caller
                                                                                               : Site{file, line};
}

inline void keep_nans(bool on) { link.calls->keep_nans(*link.self, caller, on); }
inline void allow_padding(u32 cb) { link.calls->allow_padding(*link.self, caller, cb); }

#ifdef ARCH_BLACKHOLE
inline constexpr bool blackhole = true;
#else
inline constexpr bool blackhole = false;
#endif

template <class To, class From>
constexpr To cast_bits(From value) {
    return __builtin_bit_cast(To, value);
}

inline float cut_to_bfloat16(float value) { return cast_bits<float>(cast_bits<u32>(value) & 0xffff0000U); }

/// Rounds to nearest, ties to even.
inline float to_bfloat16(float value) {
    const auto bits = cast_bits<u32>(value);
    return cast_bits<float>((bits + 0x7fffU + (bits >> 16U & 1U)) & 0xffff0000U);
}

}  // namespace sluice_emu

using uint = unsigned int;

inline uint8_t my_x[2];
inline uint8_t my_y[2];

#include "api/alignment.h"
#include "api/compile_time_args.h"
#include "api/debug/assert.h"
#include "sluice_buffers.h"
#include "tools/profiler/kernel_profiler.hpp"

inline uint8_t get_absolute_logical_x() { return sluice_emu::link.x; }
inline uint8_t get_absolute_logical_y() { return sluice_emu::link.y; }

inline uint32_t get_arg_addr(int index) { return sluice_emu::link.arguments + 4 * index; }

template <class T>
T get_arg_val(int index, SLUICE_SITE) {
    static_assert(sizeof(T) == 4, "a run-time argument has four bytes");
    if (static_cast<uint32_t>(index) >= sluice_emu::link.argument_count) {
        SLUICE_CALL(unset_argument, index);
    }
    return *reinterpret_cast<const T*>(get_arg_addr(index));
}

/// A loop that polls L1 calls this, so other kernels get their turn here.
inline void invalidate_l1_cache(SLUICE_SITE) { SLUICE_CALL(poll); }

#ifdef COMPILE_FOR_TRISC
#include "api/compute/common.h"
#else
#include "api/dataflow/dataflow_api.h"
#endif

void kernel_main();

extern "C" __attribute__((visibility("default"))) void sluice_enter(const void* given) {
    const auto& link = *static_cast<const sluice_emu::Link*>(given);
    sluice_emu::link = link;
    my_x[0] = my_x[1] = sluice_emu::noc_x_of(sluice_emu::blackhole, link.x);
    my_y[0] = my_y[1] = sluice_emu::noc_y_of(sluice_emu::blackhole, link.y);
    kernel_main();
#ifndef COMPILE_FOR_TRISC
    sluice_emu::check_ids_are_cleared();
#endif
}
