// When rows that an op reduces are spread over teams of cores, and which cores those are.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transfer.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace sluice::patterns {

/// Each core of a team takes `tiles` tiles of each of the team's rows. The first leads.
struct Spread {
    std::uint32_t tiles = 0;
    std::uint32_t parts = 0;
    std::vector<Share> shares{};  ///< Team after team, each with its rows.
};

/// Each core takes its own shard. A round between the cores costs as much as some twenty tiles, and a team makes one
/// for each reduction and row of tiles. So high shards are faster as whole rows, read from where they lie.
inline std::optional<Spread> spread_over_shards(const TensorSpec& spec) {
    constexpr std::uint32_t highest = 4 * tile_side;
    const ShardSpec& shard = spec.memory.shard;
    if (!spec.memory.is_sharded() || shard.width >= spec.width() || shard.width % tile_side != 0 ||
        shard.height > highest) {
        return std::nullopt;
    }
    const std::vector<ShardShare> shards = shard_shares(spec);
    return Spread{shard.width / tile_side, spec.paging().shards_across(), {shards.begin(), shards.end()}};
}

/// Shares the cores that `rows` leave idle among them, in parts that are a multiple of `step` tiles wide. The leader's
/// work grows with the parts as the others' shrinks.
inline std::optional<Spread> spread_over_idle_cores(const CoreRangeSet& cores, const std::vector<Share>& rows,
                                                    std::uint32_t width, std::uint32_t step) {
    constexpr std::uint32_t narrowest_row = 17;  // in tiles; one core is faster below
    const auto most = std::min(static_cast<std::uint32_t>(cores.size() / rows.size()),
                               static_cast<std::uint32_t>(std::sqrt(2.0 * width)));
    if (width < narrowest_row || most < 2) {
        return std::nullopt;
    }
    Spread spread{integers::round_up(integers::ceil_div(width, most), step)};
    spread.parts = integers::ceil_div(width, spread.tiles);
    const std::vector<CoreCoord> all = cores.cores();
    for (std::size_t i = 0; i < rows.size() * spread.parts; ++i) {
        spread.shares.push_back({all[i], rows[i / spread.parts].first, rows[i / spread.parts].count});
    }
    return spread;
}

}  // namespace sluice::patterns
