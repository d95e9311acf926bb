// The processors of a core, and how the compute kernel uses DEST.
#pragma once

#include <cstdint>

namespace sluice {

/// Where a kernel runs. The reader is tt-metal's RISCV_1 on NoC 0, and the writer its RISCV_0 on NoC 1.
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

struct ComputeConfig {
    bool fp32_dest = false;  ///< DEST holds float32, and so half as many tiles.
    bool full_sync = false;  ///< Math and pack take turns on the whole of DEST, and so on twice as many tiles.
    Fidelity fidelity = Fidelity::hifi4;
    bool approximate = false;  ///< The vector unit takes its fast approximations.

    /// How many tiles DEST holds at once.
    constexpr std::uint32_t dest_tiles() const { return (fp32_dest ? 4U : 8U) * (full_sync ? 2U : 1U); }
};

}  // namespace sluice
