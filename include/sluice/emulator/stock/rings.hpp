// A core's five kernels under tt-metal's firmware, and what each knows of the CBs.
#pragma once

#include <sluice/emulator/core/state.hpp>
#include <sluice/emulator/stock/abi.hpp>

#include <array>

namespace sluice::detail::emu::stock {

// In the order of their turns. Consumers come first, so that one that does not wait finds no data.
inline constexpr u8 writer_role = 0;
inline constexpr u8 pack_role = 1;
inline constexpr u8 math_role = 2;
inline constexpr u8 unpack_role = 3;
inline constexpr u8 reader_role = 4;

inline constexpr std::array<Role, most_kernels> roles{{{"writer", Processor::writer},
                                                       {"compute (pack)", Processor::compute},
                                                       {"compute (math)", Processor::compute},
                                                       {"compute (unpack)", Processor::compute},
                                                       {"reader", Processor::reader}}};

/// The role of each of tt-metal's processors.
inline constexpr std::array<u8, processor_slots> role_of_slot{writer_role, reader_role, unpack_role, math_role,
                                                              pack_role};

struct Rings {
    struct Ring {
        u8 format = 0;
        bool given = false;
        u32 waits = 0;  ///< Since the last pop.
        std::array<u32, most_kernels> reserved{};
        std::array<u32, most_kernels> waited{};
    };

    std::array<Ring, buffer_slots> rings{};
    /// A kernel's own are in place only while it runs.
    std::array<const Interface*, most_kernels> interfaces{};
};

}  // namespace sluice::detail::emu::stock
