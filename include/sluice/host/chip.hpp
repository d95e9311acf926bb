// The description of a chip: all that an op's plan may depend on, so that planning needs no device.
#pragma once

#include <sluice/host/cores.hpp>
#include <sluice/kernel/processor.hpp>

#include <cstdint>
#include <vector>

namespace sluice {

/// The generation of Tenstorrent's chip.
enum class Arch : std::uint8_t { wormhole, blackhole };

constexpr const char* name_of(Arch arch) { return arch == Arch::wormhole ? "wormhole" : "blackhole"; }

/// A chip's grid of worker cores, its memories and its limits. `Device::chip()` and `Plan::chip()` give it.
struct Chip {
    Arch arch = Arch::wormhole;
    /// For each column of cores, the x by which kernels address it on the network on chip (NoC). It differs from the
    /// column's number, since the NoC also has nodes that are no workers.
    std::vector<std::uint32_t> noc_x;
    /// For each row of cores, its y on the NoC.
    std::vector<std::uint32_t> noc_y;
    /// The bytes of each core's own memory, L1, that the firmware leaves for circular buffers and tensors.
    std::uint32_t l1_bytes = 0;
    /// Whether it can run a buffer that is `.exact()`. Every real chip can, but the ttsim simulator's Wormhole cannot.
    bool unpacks_to_dest = true;
    /// How many banks DRAM has. An interleaved tensor's pages are dealt to them in turn.
    std::uint32_t dram_banks = arch == Arch::wormhole ? 12 : 8;

    /// All worker cores, as a rectangle from {0, 0}.
    CoreRange grid() const {
        return {{0, 0}, {static_cast<std::uint32_t>(noc_x.size()) - 1, static_cast<std::uint32_t>(noc_y.size()) - 1}};
    }

    /// The banks of DRAM as one row of cores, which is how a tensor that is sharded in DRAM names them.
    CoreRange dram_grid() const { return {{0, 0}, {dram_banks - 1, 0}}; }

    /// In bytes: a read from DRAM needs its source and target to agree modulo this, and DRAM pages start on its
    /// multiples.
    std::uint32_t dram_alignment() const { return arch == Arch::wormhole ? 32 : 64; }

    /// In bytes: a read from L1, and every write, needs its source and target to agree modulo this.
    static constexpr std::uint32_t l1_alignment = 16;

    /// The highest fidelity that is safe for a matmul with `fp32_dest`. Wormhole has a fault: a sum that cancels to
    /// minus one unit in its last place becomes a large number. The low bits that `hifi4` adds make that likely enough
    /// to occur, so Wormhole gets `hifi3`.
    Fidelity matmul_fidelity() const { return arch == Arch::wormhole ? Fidelity::hifi3 : Fidelity::hifi4; }

    bool operator==(const Chip&) const = default;
};

}  // namespace sluice
