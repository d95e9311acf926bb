// The card as its driver sees it on the PCI bus: windows that the driver aims at places on the NoC.
#pragma once

#include <sluice/emulator/coprocessor/fields.hpp>
#include <sluice/host/chip.hpp>

#include <array>
#include <cstring>
#include <optional>

namespace sluice::detail::emu::stock {

/// An address in each node of a rectangle, which is one node unless the window multicasts.
struct Aim {
    CoreRange nodes;
    u64 address;
};

class Bus {
public:
    /// Each card has this much of the host's addresses. `configure` and `aim` take an offset in that share.
    static constexpr u64 card_bytes = u64{1} << 36U;

    explicit Bus(Arch arch) : blackhole_(arch == Arch::blackhole) {}

    /// A word of the PCI configuration space of the card with the number `chip`.
    u32 identity(u32 chip, u32 offset) const {
        constexpr u32 vendor = 0x1e52;
        constexpr u32 is_64_bits = 4;
        if (offset >= 0x10 && offset < 0x28) {
            const u64 base =
                chip * card_bytes + std::array{small_windows, registers, large_windows}[(offset - 0x10) / 8];
            return offset % 8 == 0 ? static_cast<u32>(base) | is_64_bits : static_cast<u32>(base >> 32U);
        }
        return offset == 0 ? vendor | (blackhole_ ? 0xb140U : 0x401eU) << 16U : 0;
    }

    /// Keeps a write that aims a window, and ignores any other.
    void configure(u64 address, const void* data, u32 bytes) {
        const u64 offset = folded(address) - small_windows - 0x1fc00000;
        if (offset < sizeof aims_ && offset + bytes <= sizeof aims_) {
            std::memcpy(reinterpret_cast<std::byte*>(aims_.data()) + offset, data, bytes);
        }
    }

    /// Nothing for an address outside the windows.
    std::optional<Aim> aim(u64 address) const {
        if (blackhole_ && address >= large_windows) {
            const u32* words = &aims_[3 * (202 + ((address - large_windows) >> 32U) % 8)];
            return Aim{{node(words[1]), node(words[1])}, u64{words[0]} << 32U | static_cast<u32>(address)};
        }
        const u64 offset = folded(address) - small_windows;
        if (offset >= (blackhole_ ? 202U << 21U : 0x1f000000)) {
            return std::nullopt;
        }
        if (blackhole_) {
            const u32* words = &aims_[3 * (offset >> 21U)];
            const u64 fields = (u64{words[2]} << 32U | words[1]) >> 11U;
            return aimed(fields, 26, ((u64{words[1] % 2048} << 32U | words[0]) << 21U) + offset % (1U << 21U));
        }
        // Wormhole has 156 windows of 1 MiB, then 10 of 2 MiB and 20 of 16 MiB.
        const u32 bits = offset < 156U << 20U ? 20 : offset < 176U << 20U ? 21 : 24;
        const u64 index = bits == 20 ? offset >> 20U : (offset >> bits) + (bits == 21 ? 156 - 78 : 166 - 11);
        const u64 word = u64{aims_[2 * index + 1]} << 32U | aims_[2 * index];
        return aimed(word >> (36 - bits), 25, (word << bits) % (u64{1} << 36U) + offset % (1U << bits));
    }

private:
    static constexpr u64 small_windows = 0x100000000;
    static constexpr u64 registers = 0x120000000;
    static constexpr u64 large_windows = 0x800000000;

    static CoreCoord node(u64 fields) { return {static_cast<u32>(fields % 64), static_cast<u32>(fields / 64 % 64)}; }

    static Aim aimed(u64 fields, u32 multicast_bit, u64 address) {
        return {{node((fields >> multicast_bit) % 2 != 0 ? fields >> 12U : fields), node(fields)}, address};
    }

    /// Wormhole's last region shows the top 32 MiB of its first again.
    u64 folded(u64 address) const {
        return !blackhole_ && address >= large_windows ? address - large_windows + small_windows + 0x1e000000 : address;
    }

    bool blackhole_;
    std::array<u32, std::size_t{3} * 210> aims_{};
};

}  // namespace sluice::detail::emu::stock
