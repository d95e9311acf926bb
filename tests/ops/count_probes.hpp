// One op for the kernels of count_probes_kernels.hpp, each on one core.
#pragma once

#include <sluice/host.hpp>

#include "count_probes_kernels.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

namespace count_probes {

struct CountProbe {
    static constexpr const char* name = "count_probe";
    static constexpr const char* doc = "Runs kernels whose counts arrive at run time, on a tensor of whole tiles.";

    Operand input;
    std::string kernels;
    std::optional<Operand> counts{};

    template <class Kernels>
    void plan_for(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);
        const Operand other = counts.value_or(input);
        const std::uint32_t cols = tiles_in(spec.width());
        ProgramFactory<Kernels> factory({plan.map(input), plan.map(other), plan.map(output)});
        factory.on({0, 0}, {input.address(), other.address(), output.address(), spec.tiles() / cols, cols});
        plan.add(factory.program());
    }

    void plan(Plan& plan) const {
        if (kernels == "double_some") {
            plan_for<DoubleSomeKernels>(plan);
        } else if (kernels == "prefix_sum") {
            plan_for<PrefixSumKernels>(plan);
        } else {
            plan_for<LessSumKernels>(plan);
        }
    }
};

using Ops = std::tuple<CountProbe>;

}  // namespace count_probes
