// Ops with several results, and with results in place. They only copy, so each result is known exactly.
#pragma once

#include <sluice/host.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>

#include "user_ops_kernels.hpp"

namespace result_probes {

using sluice::Operand;
using sluice::Plan;

inline void add_copy(Plan& plan, const Operand& from, const Operand& to) {
    const sluice::TensorSpec& spec = from.spec();
    const auto rows = static_cast<std::uint32_t>(spec.rows());
    sluice::ProgramFactory<user_ops::DuplicateKernels> factory({plan.map(from), plan.map(to)});
    factory.on({0, 0}, {from.address(), to.address(), rows,
                        spec.layout == sluice::Layout::tile ? spec.tiles() : sluice::tiles_in(rows)});
    plan.add(factory.program());
}

struct Exchange {
    static constexpr const char* name = "exchange";
    static constexpr const char* doc = "Overwrites the input with `other`. Returns its old values, and then the input.";
    static constexpr std::size_t results = 2;

    Operand input;
    Operand other;

    void plan(Plan& plan) const {
        add_copy(plan, input, plan.output(input.shape(), input.spec().dtype, input.spec().layout));
        add_copy(plan, other, plan.output_in_place(input));
    }
};

struct Swap {
    static constexpr const char* name = "swap";
    static constexpr const char* doc = "Swaps the values of two tensors in place, and returns both.";
    static constexpr std::size_t results = 2;

    Operand input;
    Operand other;

    void plan(Plan& plan) const {
        const Operand kept = plan.scratch(input.spec());
        add_copy(plan, input, kept);
        add_copy(plan, other, plan.output_in_place(input));
        add_copy(plan, kept, plan.output_in_place(other));
    }
};

struct Assign {
    static constexpr const char* name = "assign";
    static constexpr const char* doc = "Overwrites the input with `other`, unless its plan is to make a mistake.";

    Operand input;
    Operand other;
    std::string mistake{};

    void plan(Plan& plan) const {
        if (mistake == "undeclared") {
            plan.output(input.shape(), input.spec().dtype, input.spec().layout);
        } else if (mistake == "twice") {
            plan.output_in_place(input);
        } else if (mistake == "scratch") {
            plan.output_in_place(plan.scratch(input.spec()));
        } else if (mistake == "description") {
            plan.output_in_place(input.spec());
        }
        add_copy(plan, other, plan.output_in_place(input));
    }
};

using Ops = std::tuple<Exchange, Swap, Assign>;

}  // namespace result_probes
