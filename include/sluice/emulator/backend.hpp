// The emulator as the backend of a `Device`: it allocates tensors, compiles programs and launches them.
#pragma once

#include <sluice/emulator/compiler/compiler.hpp>
#include <sluice/emulator/core/firmware.hpp>
#include <sluice/emulator/core/scheduler.hpp>
#include <sluice/emulator/noc/storage.hpp>
#include <sluice/emulator/options.hpp>
#include <sluice/emulator/reports/observe.hpp>
#include <sluice/emulator/stats.hpp>
#include <sluice/host/device.hpp>

#include <algorithm>
#include <iostream>
#include <memory>
#include <set>
#include <span>
#include <utility>

namespace sluice::detail::emu {

/// The CBs must lie below every L1 tensor, and those on a shard must fit it. Returns the gap to leave behind each.
inline u32 check_placement(const Launch& launch) {
    const Plan& plan = launch.plan;
    const u64 lowest = launch.memory.l1_tensors.lowest();
    if (plan.buffers_end > lowest) {
        throw KernelFault(Rule::buffer_overlap, concat(label_of(*plan.highest), " ends at ", Hex{plan.buffers_end},
                                                       ", ", plan.buffers_end - lowest, " bytes past ", Hex{lowest},
                                                       ", where L1's tensors begin; shrink the CBs or free a tensor"));
    }
    for (const CircularBufferSpec& buffer : plan.program.buffers) {
        if (buffer.tensor) {
            const TensorStorage& tensor = launch.tensor(*buffer.tensor);
            require(tensor.in_l1(), label_of(buffer), " lies on tensor ", *buffer.tensor, ", which is not in L1");
            if (!tensor.range().holds(tensor.address(), u64{buffer.pages} * buffer.page_bytes)) {
                throw KernelFault(
                    Rule::buffer_overlap,
                    concat(label_of(buffer), " takes ", u64{buffer.pages} * buffer.page_bytes,
                           " bytes, but the shard that it lies on has ", tensor.range().end - tensor.address()));
            }
        }
    }
    return plan.buffers_end + u64{plan.guards} * guard_bytes <= lowest ? guard_bytes : 0;
}

/// A fault that the proof rules out, in kernels that it accepted, can only come from what the proof does not see.
[[noreturn]] inline void rethrow_explained(const Program& program, const std::exception_ptr& error) try {
    std::rethrow_exception(error);
} catch (const KernelFault& fault) {
    const auto proved = [](const KernelSpec& kernel) {
        return is_of_op(kernel) && kernel.source.find(unproved_note) == std::string::npos;
    };
    const auto covered = {Rule::deadlock, Rule::imbalance, Rule::push_without_reserve, Rule::use_without_wait};
    if (std::ranges::count(covered, fault.rule()) == 0 || !std::ranges::all_of(program.kernels, proved)) {
        throw;
    }
    const std::string report = fault.what();
    throw KernelFault(
        fault.rule(),
        report.substr(report.find("]: ") + 3) +
            "\n  The proof accepted these kernels, so they do something that it cannot see. Look for a call with two "
            "arguments that both use buffers: C++ leaves their order open, the proof takes them left to right, and g++ "
            "on x86 right to left, so give each a statement of its own. Or look for a raw call or a semaphore inside "
            "produce, consume, transfer or apply.");
}

class Emulator final : public CountingBackend {
public:
    explicit Emulator(EmulatorOptions options)
        : options_(with_threads(std::move(options))), compiler_(options_), memory_(options_.arch, true) {}
    Emulator(const Emulator&) = delete;
    Emulator& operator=(const Emulator&) = delete;
    ~Emulator() override { findings_.list(std::cerr); }

    const Chip& chip() const override { return memory_.chip; }

    u32 free_l1() const override {
        return static_cast<u32>(memory_.l1_tensors.lowest() - memory_.l1_tensors.space().begin);
    }

    std::unique_ptr<Storage> allocate(const TensorSpec& spec) override {
        return std::make_unique<TensorStorage>(memory_, spec, options_.races);
    }

    std::unique_ptr<Executable> compile(const Program& program) override {
        bound_loaded_kernels();
        return std::make_unique<Compiled>(*this, program);
    }

    void poll() const override { stop_if_interrupted(options_.interrupted); }

    LaunchStats stats() const override { return stats_; }

private:
    class Compiled final : public Executable {
    public:
        Compiled(Emulator& emulator, const Program& program)
            : emulator_(emulator),
              plan_(firmware, program, emulator.compiler_.compile(program), emulator.memory_,
                    emulator.options_.threads) {
            emulator_.plans_.insert(&plan_);
        }
        Compiled(const Compiled&) = delete;
        Compiled& operator=(const Compiled&) = delete;
        ~Compiled() override { emulator_.plans_.erase(&plan_); }

        void launch(std::span<Storage* const> tensors, std::span<const u32> per_call) override {
            emulator_.run(plan_, tensors, per_call, !std::exchange(launched_, true));
        }

    private:
        Emulator& emulator_;
        Plan plan_;
        bool launched_ = false;
    };

    /// Loading a kernel again costs far less than compiling or planning it, so all are simply unloaded.
    void bound_loaded_kernels() {
        if (Instance::are_too_many()) {
            for (const Plan* plan : plans_) {
                std::ranges::for_each(plan->modules, &Module::unload);
            }
        }
    }

    void run(const Plan& plan, std::span<Storage* const> tensors, std::span<const u32> per_call, bool first) {
        bound_loaded_kernels();
        Launch launch(plan, memory_, options_, findings_, tensors);
        launch.per_call = per_call;
        launch.charting = !options_.graph.empty() || (first && options_.explain != nullptr);
        launch.guard = check_placement(launch);
        const Record record = scheduler_.run(launch);
        stats_ = record.stats;
        if (first && options_.explain != nullptr) {
            explain(*options_.explain, launch, record);
        }
        save(options_.graph, draw, launch, record);
        save(options_.trace, write_timeline, launch, record);
        if (launch.error) {
            rethrow_explained(plan.program, launch.error);
        }
    }

    EmulatorOptions options_;
    Compiler compiler_;
    Memory memory_;
    Findings findings_;
    Scheduler scheduler_;
    std::set<const Plan*> plans_;
    LaunchStats stats_;
};

}  // namespace sluice::detail::emu
