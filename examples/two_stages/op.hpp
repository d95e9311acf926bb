// The plan of the pipeline: two cores, and one link between them.
#pragma once

#include <sluice/host.hpp>

#include "kernels.hpp"

#include <string_view>
#include <vector>

namespace two_stages {

struct Gaussian {
    static constexpr const char* name = "gaussian";
    static constexpr const char* doc = "Computes exp(-x * x) on two cores.";

    Operand input;

    // An array from Python then arrives in tiles.
    static constexpr bool is_tiled(std::string_view field) { return field == "input"; }

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        require_floats(name, "input", input);
        require(spec.layout == Layout::tile, name, " takes tiles, not ", spec);
        const std::vector<CoreCoord> cores = plan.cores().cores();
        require(cores.size() >= 2, name, " needs two cores");
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);

        Groups<Link> link(plan.chip());
        link.add(cores[0], cores[1]);  // the sender, and the receiver

        ProgramFactory<Kernels> factory({.input = plan.map(input), .output = plan.map(output)});
        for (const CoreCoord core : {cores[0], cores[1]}) {
            factory.on(core,
                       {.input = input.address(), .output = output.address(), .tiles = spec.tiles(), .link = link});
        }
        plan.add(factory.program());  // This proves the launch.
    }
};

}  // namespace two_stages
