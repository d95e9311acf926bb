// The host's API. Each line that fails is printed, and makes the status 1.
#include <sluice/emulator/emulator.hpp>
#include <sluice/emulator/options.hpp>
#include <sluice/emulator/stats.hpp>
#include <sluice/host.hpp>
#include <sluice/metalium/metalium.hpp>
#include <sluice/ops/all.hpp>
#include <sluice/ops/layout.hpp>
#include <sluice/ops/resize.hpp>
#include <sluice/ops/rows.hpp>
#include <sluice/ops/rows/centralize_w.hpp>
#include <sluice/ops/rows/layer_norm.hpp>
#include <sluice/ops/rows/rms_norm.hpp>
#include <sluice/ops/rows/row_variance.hpp>
#include <sluice/ops/rows/softmax.hpp>
#include <sluice/ops/windows.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>

namespace {

using namespace sluice;  // NOLINT(google-build-using-namespace): as users do

int failures = 0;

void expect(bool holds, int line = __builtin_LINE()) {
    if (!holds) {
        std::cout << "line " << line << " fails\n";
        ++failures;
    }
}

void expect(const Tensor& tensor, const std::vector<float>& values, int line = __builtin_LINE()) {
    const auto near = [](float a, float b) { return std::abs(a - b) <= 0.01F + 0.01F * std::abs(b); };
    expect(std::ranges::equal(tensor.to_vector(), values, near), line);
}

template <class Thrown, class Call>
bool throws(const Call& call) {
    try {
        call();
    } catch (const Thrown&) {
        return true;
    }
    return false;
}

Tensor make(const Device& device, const Shape& shape, const std::vector<float>& values) {
    return {device, {.shape = shape, .dtype = DataType::bfloat16, .layout = Layout::row_major}, values, 0.0F};
}

void rows(const Device& device) {
    const Tensor x = make(device, {1, 2}, {1, 5});
    const Tensor weight = make(device, {2}, {2, 3});
    expect(centralize_w(x, {.memory_config = MemoryConfig{}, .cores = 1}), {-2, 2});
    expect(run(CentralizeW{x}), {-2, 2});
    expect(row_variance(x, 1), {8});
    expect(run(RowVariance{x, 0}), {4});
    expect(layer_norm(x, weight, weight, 1e-6, {}), {0, 6});
    expect(run(LayerNorm{x, std::vector<std::int64_t>{2}, weight, weight, 12}), {1, 4.5F});
    expect(rms_norm(x, weight, 3), {0.5F, 3.75F});
    expect(run(RmsNorm{.input = x, .normalized_shape = {}, .weight = weight, .eps = 3}), {0.5F, 3.75F});
    expect(softmax(x), {0.018F, 0.982F});
    expect(run(Softmax{x, 1}), {0.018F, 0.982F});
    expect(throws<InvalidArgument>([&] { run(Softmax{.input = x, .dim = 7}); }));
    expect(device.program_cache_size() >= 5 && last_launch_stats(device).dram_bytes_read > 0);
}

void images(const Device& device) {
    const Tensor x = make(device, {1, 2, 2, 1}, {1, 2, 3, 6});
    const Tensor twice = make(device, {1, 1, 1, 1}, {2});
    expect(max_pool2d(x, {2}, {}, {0}, {1}, false, {}), {6});
    expect(avg_pool2d(x, {2}, {}, {0}, false, true, 2, {}), {6});
    expect(lp_pool2d(x, 2, {2}, {}, false, {0}, {}), {7.07F});
    expect(adaptive_avg_pool2d(x, {1}), {3});
    expect(adaptive_max_pool2d(x, {1}), {6});
    expect(global_avg_pool2d(x), {3});
    expect(global_max_pool2d(x), {6});
    expect(multi_scale_pool2d(x, {1}, "max"), {6});
    expect(fractional_max_pool2d(x, {2}, {1}, 0), {6});
    expect(fractional_avg_pool2d(x, {2}, {1}, 0), {3});
    expect(depthwise_conv2d(x, twice, {}, {1}, {0}, {1}), {2, 4, 6, 12});
    expect(separable_conv2d(x, twice, twice, {}, {1}, {0}, {1}), {4, 8, 12, 24});
    expect(interpolate(x, {.size = {1, 4}}), {1, 1, 2, 2});
    expect(upsample3d(make(device, {1, 1, 1, 1, 1}, {7}), {1, 1, 2}), {7, 7});
}

void placement(const Device& device) {
    Tensor x = make(device, {2, 1}, {1, 2});
    const CoreRange cores{{0, 0}, {1, 0}};
    const Tensor sharded = to_memory_config(x, create_sharded_memory_config(x.shape(), cores, Placement::height));
    expect(sharded.spec().memory ==
           MemoryConfig{Placement::height, BufferType::l1, {cores, 1, 1, Orientation::row_major}});
    expect(to_layout(x, Layout::tile, DataType::bfloat8_b), {1, 2});
    x.write_pages(make(device, {2, 1}, {3, 4}).read_pages());
    expect(x, {3, 4});
    expect(x.device() == device && x.address() != 0 && split_work_to_cores(cores, 3).shares.at(1).first == 2);

    const Plan plan = make_plan(CentralizeW{x.spec()}, device.chip(), RunOptions{});
    expect(plan.programs().size() == 1 && plan.tensors().at(plan.result()).shape == x.shape());
    const Tensor result(device, x.spec());
    launch(device, plan.programs().front(), {x, result});
    expect(result, {0, 0});
}

void raw_program(const Device& device) {
    const CoreRange core{{0, 0}, {0, 0}};
    KernelSpec kernel{.processor = Processor::reader,
                      .cores = core,
                      .file = {},
                      .source = "void kernel_main() { cb_wait_front(0, PAGES + get_compile_time_arg_val(0)); }",
                      .compile_args = {0},
                      .defines = {{"PAGES", "1"}},
                      .include_dirs = {include_dir()},
                      .args = {{core.start, {Argument(1U)}}},
                      .compute = ComputeConfig{}};
    const CircularBufferSpec buffer{0,     "in",  core, DataType::bfloat16, tile_bytes(DataType::bfloat16), 2,
                                    false, false, {}};
    try {
        launch(device, {"hangs", {kernel}, {buffer}, {SemaphoreSpec{core, 0}}});
        expect(false);
    } catch (const KernelFault& fault) {
        expect(fault.rule() == Rule::deadlock);
    }
    kernel.source = "not C++";
    expect(throws<CompileError>([&] { launch(device, {.kernels = {kernel}}); }));
}

}  // namespace

int main() try {
    std::ostringstream text;
    const Device device = open_emulator({.arch = Arch::blackhole,
                                         .threads = 1,
                                         .compiler = "",
                                         .cache_dir = {},
                                         .watchdog = std::chrono::seconds(3),
                                         .interrupted = [] { return false; },
                                         .print = &text,
                                         .explain = &text,
                                         .trace = {},
                                         .graph = {}});
    expect(device.chip().arch == Arch::blackhole && device.chip().grid().width() == 13);
    rows(device);
    images(device);
    placement(device);
    raw_program(device);
    expect(throws<DeviceError>([] {
        open_metalium({.simulator = {},
                       .device_id = 0,
                       .timeout = std::chrono::seconds(1),
                       .log = {},
                       .worker = "/no/such/worker",
                       .poll = {}});
    }));
    return failures == 0 ? 0 : 1;
} catch (const sluice::Error& error) {
    std::cout << error.what() << '\n';
    return 1;
}
