// An op on the exact helpers.
#pragma once

#include <sluice/host.hpp>

#include "exact_probes_kernels.hpp"

#include <cstddef>
#include <tuple>

namespace exact_probes {

struct CentreExactly {
    static constexpr const char* name = "centre_exactly";
    static constexpr const char* doc = "A matrix's centred rows times `vector`, and their maxima, both in float32.";
    static constexpr std::size_t results = 2;

    Operand input;
    Operand vector;
    bool full_sync = true;

    void plan(Plan& plan) const {
        const std::uint32_t height = input.spec().height();
        const Operand centred = plan.output(input.shape(), DataType::float32, Layout::tile);
        const Operand largest = plan.output({height, 1}, DataType::float32, Layout::tile);
        ProgramFactory<Kernels> factory(
            {plan.map(input), plan.map(vector), plan.map(centred), plan.map(largest), height, full_sync ? 1U : 0U});
        factory.on({0, 0}, {input.address(), vector.address(), centred.address(), largest.address()});
        plan.add(factory.program());
    }
};

using Ops = std::tuple<CentreExactly>;

}  // namespace exact_probes
