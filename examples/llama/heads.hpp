// The two ops that move a layer's heads: into the cache of keys or values, and side by side for the next product.
#pragma once

#include <sluice/host.hpp>

#include "heads_kernels.hpp"

#include <cstdint>
#include <string_view>

namespace llama {

inline void check_heads(const char* op, const TensorSpec& spec) {
    require(spec.shape.size() == 3 && spec.layout == Layout::tile && spec.width() % tile_side == 0 &&
                !format_of(spec.dtype).shares_exponent,
            op, " takes tiles of [heads, rows, width] in no block format, with a width that is a multiple of 32, not ",
            spec);
}

inline void place_heads(Plan& plan, const Operand& input, const Operand& output, std::uint32_t head_step,
                        std::uint32_t first_row) {
    ProgramFactory<PlaceKernels> factory({plan.map(input), plan.map(output)});
    for (const Share& share : split_work_to_cores(plan.cores(), input.spec().paging().rows).shares) {
        factory.on(share.core, {.input = input.address(),
                                .output = output.address(),
                                .rows = input.spec().height(),
                                .head_step = head_step,
                                .first_row = first_row,
                                .first_unit = share.first,
                                .units = share.count});
    }
    plan.add(factory.program());
}

struct StoreRows {
    static constexpr const char* name = "store_rows";
    static constexpr const char* doc = "Writes each head's rows into `cache` from row `position` on, and returns that.";

    Operand input;
    Operand cache;
    std::int64_t position = 0;

    static constexpr bool is_tiled(std::string_view /*field*/) { return true; }

    void plan(Plan& plan) const {
        const TensorSpec& rows = input.spec();
        const TensorSpec& all = cache.spec();
        check_heads(name, rows);
        check_heads(name, all);
        require(rows.shape[0] == all.shape[0] && rows.width() == all.width() && rows.dtype == all.dtype &&
                    position >= 0 && position <= std::int64_t{all.height()} - rows.height(),
                name, " cannot write ", rows, " at row ", position, " of ", all);
        place_heads(plan, input, plan.output_in_place(cache), all.tiles() / all.shape[0],
                    static_cast<std::uint32_t>(position));
    }
};

struct MergeHeads {
    static constexpr const char* name = "merge_heads";
    static constexpr const char* doc = "Turns [heads, rows, width] into [rows, heads * width].";

    Operand input;

    static constexpr bool is_tiled(std::string_view /*field*/) { return true; }

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        check_heads(name, spec);
        const Operand output = plan.output({spec.height(), spec.shape[0] * spec.width()}, spec.dtype, spec.layout);
        place_heads(plan, input, output, tiles_in(spec.width()), 0);
    }
};

}  // namespace llama
