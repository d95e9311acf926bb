// The processors of a core, and how the compute kernel uses DEST.
#pragma once

#include <cstdint>

namespace sluice {

/// Which of a core's three kernels is meant. The reader and the writer move data over the network on chip (NoC), and
/// compute works on tiles. The reader is tt-metal's RISCV_1 on NoC 0, and the writer its RISCV_0 on NoC 1.
enum class Processor : std::uint8_t { reader, compute, writer };

namespace detail {
inline constexpr std::uint32_t processor_count = static_cast<std::uint32_t>(Processor::writer) + 1;
}

constexpr const char* name_of(Processor processor) {
    switch (processor) {
        case Processor::reader: return "reader";
        case Processor::compute: return "compute";
        default: return "writer";
    }
}

/// How many passes the matrix unit makes over a product's mantissas. Only `hifi4` uses every bit of a bfloat16.
enum class Fidelity : std::uint8_t { lofi, hifi2, hifi3, hifi4 };

/// The settings of a compute kernel, which an op returns from `compute_config(params)`. DEST is the register file that
/// holds results until they are packed into a buffer.
struct ComputeConfig {
    bool fp32_dest = false;  ///< DEST holds float32, and so half as many tiles.
    bool full_sync = false;  ///< DEST holds twice as many tiles, but computing and packing cannot overlap.
    Fidelity fidelity = Fidelity::hifi4;
    bool approximate = false;  ///< The vector unit takes its fast approximations.

    /// How many tiles DEST holds at once.
    constexpr std::uint32_t dest_tiles() const { return (fp32_dest ? 4U : 8U) * (full_sync ? 2U : 1U); }
};

}  // namespace sluice
