// The order in which attention's cores go through the queries. The plan and all three kernels follow it.
#pragma once

#include <sluice/kernel.hpp>

namespace sluice::ops::products {

/// A core's work. A head has `bands` units. The core meets `blocks` blocks of keys, as one of its team's `members`.
struct Bands {
    SLUICE_ARGUMENTS(bands, first_unit, units, first_block, blocks, members);
};

/// A unit's head, its first row of tiles, and the last of the core's blocks that it needs.
template <class Value>
struct Band {
    Value head, row, last;
};

/// A head's bands come from both ends in turn, so that two causal units together always cost the same.
template <class Work, class Index>
SLUICE_INLINE constexpr auto band_of(const Work& work, const Index& i, TileShape block, bool causal) {
    const auto turn = (work.first_unit + i) % work.bands;
    const auto band = choose(turn % 2 == 0, turn / 2, work.bands - 1 - turn / 2);
    const auto last = causal ? smaller(work.blocks - 1, band / (block.cols / block.rows)) : work.blocks - 1;
    return Band<decltype(turn)>{(work.first_unit + i) / work.bands, band * block.rows, last};
}

}  // namespace sluice::ops::products
