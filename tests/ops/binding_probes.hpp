// Ops on raw kernels, with which tests/python checks the package itself: each kind of field and each part of a program.
#pragma once

#include <sluice/host/op.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace binding_probes {

struct Echo {
    static constexpr const char* name = "echo";
    static constexpr const char* alias = "parrot";
    static constexpr const char* doc = "Raises ValueError with the arguments that reached C++.";
    static constexpr bool is_float32(std::string_view field) { return field == "table"; }

    sluice::Operand input;
    sluice::Required<std::vector<std::int64_t>> size;
    std::optional<sluice::Operand> weight;
    std::optional<sluice::Operand> table;
    bool flag = false;
    std::int64_t count = -1;
    double eps = 1e-5;
    std::string mode = "nearest";
    std::optional<std::vector<double>> scale;
    std::vector<std::int64_t> stride{1, 2};
    sluice::Layout layout = sluice::Layout::tile;
    std::optional<sluice::DataType> dtype;

    void plan(sluice::Plan&) const { throw sluice::InvalidArgument(sluice::detail::describe(*this)); }
};

inline const char* const dataflow_header = R"(
#if __has_include("api/dataflow/dataflow_api.h")
#include "api/dataflow/dataflow_api.h"
#else
#include "dataflow_api.h"
#endif
)";

/// Two programs that pass a sharded tensor's words through a scratch tensor.
struct Relay {
    static constexpr const char* name = "relay";
    static constexpr const char* doc = "Adds `first`, `second` and the value of PROBE in `header` to each 32-bit word.";

    sluice::Operand input;
    std::int64_t first = 0;   ///< Arrives in a semaphore.
    std::int64_t second = 0;  ///< Arrives as a run-time argument.
    std::optional<std::string> header;

    void plan(sluice::Plan& plan) const {
        sluice::require(input.spec().memory.is_sharded(), "relay needs a sharded input");
        const sluice::Operand output = plan.output(input.shape(), input.spec().dtype, input.spec().layout);
        const sluice::Operand scratch = plan.scratch(input.spec());  // after the result, which so is not the last
        plan.add(step(plan, input, scratch, first, 0, std::nullopt));
        plan.add(step(plan, scratch, output, 0, second, header));
    }

    static sluice::Program step(const sluice::Plan& plan, const sluice::Operand& from, const sluice::Operand& to,
                                std::uint32_t in_semaphore, std::uint32_t in_argument,
                                const std::optional<std::string>& included) {
        const sluice::TensorMap map = plan.map(from);
        const sluice::CoreRangeSet& cores = from.spec().memory.shard.cores;
        const std::uint32_t pages = map.shard_rows * map.shard_columns;
        constexpr std::uint32_t offset = 16;
        sluice::KernelSpec kernel{.processor = sluice::Processor::writer, .cores = cores};
        kernel.source = dataflow_header;
        if (included) {
            const std::filesystem::path path = *included;
            kernel.source += "#include <" + path.filename().string() + ">\n";
            kernel.include_dirs = {path.parent_path()};
        } else {
            kernel.defines["PROBE"] = "0";
        }
        kernel.source += R"(
void kernel_main() {
    auto* from = reinterpret_cast<volatile uint32_t*>(get_read_ptr(3));
    auto* to = reinterpret_cast<volatile uint32_t*>(get_arg_val<uint32_t>(0) - get_compile_time_arg_val(1));
    const uint32_t added = *reinterpret_cast<volatile uint32_t*>(get_semaphore(1)) + get_arg_val<uint32_t>(1) + PROBE;
    for (uint32_t i = 0; i < get_compile_time_arg_val(0); ++i) {
        to[i] = from[i] + added;
    }
})";
        kernel.compile_args = {pages * map.page_stride / 4, offset};
        sluice::Argument address = to.address();
        address.value = offset;
        for (const sluice::CoreCoord core : cores.cores()) {
            kernel.args[core] = {address, in_argument};
        }
        return {"relay",
                {kernel},
                {{.index = 3, .cores = cores, .page_bytes = map.page_stride, .pages = pages, .tensor = from.index()}},
                {{cores, 1000}, {cores, in_semaphore}}};
    }
};

