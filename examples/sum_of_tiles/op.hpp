// The plan of the sum across cores: a core for each tile, and one gather among them.
#pragma once

#include <sluice/host.hpp>

#include "kernels.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace sum_of_tiles {

struct SumOfTiles {
    static constexpr const char* name = "sum_of_tiles";
    static constexpr const char* doc = "Sums bfloat16 tiles of shape [n, 32, 32] over the first axis, on n cores.";

    Operand input;

    static constexpr bool is_tiled(std::string_view field) { return field == "input"; }

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        std::vector<CoreCoord> cores = plan.cores().cores();
        const auto count = static_cast<std::uint32_t>(spec.batches());
        require(spec.shape == Shape{count, 32, 32} && spec.layout == Layout::tile && spec.dtype == DataType::bfloat16,
                name, " takes bfloat16 tiles of shape [n, 32, 32], not ", spec);
        require(count <= cores.size(), name, " needs a core for each of ", count, " tiles, and has ", cores.size());
        cores.resize(count);
        const Operand output = plan.output({32, 32}, spec.dtype, spec.layout);

        // [plan]
        Groups<Gather> inward(plan.chip());
        inward.add(CoreRangeSet::of(cores), cores[0]);  // the senders, and the receiver among them

        ProgramFactory<Kernels> factory({.input = plan.map(input), .output = plan.map(output), .cores = count});
        for (std::uint32_t i = 0; i < count; ++i) {
            factory.on(cores[i], {.input = input.address(), .output = output.address(), .tile = i, .inward = inward});
        }
        plan.add(factory.program());
        // [/plan]
    }
};

}  // namespace sum_of_tiles
