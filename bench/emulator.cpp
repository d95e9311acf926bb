// Times one call of any op on the emulator, and counts its traffic and the process's peak memory:
//
//     bench_emulator centralize_w --shape 32768,256 [--benchmark_format=json]
#include <cli/call.hpp>
#include <sluice/emulator/emulator.hpp>
#include <sluice/emulator/stats.hpp>
#include <sluice/ops/all.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <tuple>

namespace {

using namespace sluice;
using namespace sluice::detail;

/// The emulator reports its last launch, and an op may make several.
class CountingEmulator : public Backend {
public:
    CountingEmulator(const cli::Options& options, LaunchStats& total)
        : emulator_(open_emulator(
              {.arch = options.arch.value_or(Arch::wormhole), .races = options.races, .seed = options.seed})),
          total_(total) {}

    const Chip& chip() const override { return emulator_.chip(); }
    std::uint32_t free_l1() const override { return backend().free_l1(); }
    std::unique_ptr<Storage> allocate(const TensorSpec& spec) override { return backend().allocate(spec); }
    std::unique_ptr<Executable> compile(const Program& program) override {
        return std::make_unique<Counted>(*this, backend().compile(program));
    }

private:
    struct Counted : Executable {
        Counted(CountingEmulator& on, std::unique_ptr<Executable> compiled) : owner(on), program(std::move(compiled)) {}

        void launch(std::span<Storage* const> tensors, std::span<const std::uint32_t> per_call) override {
            program->launch(tensors, per_call);
            const LaunchStats stats = last_launch_stats(owner.emulator_);
            owner.total_.dram_bytes_read += stats.dram_bytes_read;
            owner.total_.dram_bytes_written += stats.dram_bytes_written;
            owner.total_.busy_cores = std::max(owner.total_.busy_cores, stats.busy_cores);
        }

        CountingEmulator& owner;
        std::unique_ptr<Executable> program;
    };

    Backend& backend() const { return Turn(state_of(emulator_)).backend(); }

    Device emulator_;
    LaunchStats& total_;
};

/// Not `getrusage`, whose figure starts at the size of the parent process.
double peak_bytes() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024;
}

void measure(const cli::OpProgram& program, const cli::Options& options, LaunchStats& total) {
    const cli::Call call =
        cli::prepare_call(program, options, [&] { return Device(std::make_unique<CountingEmulator>(options, total)); });
    std::uint64_t output_bytes = 0;
    for (const Tensor& result : call.run()) {
        output_bytes += result.spec().paging().bytes();
    }
    const LaunchStats stats = total;
    const auto body = [&](benchmark::State& state) {
        while (state.KeepRunning()) {
            call.run();
        }
        state.counters["input_bytes"] = static_cast<double>(call.input.spec().paging().bytes());
        state.counters["output_bytes"] = static_cast<double>(output_bytes);
        state.counters["dram_read"] = static_cast<double>(stats.dram_bytes_read);
        state.counters["dram_written"] = static_cast<double>(stats.dram_bytes_written);
        state.counters["busy_cores"] = stats.busy_cores;
        state.counters["peak_bytes"] = peak_bytes();
    };
    benchmark::RegisterBenchmark(program.name, body)->UseRealTime()->Unit(benchmark::kMillisecond)->MinTime(0.3);
    benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    LaunchStats total;
    ops::AllOps all;
    const auto programs =
        std::apply([](auto&... op) { return std::vector<cli::OpProgram>{cli::erase_op(op)...}; }, all);
    const std::string name = argc > 1 ? argv[1] : "";
    const auto program = std::find_if(programs.begin(), programs.end(), [&](auto& each) { return each.name == name; });
    require(program != programs.end(), "the first argument must name an op");
    if (const std::optional<cli::Options> options = cli::parse_options(*program, argc - 1, argv + 1)) {
        measure(*program, *options, total);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "bench_emulator: " << error.what() << '\n';
    return 2;
}
