// Shares units of work among cores.
#pragma once

#include <sluice/host/cores.hpp>
#include <sluice/host/error.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sluice {

/// One core's units: `count` of them, from `first` on.
struct Share {
    CoreCoord core;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// Each core of group 1 has one unit more than each of group 2, which is empty when the work divides evenly.
struct WorkSplit {
    CoreRangeSet group_1;
    CoreRangeSet group_2;
    std::uint32_t units_per_core_1 = 0;
    std::uint32_t units_per_core_2 = 0;
    std::vector<Share> shares;  ///< In the order of the units. A core with no work has none.
};

inline WorkSplit split_work_to_cores(const CoreRangeSet& cores, std::uint32_t units) {
    require(!cores.empty(), "there are no cores to share the work among");
    std::vector<CoreCoord> used = cores.cores();
    used.resize(std::min<std::size_t>(used.size(), units));
    WorkSplit split;
    if (units == 0) {
        return split;
    }
    const auto count = static_cast<std::uint32_t>(used.size());
    const std::uint32_t longer = units % count == 0 ? count : units % count;
    split.units_per_core_1 = (units - 1) / count + 1;
    split.units_per_core_2 = longer == count ? 0 : units / count;
    split.group_1 = CoreRangeSet::of({used.begin(), used.begin() + longer});
    split.group_2 = CoreRangeSet::of({used.begin() + longer, used.end()});
    std::uint32_t first = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        split.shares.push_back({used[i], first, i < longer ? split.units_per_core_1 : split.units_per_core_2});
        first += split.shares.back().count;
    }
    return split;
}

}  // namespace sluice
