// Writes out what `l1::write_mask` makes.
#pragma once

#include <sluice/host.hpp>

#include "mask_probe_kernels.hpp"

#include <cstdint>
#include <optional>
#include <tuple>

namespace mask_probe {

struct WrittenMask {
    static constexpr const char* name = "written_mask";
    static constexpr const char* doc = "A mask of the input's shape.";

    Operand input;
    std::int64_t columns = 0;
    std::optional<std::int64_t> diagonal{};

    void plan(Plan& plan) const {
        const Operand output = plan.output(input.shape(), DataType::bfloat16, Layout::tile);
        ProgramFactory<Kernels> factory({plan.map(output), tiles_in(input.spec().height())});
        factory.on({0, 0}, {output.address(), static_cast<std::uint32_t>(columns),
                            static_cast<std::uint32_t>(diagonal.value_or(l1::no_diagonal))});
        plan.add(factory.program());
    }
};

using Ops = std::tuple<WrittenMask>;

}  // namespace mask_probe
