// What an op program does: run, time, save and report.
#include "call.hpp"
#include "npy.hpp"
#include "outputs.hpp"

#include <sluice/emulator/emulator.hpp>
#include <sluice/metalium/metalium.hpp>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <new>

namespace sluice::detail::cli {
namespace {

double median_milliseconds(const Call& call, std::uint32_t runs) {
    std::vector<double> times;
    for (std::uint32_t i = 0; i < runs; ++i) {
        const auto start = std::chrono::steady_clock::now();
        const std::vector<Tensor> results = call.run();
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return (times[(runs - 1) / 2] + times[runs / 2]) / 2;
}

Device open_chosen(const Options& options) {
    if (options.device != "emulator") {
        require(!options.explain && options.trace.empty() && options.graph.empty(),
                "--explain, --trace and --graph need the emulator");
        require(!options.races && !options.seed, "--races and --seed need the emulator");
        return open_metalium();
    }
    return open_emulator({.arch = options.arch.value_or(Arch::wormhole),
                          .explain = options.explain ? &std::cout : nullptr,
                          .trace = options.trace,
                          .graph = options.graph,
                          .races = options.races,
                          .seed = options.seed});
}

void run_with(const OpProgram& program, const Options& options) {
    claim_outputs(options);
    const Call call = prepare_call(program, options, [&] { return open_chosen(options); });
    // The results are read and freed before any timed run, which may overwrite one or need its room in L1.
    std::vector<TensorSpec> specs;
    std::vector<Array> arrays;
    for (const Tensor& result : call.run()) {
        specs.push_back(result.spec());
        if (arrays.size() < options.outputs.size()) {
            arrays.push_back(format_of(result.spec().dtype).is_float ? Array{result.shape(), result.to_vector()}
                                                                     : Array{result.shape(), result.to_integers()});
        }
    }
    require(arrays.size() == options.outputs.size(), "--output was given ", options.outputs.size(),
            " times, and this call has ", specs.size(), specs.size() == 1 ? " result" : " results");
    const double median = options.repeat != 0 ? median_milliseconds(call, options.repeat) : 0;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        save_npy(options.outputs[i], arrays[i]);
    }

    std::cout << "device: " << options.device << ", " << name_of(call.input.device().chip().arch)
              << "\ninput:  " << call.input.spec() << '\n';
    for (const TensorSpec& spec : specs) {
        std::cout << "output: " << spec << '\n';
    }
    if (options.repeat != 0) {
        std::cout << "median: " << std::fixed << std::setprecision(3) << median << " ms\n";
    }
}

/// A file's name may hold any character.
std::string on_one_line(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
    return text;
}

}  // namespace

int run_program(const OpProgram& program, int argc, const char* const* argv) {
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then a failed write, which leaves no file behind
    const auto fail = [&](int status, const std::string& message) {
        std::cerr << program.name << ": " << message << '\n';
        return status;
    };
    try {
        if (const std::optional<Options> options = parse_options(program, argc, argv)) {
            run_with(program, *options);
        }
        return 0;
    } catch (const CompileError& error) {
        return fail(1, error.what());
    } catch (const KernelFault& error) {
        return fail(1, error.what());
    } catch (const std::bad_alloc&) {
        return fail(2, "the host is out of memory");
    } catch (const std::exception& error) {
        return fail(2, on_one_line(error.what()));
    }
}

}  // namespace sluice::detail::cli
