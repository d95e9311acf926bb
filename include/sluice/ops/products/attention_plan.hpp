// How attention shares its work among the cores, and sizes its blocks.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/products/attention_kernels.hpp>
#include <sluice/ops/products/operands.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace sluice::ops::products {

class AttentionPlan {
public:
    using Params = AttentionKernels::Params;
    using Arguments = ProgramFactory<AttentionKernels>::Arguments;

    /// `params` and `arguments` have all but what depends on the blocks and the cores. `heads` counts the whole batch.
    AttentionPlan(const char* op, Plan& plan, const Params& params, const Arguments& arguments, bool has_mask,
                  bool decodes, std::uint32_t heads)
        : plan_(plan),
          p_(params),
          arguments_(arguments),
          has_mask_(has_mask),
          decodes_(decodes),
          heads_(heads),
          rows_(tiles_in(arguments.q.height.value)),
          keys_(arguments.k.height.value),
          cores_(plan.cores().cores()) {
        const std::uint64_t smallest = l1_bytes_of<AttentionKernels>(with_block(1, 1, 1));
        require(smallest <= plan.free_l1(), op, " needs ", smallest, " bytes of each core's L1 for heads of ",
                p_.q.width, " and ", p_.v.width, " elements, and tensors leave ", plan.free_l1());
        p_ = chosen();
        while (ceil_div(all_blocks(p_), p_.team) > most_blocks) {
            const std::uint64_t limit = std::uint64_t{most_blocks} * p_.team * p_.block.cols * tile_side;
            p_ = with_block(1, 2 * p_.block.cols, p_.team);
            require(fits(p_), op, " takes at most ", limit, " keys with these heads, cores and L1, not ", keys_,
                    ": more keys need ", l1_bytes_of<AttentionKernels>(p_),
                    " bytes of each core's L1, and tensors leave ", plan.free_l1());
        }
    }

    Program program() {
        arguments_.work.bands = ceil_div(rows_, p_.block.rows);
        arguments_.inward = Groups<Gather>(plan_.chip());
        arguments_.outward = Groups<Multicast>(plan_.chip());
        ProgramFactory<AttentionKernels> factory(p_);
        p_.team > 1 ? split_keys(factory) : share_units(factory);
        return factory.program();
    }

private:
    static constexpr std::uint32_t largest_team = 16;
    static constexpr std::uint32_t decoding_block = 4;
    /// A running sum keeps ten bits from one block to the next, so after more blocks it would miss their terms.
    static constexpr std::uint32_t most_blocks = 256;

    Params with_block(std::uint32_t rows, std::uint32_t cols, std::uint32_t team) const {
        Params p = p_;
        p.block = {rows, cols};
        const TileShape none{0, 0};
        const bool ends_evenly = !p.causal && !decodes_ && team == 1 && keys_ % (cols * tile_side) == 0;
        p.edged = ends_evenly ? none : p.block;
        p.masked = has_mask_ ? p.block : none;
        p.mask_block = {p.mask_kind == NONE || p.mask_kind == COL ? p.masked.rows : 1,
                        p.mask_kind == NONE || p.mask_kind == ROW ? p.masked.cols : 1};
        p.team = team;
        return p;
    }

    bool fits(const Params& p) const { return l1_bytes_of<AttentionKernels>(p) <= plan_.free_l1(); }

    Params chosen() const {
        const auto spare = static_cast<std::uint32_t>(cores_.size() / (std::uint64_t{heads_} * rows_));
        const std::uint32_t useful =
            decodes_ ? largest_team : std::min(largest_team, tiles_in(keys_) / (2 * decoding_block));
        std::uint32_t team = p_.causal ? 1 : std::max(1U, std::min(spare, useful));
        if (team > 1 || decodes_) {
            std::uint32_t cols = team > 1 ? decoding_block : 2 * decoding_block;
            while (!fits(with_block(1, cols, team))) {
                (cols > 1 ? cols : team) /= 2;
            }
            return with_block(1, cols, team);
        }
        Params best = with_block(1, 1, 1);
        double fewest = std::numeric_limits<double>::infinity();
        for (const std::uint32_t rows : {1U, 2U, 3U, 4U, 8U}) {
            // Causal units balance in pairs, so each of several cores should get two.
            const bool too_few =
                p_.causal && rows > 1 && cores_.size() > 1 && heads_ * ceil_div(rows_, rows) < 2 * cores_.size();
            for (const std::uint32_t cols : {1U, 2U, 3U, 4U, 6U, 8U, 12U, 16U}) {
                const Params p = with_block(rows, cols, 1);
                const bool too_narrow = all_blocks(p) > most_blocks;
                if (too_few || too_narrow || cols % rows != 0 || !fits(p)) {
                    continue;
                }
                if (const double estimate = cycles(p); estimate < fewest) {
                    best = p;
                    fewest = estimate;
                }
            }
        }
        return best;
    }

