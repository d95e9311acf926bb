// What tt-metal's firmware and generated files give a kernel. The emulator includes it ahead of the kernel's own text.
// All that differs from shape to shape is defined here, and only declared before, so that the rest can be precompiled.
#pragma once

#include "sluice_base.h"
#ifdef SLUICE_DETAIL_WATCHED
#include "sluice_watched.h"
#endif

namespace sluice_emu {

template <uint32_t... Values>
struct Stored {
    static constexpr uint32_t values[sizeof...(Values) + 1] = {Values..., 0};
    static constexpr Numbers numbers{values, sizeof...(Values)};
};

// NOLINTBEGIN(misc-definitions-in-headers): they define what other headers declare, and a kernel is one unit
constexpr Numbers buffer_codes = Stored<SLUICE_BUFFER_FORMATS>::numbers;
constexpr Table<uint8_t> l1_formats(format_in_l1);
constexpr Table<uint8_t> register_formats(format_in_registers);
constexpr Table<uint16_t> tile_sizes(tile_size_of);

}  // namespace sluice_emu

constexpr sluice_emu::Numbers kernel_compile_time_args = sluice_emu::Stored<KERNEL_COMPILE_TIME_ARGS>::numbers;
// NOLINTEND(misc-definitions-in-headers)
