// The op behind tests/python/helpers: it runs a list of helper calls, and stacks their results.
#pragma once

#include <sluice/host.hpp>

#include "helper_cases_kernels.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace helper_cases {

struct RunCases {
    static constexpr const char* name = "helper_cases";
    static constexpr const char* doc = "Runs helper calls on `input` and `b`.";

    Operand input;
    Operand b;
    std::vector<std::int64_t> cases{};      // the bytes of each Case
    std::vector<std::int64_t> out_shape{};  // of each result
    Layout out_layout = Layout::tile;
    DataType out_dtype = DataType::bfloat16;
    DataType tiled_dtype = DataType::bfloat16;
    std::optional<std::vector<std::int64_t>> reduce{};  // the op and the axis
    bool fp32_dest = true;
    bool full_sync = false;
    bool exact = false;
    bool plain = false;  // from a kernel_main() on CB indices, with no proof
    double factor = 1.25;

    void plan(Plan& plan) const {
        const auto count = static_cast<std::uint32_t>(cases.size() / sizeof(Case));
        require(count <= Kernels::max_cases, "too many cases");
        const auto height = static_cast<std::uint32_t>(out_shape.at(0));
        const auto width = static_cast<std::uint32_t>(out_shape.at(1));
        const Operand result = plan.output({count, height, width}, out_dtype, out_layout);
        const TileShape shape_b = TileShape::covering(b.spec().height(), b.spec().width());

        Kernels::Params params{};
        params.a = plan.map(input);
        params.b = plan.map(b);
        params.result = plan.map(result);
        params.shape = TileShape::covering(input.spec().height(), input.spec().width());
        params.tiles_b = shape_b.tiles();
        params.cols_b = shape_b.cols;
        params.shape_out = TileShape::covering(height, width);
        params.count = count;
        params.config = {.fp32_dest = fp32_dest, .full_sync = full_sync};
        params.tiled_dtype = tiled_dtype;
        params.exact = exact;
        if (reduce) {
            params.reduces = true;
            params.op = static_cast<ReduceOp>(reduce->at(0));
            params.axis = static_cast<ReduceAxis>(reduce->at(1));
        }
        const std::vector<std::uint8_t> bytes(cases.begin(), cases.end());
        std::memcpy(params.cases.data(), bytes.data(), count * sizeof(Case));

        ProgramFactory<Kernels> factory(params);
        factory.on({0, 0}, {.a = input.address(),
                            .b = b.address(),
                            .result = result.address(),
                            .bits = std::bit_cast<std::uint32_t>(static_cast<float>(factor))});
        Program program = factory.program();
        for (KernelSpec& kernel : program.kernels) {
            if (plain) {
                kernel.source.replace(
                    kernel.source.find("SLUICE_KERNEL("), std::string::npos,
                    detail::concat("SLUICE_DETAIL_MAIN((helper_cases::plain_main<sluice_params, sluice::Processor::",
                                   name_of(kernel.processor), ">()))\n"));
            }
        }
        plan.add(program);
    }
};

using Ops = RunCases;

}  // namespace helper_cases