/// Runs any kernel on the first core, for tests of hangs and of kernels that are refused.
struct RunKernel {
    static constexpr const char* name = "run_kernel";
    static constexpr const char* doc = "Runs `source` as a writer with a one-page CB 0. The result is undefined.";

    sluice::Operand input;
    sluice::Required<std::string> source;

    void plan(sluice::Plan& plan) const {
        plan.output(input.shape(), input.spec().dtype, input.spec().layout);
        const sluice::CoreRange core{};
        plan.add({name,
                  {{.processor = sluice::Processor::writer, .cores = core, .source = dataflow_header + *source}},
                  {{.cores = core, .page_bytes = 32, .pages = 1}}});
    }
};

/// Raw calls of the vector unit, on the first three tiles of a tiled bfloat16 input.
struct VectorCalls {
    static constexpr const char* name = "vector_calls";
    static constexpr const char* doc =
        "For each of `count` steps in `source`, returns the tile that it leaves in DEST.";

    sluice::Operand input;
    sluice::Required<std::string> source;  ///< Defines `void step(uint32_t which)`.
    std::int64_t count = 1;
    bool fp32_dest = true;

    void plan(sluice::Plan& plan) const {
        using sluice::DataType;
        const auto steps = static_cast<std::uint32_t>(count);
        const sluice::Operand output = plan.output({steps, 32, 32}, DataType::float32, sluice::Layout::tile);
        const sluice::CoreRange core{};
        sluice::KernelSpec mover{.cores = core, .source = dataflow_header + std::string(R"(
void kernel_main() {
    const InterleavedAddrGen<true> from{get_arg_val<uint32_t>(0), 2048}, to{get_arg_val<uint32_t>(1), 4096};
    cb_reserve_back(0, 3);
    for (uint32_t i = 0; i < 3; ++i) {
        noc_async_read(from.get_noc_addr(i), get_write_ptr(0) + i * 2048, 2048);
    }
    noc_async_read_barrier();
    cb_push_back(0, 3);
    for (uint32_t i = 0; i < get_arg_val<uint32_t>(2); ++i) {
        cb_wait_front(1, 1);
        noc_async_write(get_read_ptr(1), to.get_noc_addr(i), 4096);
        noc_async_write_barrier();
        cb_pop_front(1, 1);
    }
})")};
        sluice::KernelSpec compute{.processor = sluice::Processor::compute, .cores = core, .source = *source + R"(
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/tile_move_copy.h"
void kernel_main() {
    compute_kernel_hw_startup(0, 1);
    cb_wait_front(0, 3);
    for (uint32_t i = 0; i < get_arg_val<uint32_t>(2); ++i) {
        tile_regs_acquire();
        copy_init(0);
        for (uint32_t tile = 0; tile < 3; ++tile) {
            copy_tile(0, tile, tile);
        }
        step(i);
        tile_regs_commit();
        tile_regs_wait();
        cb_reserve_back(1, 1);
        pack_tile(0, 1);
        cb_push_back(1, 1);
        tile_regs_release();
    }
    cb_pop_front(0, 3);
})"};
        compute.compute.fp32_dest = fp32_dest;
        mover.args[core.start] = compute.args[core.start] = {input.address(), output.address(), steps};
        plan.add({name,
                  {mover, compute},
                  {{.index = 0, .cores = core, .page_bytes = 2048, .pages = 3},
                   {.index = 1, .cores = core, .dtype = DataType::float32, .page_bytes = 4096, .pages = 1}}});
    }
};

using Ops = std::tuple<Echo, Relay, RunKernel, VectorCalls>;

}  // namespace binding_probes
