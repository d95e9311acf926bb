// All that a factory may know about the chip.
#pragma once

#include <sluice/host/cores.hpp>
#include <sluice/kernel/processor.hpp>

#include <cstdint>
#include <vector>

namespace sluice {

enum class Arch : std::uint8_t { wormhole, blackhole };

constexpr const char* name_of(Arch arch) { return arch == Arch::wormhole ? "wormhole" : "blackhole"; }

struct Chip {
    Arch arch = Arch::wormhole;
    std::vector<std::uint32_t> noc_x;  ///< For each column of cores, the x that kernels give to the NoC.
    std::vector<std::uint32_t> noc_y;  ///< For each row of cores, the y.
    std::uint32_t l1_bytes = 0;        ///< What the firmware leaves of a core's L1, for CBs and tensors.
    /// Whether it can run a buffer that is `.exact()`. Every chip can, but ttsim's model of Wormhole ends there.
    bool unpacks_to_dest = true;
    std::uint32_t dram_banks = arch == Arch::wormhole ? 12 : 8;

    CoreRange grid() const {
        return {{0, 0}, {static_cast<std::uint32_t>(noc_x.size()) - 1, static_cast<std::uint32_t>(noc_y.size()) - 1}};
    }

    /// Shards in DRAM name its banks as if they were one row of cores.
    CoreRange dram_grid() const { return {{0, 0}, {dram_banks - 1, 0}}; }

    /// A read from DRAM needs its two addresses to agree modulo this, and DRAM pages start on its multiples.
    std::uint32_t dram_alignment() const { return arch == Arch::wormhole ? 32 : 64; }

    /// The same for L1, and for every write.
    static constexpr std::uint32_t l1_alignment = 16;

    /// The highest fidelity for a matmul in a float32 DEST. Wormhole turns a sum that cancels to minus one in its last
    /// place into a large number, and the low bits of a fourth phase make that likely enough to meet.
    Fidelity matmul_fidelity() const { return arch == Arch::wormhole ? Fidelity::hifi3 : Fidelity::hifi4; }

    bool operator==(const Chip&) const = default;
};

}  // namespace sluice
