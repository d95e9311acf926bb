// Where a tensor's pages live.
#pragma once

#include <sluice/host/cores.hpp>

#include <cstdint>
#include <ostream>

namespace sluice {

enum class BufferType : std::uint8_t { dram, l1 };

/// Pages dealt to all banks in turn, or one shard for each core: whole rows, whole columns or a block.
enum class Placement : std::uint8_t { interleaved, height, width, block };

constexpr const char* name_of(BufferType type) { return type == BufferType::dram ? "dram" : "l1"; }

constexpr const char* name_of(Placement placement) {
    switch (placement) {
        case Placement::interleaved: return "interleaved";
        case Placement::height: return "height";
        case Placement::width: return "width";
        default: return "block";
    }
}

struct ShardSpec {
    CoreRangeSet cores;
    std::uint32_t height = 0;  ///< In rows of the tensor, with all dimensions but the last folded together.
    std::uint32_t width = 0;   ///< In elements.
    Orientation orientation = Orientation::row_major;

    bool operator==(const ShardSpec&) const = default;
};

/// The default is interleaved in DRAM. Shards in DRAM lie on its banks: see `Chip::dram_grid`.
struct MemoryConfig {
    Placement placement = Placement::interleaved;
    BufferType buffer_type = BufferType::dram;
    ShardSpec shard{};

    bool is_sharded() const { return placement != Placement::interleaved; }
    bool is_sharded_in_l1() const { return is_sharded() && buffer_type == BufferType::l1; }
    bool operator==(const MemoryConfig&) const = default;

    friend std::ostream& operator<<(std::ostream& out, const MemoryConfig& memory) {
        out << name_of(memory.placement) << " in " << name_of(memory.buffer_type);
        if (memory.is_sharded()) {
            out << ", shards of " << memory.shard.height << 'x' << memory.shard.width << " on " << memory.shard.cores
                << (memory.shard.orientation == Orientation::row_major ? " by rows" : " by columns");
        }
        return out;
    }
};

}  // namespace sluice
