// Ops that show where TensorAccessor finds each page, to compare with where the device's runtime put it.
#pragma once

#include <sluice/host.hpp>

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "accessor_probes_kernels.hpp"

namespace accessor_probes {

struct ListPages {
    static constexpr const char* name = "list_pages";
    static constexpr const char* doc = "Gives each page of the input as a row, with a tile in the order of its faces.";

    Operand input;

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        const sluice::Paging paging = spec.paging();
        const std::uint32_t ways = spec.memory.is_sharded() ? 2 : 1;
        const Operand output =
            plan.output({ways, paging.pages(), paging.page_height * paging.page_width}, spec.dtype, Layout::row_major);
        // The empty cores run too. A page that one of them sent would overwrite a real one, or fall off the output.
        const CoreRangeSet cores = spec.memory.is_sharded() ? spec.memory.shard.cores : CoreRange{};
        ProgramFactory<PageKernels> factory({plan.map(input), plan.map(output)});
        std::uint32_t first = 0;
        for (const CoreCoord core : cores.cores()) {
            const std::uint32_t count = std::min(paging.pages() - first, paging.pages() / cores.size() + 1);
            factory.on(core, {input.address(), output.address(), first, count, paging.pages()});
            first += count;
        }
        plan.add(factory.program());
    }
};

struct SquareShards {
    static constexpr const char* name = "square_shards";
    static constexpr const char* doc = "Squares sharded bfloat16 tiles, through buffers that lie on the shards.";

    Operand input;

    void plan(Plan& plan) const {
        const Operand output = plan.output(input.shape(), DataType::bfloat16, Layout::tile);
        const sluice::Paging paging = input.spec().paging();
        ProgramFactory<SquareKernels> factory({paging.shard_rows * paging.shard_columns});
        // [on-shard]
        factory.on_shard(SquareKernels::buffer::in, input);
        factory.on_shard(SquareKernels::buffer::out, output);
        // [/on-shard]
        for (const CoreCoord core : paging.shard_cores) {
            factory.on(core, {0});
        }
        plan.add(factory.program());
    }
};

using Ops = std::tuple<ListPages, SquareShards>;

}  // namespace accessor_probes
