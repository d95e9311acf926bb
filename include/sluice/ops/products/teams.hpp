// How a matmul shares its result among the cores: the shape of the teams, and the block that each core makes at once.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/products/matmul_kernels.hpp>
#include <sluice/ops/products/operands.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace sluice::ops::products {

/// How many cores make a row. If the rows differ, a team may be no rectangle, and its multicasts then take more steps.
inline std::uint32_t columns_of(const CoreRangeSet& cores) { return cores.ranges().front().width(); }

/// A team of one core multicasts nothing. One that is a single row or column shares one operand, and a grid both.
struct Teams {
    std::uint32_t height = 1;
    std::uint32_t width = 1;
    std::uint32_t count = 1;
    std::uint32_t down = 1;  ///< The units in a column of a matrix. A unit is a block for each core of a team.
    std::uint32_t across = 1;
    MatmulShape step;

    /// A member's place among cores that lie in rows of `columns`. A line wraps round them, and grids lie side by side.
    std::uint32_t place(std::uint32_t columns, std::uint32_t team, std::uint32_t y, std::uint32_t x) const {
        if (height == 1 || width == 1) {
            return team * height * width + y + x;
        }
        const std::uint32_t beside = columns / width;
        return (team / beside * height + y) * columns + team % beside * width + x;
    }
};

/// Tries each shape of team with each block, and keeps the one that a rough count of cycles favours.
class TeamChooser {
public:
    /// The result is `batches` matrices of `rows` rows of tiles. The smallest block must fit L1.
    TeamChooser(const Plan& plan, const MatmulKernels::Params& params, std::uint32_t batches, std::uint32_t rows)
        : p_(params), batches_(batches), rows_(rows), cols_(tiles_in(params.output.width)), room_(plan.free_l1()) {
        const std::uint32_t cores = plan.cores().size();
        const std::uint32_t columns = columns_of(plan.cores());
        for (std::uint32_t height = 1; height <= std::min(cores, rows_); ++height) {
            for (std::uint32_t width = 1; width <= std::min(cores / height, cols_); ++width) {
                const bool is_line = height == 1 || width == 1;
                const std::uint32_t fit =
                    is_line ? cores / (height * width) : columns / width * (cores / columns / height);
                if (fit != 0) {
                    try_blocks({height, width, fit, 1, 1, params.step});
                }
            }
        }
    }

    Teams best;

private:
    static constexpr std::uint32_t longest_side = 32;  // of a block, in tiles
    static constexpr double latency = 500;             // of a read from DRAM, or of a handshake

    /// Only the smallest block for each number of units is worth trying.
    void try_blocks(Teams teams) {
        const std::uint32_t high = ceil_div(rows_, teams.height);
        const std::uint32_t wide = ceil_div(cols_, teams.width);
        MatmulShape& step = teams.step;
        for (step.rows = 1; step.rows <= std::min(high, longest_side); ++step.rows) {
            teams.down = ceil_div(high, step.rows);
            for (step.cols = 1; ceil_div(high, teams.down) == step.rows && step.cols <= std::min(wide, longest_side);
                 ++step.cols) {
                teams.across = ceil_div(wide, step.cols);
                if (ceil_div(wide, teams.across) == step.cols) {
                    try_depths(teams);
                }
            }
        }
    }

    void try_depths(Teams teams) {
        const std::uint32_t depth = tiles_in(p_.a.width);
        teams.count = std::min(teams.count, batches_ * teams.down * teams.across);
        for (const std::uint32_t deepest : {8U, 4U, 2U, 1U}) {
            teams.step.inner = ceil_div(depth, ceil_div(depth, deepest));
            p_.step = teams.step;
            const double estimate = cycles(teams);
            if (estimate < fewest_ && l1_bytes_of<MatmulKernels>(p_) <= room_) {
                fewest_ = estimate;
                best = teams;
            }
        }
    }

    /// A multicast starts only once the sender has read all, and so takes twice as long.
    static double moving(std::uint32_t tiles, const TensorMap& map, std::uint32_t cores = 1) {
        return (latency + tiles * (20 + map.page_bytes / 64.0)) * (cores > 1 ? 2 : 1);
    }

    double cycles(const Teams& teams) const {
        const MatmulShape& step = teams.step;
        const double reader = moving(step.rows * step.inner, p_.a, teams.width);
        const double writer = moving(step.inner * step.cols, p_.b, teams.height);
        const double result = moving(p_.block().tiles(), p_.output) - latency / 2;
        // The packer takes 64 cycles for a tile of the sum, at each step, and so does the unpacker at the end.
        const double sum = p_.ends_in_dest() ? 0 : 64.0 * p_.block().tiles();
        const double compute = std::max(p_.block().tiles() * step.inner * product_cycles(p_.fidelity), 2 * sum);
        const double unit = std::max({p_.steps() * compute + sum, p_.steps() * reader, p_.steps() * writer + result});
        const std::uint32_t units = batches_ * teams.down * teams.across;
        const double cores = std::max(reader, writer) + ceil_div(units, teams.count) * unit + result;
        const double bytes = teams.height * step.rows * p_.a.page_bytes + teams.width * step.cols * p_.b.page_bytes;
        return with_dram(cores, bytes * step.inner * p_.steps() * units);
    }

    MatmulKernels::Params p_;
    std::uint32_t batches_, rows_, cols_, room_;
    double fewest_ = std::numeric_limits<double>::infinity();
};

}  // namespace sluice::ops::products