    std::uint32_t all_blocks(const Params& p) const { return ceil_div(tiles_in(keys_), p.block.cols); }

    /// How many blocks of keys each unit of a head takes, in the kernels' order.
    std::vector<std::uint32_t> blocks_in_units(const Params& p) const {
        const Bands::Arguments<std::uint32_t> head{ceil_div(rows_, p.block.rows), 0, 0, 0, all_blocks(p), 1};
        std::vector<std::uint32_t> blocks;
        for (std::uint32_t unit = 0; unit < head.bands; ++unit) {
            blocks.push_back(band_of(head, unit, p.block, p.causal).last + 1);
        }
        return blocks;
    }

    /// Each core's units follow each other, and the most blocks that a core gets are as few as they can be.
    std::vector<Share> balanced(const std::vector<std::uint32_t>& blocks, std::uint64_t& most) const {
        const auto cut = [&](std::uint64_t limit) {
            std::vector<Share> shares;
            std::uint64_t load = limit;
            for (std::uint32_t unit = 0; unit < heads_ * blocks.size() && shares.size() <= cores_.size(); ++unit) {
                const std::uint32_t more = blocks[unit % blocks.size()];
                if (load + more > limit) {
                    shares.push_back({cores_[shares.size() % cores_.size()], unit, 0});
                    load = 0;
                }
                load += more;
                ++shares.back().count;
            }
            return shares;
        };
        const std::uint64_t longest = std::ranges::max(blocks);
        std::uint64_t low = std::max(longest, total_of(blocks) / cores_.size());
        for (most = low + longest; low < most;) {
            const std::uint64_t middle = (low + most) / 2;
            if (cut(middle).size() <= cores_.size()) {
                most = middle;
            } else {
                low = middle + 1;
            }
        }
        return cut(most);
    }

    std::uint64_t total_of(const std::vector<std::uint32_t>& blocks) const {
        return heads_ * std::accumulate(blocks.begin(), blocks.end(), std::uint64_t{0});
    }

    /// A rough count, fitted to Wolfpine's.
    double cycles(const Params& p) const {
        const std::vector<std::uint32_t> blocks = blocks_in_units(p);
        const double depth = p.q.columns + p.v.columns;
        const double step = p.block.tiles() * (600 + depth * product_cycles(p.fidelity)) + p.block.rows * 1500.0 + 1500;
        const double bytes = p.block.cols * (p.k.columns * p.k.page_bytes + p.v.columns * p.v.page_bytes);
        std::uint64_t most = 0;
        balanced(blocks, most);
        return with_dram(static_cast<double>(most) * step, static_cast<double>(total_of(blocks)) * bytes);
    }

    void share_units(ProgramFactory<AttentionKernels>& factory) {
        arguments_.work.blocks = all_blocks(p_);
        std::uint64_t most = 0;
        for (const Share& share : balanced(blocks_in_units(p_), most)) {
            arguments_.work.first_unit = share.first;
            arguments_.work.units = share.count;
            factory.on(share.core, arguments_);
        }
    }

    /// Each unit has a team of its own, whose first core leads.
    void split_keys(ProgramFactory<AttentionKernels>& factory) {
        std::vector<std::vector<Share>> teams;
        for (auto first = cores_.begin(); teams.size() < heads_ * rows_; first += p_.team) {
            teams.push_back(split_work_to_cores(CoreRangeSet::of({first, first + p_.team}), all_blocks(p_)).shares);
            const auto members = CoreRangeSet::of({first, first + std::ssize(teams.back())});
            arguments_.inward.add(members, *first);
            arguments_.outward.add(*first, members);
        }
        arguments_.work.units = 1;
        for (std::uint32_t unit = 0; unit < teams.size(); ++unit) {
            arguments_.work.first_unit = unit;
            arguments_.work.members = static_cast<std::uint32_t>(teams[unit].size());
            for (const Share& share : teams[unit]) {
                arguments_.work.first_block = share.first;
                arguments_.work.blocks = share.count;
                factory.on(share.core, arguments_);
            }
        }
    }

    Plan& plan_;
    Params p_;
    Arguments arguments_;
    bool has_mask_;
    bool decodes_;  ///< Nothing in `Params` may then depend on the number of keys, or a new token would compile.
    std::uint32_t heads_;
    std::uint32_t rows_;  ///< Of a head's queries, in tiles.
    std::uint32_t keys_;
    std::vector<CoreCoord> cores_;
};

}  // namespace sluice::ops::products
