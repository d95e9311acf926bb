// Ops as a user writes them, outside Sluice's namespace. The packaging test also builds them against the wheel.
#pragma once

#include <sluice/host.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "user_ops_kernels.hpp"

namespace user_ops {

struct Centre {
    static constexpr const char* name = "centre";
    static constexpr const char* doc = "Subtracts each row's mean, on one core.";

    Operand input;
    bool forget_pop = false;
    std::optional<std::string> compute;  ///< The source of a plain kernel_main() to run as the compute kernel.

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);
        const auto rows = static_cast<std::uint32_t>(spec.rows());
        ProgramFactory<CentreKernels> factory({plan.map(input), plan.map(output), forget_pop});
        factory.on({0, 0}, {input.address(), output.address(), rows, tiles_in(rows)});
        Program program = factory.program();
        for (KernelSpec& kernel : program.kernels) {
            if (compute && kernel.processor == Processor::compute) {
                kernel.source = *compute;
                kernel.compile_args = {tiles_in(spec.width())};
            }
        }
        plan.add(program);
    }
};

struct Duplicate {
    static constexpr const char* name = "duplicate";
    static constexpr const char* doc = "Copies a tensor of any dtype, layout and placement, on one core.";

    Operand input;

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);
        const auto rows = static_cast<std::uint32_t>(spec.rows());
        ProgramFactory<DuplicateKernels> factory({plan.map(input), plan.map(output)});
        factory.on({0, 0}, {input.address(), output.address(), rows,
                            spec.layout == Layout::tile ? spec.tiles() : tiles_in(rows)});
        plan.add(factory.program());
    }
};

using Ops = std::tuple<Centre, Duplicate>;

}  // namespace user_ops
