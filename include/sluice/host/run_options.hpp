// What a plan follows besides the op's own arguments.
#pragma once

#include <sluice/host/memory_config.hpp>

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>

namespace sluice {

/// The options that every op takes.
struct RunOptions {
    /// The placement of each new result. Shards with no shape get the smallest that fits, and with no cores the
    /// input's, or all. The default is the input's kind of placement.
    std::optional<MemoryConfig> memory_config{};
    /// At most this many cores share the work; zero means all. Work that follows shards ignores it.
    std::uint32_t cores = 0;
    /// No kernel runs outside these cores, wherever the shards lie. A sub-device needs that. The default is the chip.
    std::optional<CoreRangeSet> core_set{};
};

/// An axis of one of a plan's tensors. Both are positions, counted from zero.
struct TensorAxis {
    std::uint32_t tensor = 0;
    std::uint32_t axis = 0;

    auto operator<=>(const TensorAxis&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// What the runtime knows at the time of a call.
struct Circumstances {
    /// The bytes of each core's L1 that lie below its lowest tensor, and so can hold CBs.
    std::uint32_t free_l1 = std::numeric_limits<std::uint32_t>::max();
    /// The axes of the inputs whose sizes change from call to call.
    std::set<TensorAxis> varying{};
};

}  // namespace sluice
