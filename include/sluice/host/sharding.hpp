// Works out a shard shape from a tensor's shape and a set of cores.
#pragma once

#include <sluice/host/memory_config.hpp>
#include <sluice/host/tensor_spec.hpp>

#include <cstdint>

namespace sluice {

/// The smallest shards that spread a tensor of `shape` over `cores`. The last may be partly filled, and cores may stay
/// empty. To choose the shard shape yourself, fill in a `MemoryConfig`.
inline MemoryConfig create_sharded_memory_config(const Shape& shape, const CoreRangeSet& cores, Placement placement,
                                                 Orientation orientation = Orientation::row_major,
                                                 Layout layout = Layout::row_major) {
    require(placement != Placement::interleaved, "a sharded memory config needs height, width or block placement");
    require(!cores.empty(), "a sharded memory config needs at least one core");
    const TensorSpec spec{shape, DataType::bfloat16, layout};
    const Paging paging = spec.paging();
    std::uint32_t down = placement == Placement::height ? cores.size() : 1;
    std::uint32_t across = placement == Placement::width ? cores.size() : 1;
    if (placement == Placement::block) {
        require(cores.ranges().size() == 1, "block sharding needs one rectangle of cores, not ", cores);
        const CoreRange grid = cores.ranges().front();
        down = orientation == Orientation::row_major ? grid.height() : grid.width();
        across = cores.size() / down;
    }
    // A row is cut only every 8 elements, so that each piece starts on L1's alignment.
    const std::uint32_t step = layout == Layout::tile ? tile_side : (across == 1 ? 1 : 8);
    return {placement, BufferType::l1,
            ShardSpec{cores, detail::ceil_div(paging.rows, down) * paging.page_height,
                      detail::round_up(detail::ceil_div(spec.width(), across), step), orientation}};
}

namespace detail {

/// Fills in what a sharded `spec` leaves open: its cores, from `cores`, and then its shard shape.
inline TensorSpec with_shards_resolved(TensorSpec spec, const CoreRangeSet& cores) {
    const ShardSpec shard = spec.memory.shard;
    if (!spec.memory.is_sharded() || shard.height != 0 || shard.width != 0) {
        return spec;
    }
    CoreRangeSet chosen = shard.cores.empty() ? cores : shard.cores;
    if (shard.cores.empty() && spec.memory.placement == Placement::block) {
        chosen = cores.ranges().front();
    }
    spec.memory.shard =
        create_sharded_memory_config(spec.shape, chosen, spec.memory.placement, shard.orientation, spec.layout).shard;
    return spec;
}

/// Whether a tensor in `actual` is placed as `asked`, which may leave the cores or the shape of its shards open.
inline bool satisfies(const MemoryConfig& actual, const MemoryConfig& asked) {
    if (asked.placement != actual.placement || asked.buffer_type != actual.buffer_type) {
        return false;
    }
    const ShardSpec& has = actual.shard;
    const ShardSpec& wants = asked.shard;
    const bool on_cores = wants.cores.empty()
                              ? wants.orientation == ShardSpec{}.orientation || wants.orientation == has.orientation
                              : wants.cores.cores(wants.orientation) == has.cores.cores(has.orientation);
    const bool in_shape =
        (wants.height == 0 && wants.width == 0) || (wants.height == has.height && wants.width == has.width);
    return !actual.is_sharded() || (on_cores && in_shape);
}

}  // namespace detail
}  // namespace sluice
