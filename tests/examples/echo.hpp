// An op with a field of each type. It prints what it was given, and copies one of its tensors bit for bit.
#pragma once

#include <sluice/host/op.hpp>

#include <iostream>

struct Echo {
    static constexpr const char* name = "echo";
    static constexpr const char* doc = "Returns the weight if there is one, and else the input.";
    static constexpr bool is_float32(std::string_view field) { return field == "random_samples"; }

    sluice::Operand input;
    std::optional<sluice::Operand> weight{};
    std::optional<sluice::Operand> random_samples{};
    sluice::Required<std::int64_t> axis{};
    double eps = 1e-5;
    std::vector<std::int64_t> kernel_size{2, 2};
    std::optional<std::vector<double>> scale_factor{};
    std::string mode = "zeros";
    bool ceil_mode = false;
    bool count_include_pad = true;
    std::optional<sluice::Layout> layout{};
    std::optional<sluice::DataType> dtype{};
    std::int64_t repeat = 1;

    static constexpr const char* copy_pages = R"(
        #include "api/dataflow/dataflow_api.h"
        void kernel_main() {
            const uint32_t bytes = get_arg_val<uint32_t>(3);
            const InterleavedAddrGen<true> from{get_arg_val<uint32_t>(0), bytes}, to{get_arg_val<uint32_t>(1), bytes};
            cb_reserve_back(0, 1);
            for (uint32_t page = 0; page < get_arg_val<uint32_t>(2); ++page) {
                noc_async_read(from.get_noc_addr(page), get_write_ptr(0), bytes);
                noc_async_read_barrier();
                noc_async_write(get_write_ptr(0), to.get_noc_addr(page), bytes);
                noc_async_write_barrier();
            }
        })";

    /// With shards on either side it only prints.
    void plan(sluice::Plan& plan) const {
        sluice::require(eps >= 0, "eps must not be negative");
        sluice::detail::for_each_field(*this, [](std::string_view field, const auto& value) {
            std::cout << "op." << field << ": " << sluice::detail::describe(value) << '\n';
        });
        std::cout << "cores: " << plan.cores().size() << '\n';
        const sluice::Operand source = weight.value_or(input);
        const sluice::Operand output = plan.output(source.shape(), source.spec().dtype, source.spec().layout);
        if (source.spec().memory.is_sharded() || output.spec().memory.is_sharded()) {
            return;
        }
        const sluice::Paging paging = source.spec().paging();
        const sluice::CoreRange core{{0, 0}, {0, 0}};
        sluice::KernelSpec kernel{.cores = core, .source = mode == "broken" ? "not C++" : copy_pages};
        kernel.args[core.start] = {source.address(), output.address(), paging.pages(), paging.page_bytes};
        plan.add({.name = name, .kernels = {kernel}, .buffers = {{.cores = core, .page_bytes = 65536, .pages = 1}}});
    }
};
