// Step 6 on the host: the groups of two channels.
#pragma once

#include <sluice/host.hpp>

#include "kernels.hpp"

#include <cstdint>

namespace ladder {

struct GridMatmul {
    static constexpr const char* name = "grid_matmul";
    static constexpr const char* doc = "Multiplies two tiled matrices, and reads each tile from DRAM once.";

    Operand input;
    Operand other;

    /// The most cores, up to `limit`, that get equal shares of `tiles`.
    static std::uint32_t cores_for(std::uint32_t tiles, std::uint32_t limit) {
        while (tiles % limit != 0) {
            --limit;
        }
        return limit;
    }

    void plan(Plan& plan) const {
        const Shape& a = input.shape();
        const Shape& b = other.shape();
        require(input.spec().layout == Layout::tile && other.spec().layout == Layout::tile,
                "both matrices must be in tile layout, and are ", input, " and ", other);
        require(a.size() == 2 && b.size() == 2 && a[1] == b[0] && a[1] % tile_side == 0,
                "the matrices must share a side of whole tiles, and are ", input, " and ", other);
        const Operand output = plan.output({a[0], b[1]}, input.spec().dtype, Layout::tile);
        const std::uint32_t height = cores_for(tiles_in(a[0]), plan.chip().grid().height());
        const std::uint32_t width = cores_for(tiles_in(b[1]), plan.chip().grid().width());
        const TileShape block = TileShape::grid(tiles_in(a[0]) / height, tiles_in(b[1]) / width);

        // [plan]
        Groups<Multicast> rows(plan.chip());
        for (std::uint32_t y = 0; y < height; ++y) {
            rows.add({0, y}, CoreRange{{0, y}, {width - 1, y}});  // The sender, and the receivers with it.
        }
        Groups<Multicast> columns(plan.chip());
        for (std::uint32_t x = 0; x < width; ++x) {
            columns.add({x, 0}, CoreRange{{x, 0}, {x, height - 1}});
        }

        ProgramFactory<GridMatmulKernels> factory({plan.map(input), plan.map(other), plan.map(output), block});
        for (const CoreCoord core : CoreRangeSet({{0, 0}, {width - 1, height - 1}}).cores()) {
            factory.on(core, {.a = input.address(),
                              .b = other.address(),
                              .output = output.address(),
                              .first_row = core.y * block.rows,
                              .first_col = core.x * block.cols,
                              .inner = tiles_in(a[1]),
                              .row = rows,
                              .column = columns});
        }
        plan.add(factory.program());  // This proves the launch.
        // [/plan]
    }
};

}  // namespace ladder
