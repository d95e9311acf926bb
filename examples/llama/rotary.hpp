// The rotary position embedding, as Llama applies it to queries and keys.
#pragma once

#include <sluice/host.hpp>

#include "rotary_kernels.hpp"

#include <cstdint>
#include <string_view>

namespace llama {

struct Rotary {
    static constexpr const char* name = "rotary";
    static constexpr const char* doc = R"(Turns each pair of elements that lie half a row apart.

`input` is [..., positions, width], with a width that is a multiple of 64. `cos` and `sin` are [positions, width / 2].)";

    Operand input;
    Operand cos;
    Operand sin;

    static constexpr bool is_tiled(std::string_view /*field*/) { return true; }

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        require(spec.layout == Layout::tile && spec.width() % (2 * tile_side) == 0, name,
                " takes tiles whose rows are a multiple of 64 long, not ", spec);
        const Shape angles{spec.height(), spec.width() / 2};
        for (const Operand* table : {&cos, &sin}) {
            require(table->spec().layout == Layout::tile && table->shape() == angles, name,
                    " needs cos and sin as tiles of shape ", shape_text(angles), ", not ", *table);
        }
        const Operand output = plan.output(spec.shape, spec.dtype, spec.layout);
        ProgramFactory<RotaryKernels> factory({plan.map(input), plan.map(cos), plan.map(sin), plan.map(output)});
        for (const Share& share : split_work_to_cores(plan.cores(), spec.paging().rows).shares) {
            factory.on(share.core, {.input = input.address(),
                                    .cos = cos.address(),
                                    .sin = sin.address(),
                                    .output = output.address(),
                                    .bands = tiles_in(spec.height()),
                                    .first_unit = share.first,
                                    .units = share.count});
        }
        plan.add(factory.program());
    }
};

}  // namespace llama
