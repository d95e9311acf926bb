// One thread's cores: how they start, take turns and end.
#pragma once

#include <sluice/emulator/core/entry.hpp>
#include <sluice/emulator/reports/crash.hpp>
#include <sluice/emulator/reports/hang.hpp>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <vector>

namespace sluice::detail::emu {

inline bool can_move(const Kernel& kernel) {
    if (kernel.counter != nullptr) {
        return *kernel.counter != kernel.count;
    }
    switch (kernel.status) {
        case Status::ready:
        case Status::polling: return true;
        case Status::reserving: return kernel.blocked_on->pages - kernel.blocked_on->level() >= kernel.wanted;
        case Status::waiting: return kernel.blocked_on->level() >= kernel.wanted;
        case Status::watching: return word_is_there(kernel);
        default: return false;
    }
}

class Worker {
public:
    explicit Worker(unsigned thread) : thread_(thread) {}

    /// Drops what an earlier launch left.
    void reset() {
        for (std::unique_ptr<Core>& core : waiting_) {
            for (Kernel& kernel : core->kernels) {
                if (kernel.instance != nullptr) {
                    kernel.instance->owner = nullptr;
                }
            }
            spare_.push_back(std::move(core));
        }
        waiting_.clear();
        ledger.stats = {};
        ledger.events.clear();
        ledger.flows.clear();
        ledger.words.clear();
    }

    /// Takes cores that nobody has started, and runs each as far as it goes. Cores that wait for each other stop at
    /// once, and stay with their worker, so it takes no more once its share of them waits.
    void start_cores(Launch& launch, std::size_t workers) {
        const std::vector<u32>& active = launch.plan.active;
        while (waiting_.size() * workers < active.size()) {
            const u32 i = launch.next.fetch_add(1, std::memory_order_relaxed);
            if (i >= active.size() || active[i] >= launch.limit.load(std::memory_order_relaxed)) {
                return;
            }
            if (spare_.empty()) {
                spare_.push_back(std::make_unique<Core>(launch.plan.firmware.roles));
            }
            waiting_.push_back(std::move(spare_.back()));
            spare_.pop_back();
            const races::Gate::Turn turn = turn_in(launch);
            set_up(*waiting_.back(), launch, active[i]);
            if (!launch.random) {
                run(*waiting_.back());
                retire(waiting_.size() - 1);
            }
        }
    }

    /// Gives each waiting core a turn, and says whether any got further.
    bool take_turns(const Launch& launch) {
        bool moved = false;
        if (launch.random) {
            std::ranges::shuffle(waiting_, *launch.random);
        }
        for (std::size_t i = 0; i < waiting_.size();) {
            const races::Gate::Turn turn = turn_in(launch);
            moved = (launch.random ? run_by_chance(*waiting_[i], *launch.random) : run(*waiting_[i])) || moved;
            i += retire(i) ? 0 : 1;
        }
        return moved;
    }

    /// Lands late writes and wakes the kernels that yield, and says whether there were any.
    bool end_delays() {
        bool landed = false;
        for (const std::unique_ptr<Core>& core : waiting_) {
            for (Kernel& kernel : core->kernels) {
                for (Noc& noc : kernel.nocs) {
                    landed = land_newest(noc) || landed;
                }
                if (kernel.status == Status::yielding) {
                    kernel.status = Status::ready;
                    landed = true;
                }
            }
        }
        return landed;
    }

    bool any_can_move() const { return any_kernel(can_move); }

    /// Whether another core's write has released a kernel here.
    bool any_signalled() const {
        return any_kernel([](const Kernel& kernel) { return kernel.status == Status::watching && can_move(kernel); });
    }

    const std::vector<std::unique_ptr<Core>>& waiting() const { return waiting_; }

    Ledger ledger;
    std::atomic<Kernel*> running{nullptr};

private:
    races::Gate::Turn turn_in(const Launch& launch) const {
        return {launch.races != nullptr ? &launch.races->gate : nullptr, thread_};
    }

    bool any_kernel(bool (*test)(const Kernel&)) const {
        return std::any_of(waiting_.begin(), waiting_.end(), [&](const std::unique_ptr<Core>& core) {
            return std::any_of(core->kernels.begin(), core->kernels.end(), test);
        });
    }

    void set_up(Core& core, Launch& launch, u32 index) {
        const u32 window = launch.window_of(index);
        core.launch = &launch;
        core.memory = &launch.memory;
        core.ledger = &ledger;
        core.races = launch.races;
        core.index = index;
        core.window = launch.memory.l1.window(window);
        core.l1 = launch.memory.l1.at(window, 0);
        core.busy = core.had_unwritten = false;
        for (Buffer* buffer : core.used) {
            std::vector<Part> parts = std::move(buffer->parts);
            std::vector<PageState> states = std::move(buffer->states);
            parts.clear();
            *buffer = {};
            buffer->states = std::move(states);
            buffer->parts = std::move(parts);
        }
        core.used.clear();
        for (const BufferPlan& plan : launch.plan.cores[index].buffers) {
            Buffer& buffer = *core.used.emplace_back(&core.buffers[plan.spec->index]);
            buffer.spec = plan.spec;
            buffer.offset = launch.offset_of(plan);
            buffer.data = core.l1 + buffer.offset;
            buffer.page_bytes = plan.spec->page_bytes;
            buffer.by_page = Divisor(buffer.page_bytes);
            buffer.pages = plan.spec->pages;
        }
        launch.plan.firmware.start_core(core);
        for (Kernel& kernel : core.kernels) {
            kernel.instance = nullptr;
        }
        for (Kernel& kernel : core.kernels) {
            set_up(kernel, launch.plan.cores[index].kernels[kernel.role]);
        }
    }

    void set_up(Kernel& kernel, const KernelPlan& plan) const {
        Core& core = *kernel.core;
        kernel.status = plan.spec != nullptr ? Status::ready : Status::absent;
        kernel.counter = nullptr;
        for (Noc& noc : kernel.nocs) {
            noc.reset(core);
        }
        if (plan.spec == nullptr) {
            return;
        }
        kernel.site = {};
        kernel.started = kernel.has_polled = false;
        kernel.is_watched = watches_kernels(core.launch->options);
        if (const auto& random = core.launch->random) {
            kernel.sloth = 1U << (*random)() % 5;
            kernel.lag = 2U << (*random)() % 6 * 3;
        }
        kernel.spin = {};
        kernel.near_read = kernel.near_write = kernel.far = {};
        kernel.dram_read = kernel.dram_write = {};
        kernel.printed.clear();
        kernel.instance = &plan.module->instance(thread_);
        core.launch->plan.firmware.start_kernel(kernel, plan);
    }

    static void swap_globals(Kernel& kernel) {
        Instance& instance = *kernel.instance;
        if (instance.owner != nullptr) {
            instance.owner->globals.assign(instance.globals.begin(), instance.globals.end());
        }
        std::memcpy(instance.globals.data(), (kernel.started ? kernel.globals : instance.initial).data(),
                    instance.globals.size());
        instance.owner = &kernel;
        kernel.started = true;
    }

    void resume(Kernel& kernel) {
        if (kernel.instance->owner != &kernel) {
            swap_globals(kernel);
        }
        const Launch& launch = *kernel.core->launch;
        const u64 begin = launch.tracing ? launch.now() : 0;
        const bool was_polling = kernel.status == Status::polling;
        kernel.status = Status::ready;
        running.store(&kernel, std::memory_order_relaxed);
        kernel.fiber.resume();
        running.store(nullptr, std::memory_order_relaxed);
        if (launch.races != nullptr) {
            launch.races->pause(kernel);
        }
        if (kernel.status == Status::ended) {
            kernel.instance->owner = nullptr;
            report_crash(kernel);
        }
        if (launch.tracing && !(was_polling && kernel.status == Status::polling)) {
            ledger.note({begin, launch.now(), kernel.core->index, kernel.role, kernel.status,
                         is_blocked_on_buffer(kernel) ? kernel.blocked_on->spec : nullptr, 0, kernel.site});
        }
    }

    /// Runs the core's kernels until none gets further, and says whether any did. Polling in vain is not getting
    /// further.
    bool run(Core& core) {
        for (bool moved = false;; moved = true) {
            const u64 before = ledger.progress.load(std::memory_order_relaxed);
            bool unblocked = false;
            for (Kernel& kernel : core.kernels) {
                if (can_move(kernel) && core.index < core.launch->limit.load(std::memory_order_relaxed)) {
                    const bool was_polling = kernel.status == Status::polling;
                    resume(kernel);
                    unblocked = unblocked || !was_polling || kernel.status != Status::polling;
                }
            }
            if (!unblocked && ledger.progress.load(std::memory_order_relaxed) == before) {
                return moved;
            }
        }
    }

    /// Under a seed: some of the core's kernels take a step, and some of its transfers land.
    bool run_by_chance(Core& core, std::mt19937_64& random) {
        const u64 before = ledger.progress.load(std::memory_order_relaxed);
        const std::size_t first = random() % core.kernels.size();
        bool moved = false;
        for (std::size_t i = 0; i < core.kernels.size() && !core.launch->failed(); ++i) {
            Kernel& kernel = core.kernels[(first + i) % core.kernels.size()];
            for (Noc& noc : kernel.nocs) {
                moved = land_by_chance(noc, random, kernel.lag) || moved;
            }
            if (can_move(kernel)) {
                const bool was_polling = kernel.status == Status::polling;
                if (random() % kernel.sloth == 0) {
                    resume(kernel);
                }
                moved = moved || !was_polling || kernel.status != Status::polling;
            }
        }
        return moved || ledger.progress.load(std::memory_order_relaxed) != before;
    }

    /// Frees waiting core `i` for reuse if its kernels have all returned.
    bool retire(std::size_t i) {
        Core& core = *waiting_[i];
        const auto done = [](const Kernel& k) { return k.status == Status::ended || k.status == Status::absent; };
        if (!std::all_of(core.kernels.begin(), core.kernels.end(), done) || core.index >= core.launch->limit) {
            return false;
        }
        try {
            core.launch->plan.firmware.end_core(core);
        } catch (const KernelFault&) {
            core.launch->fail(core.index, std::current_exception());
        }
        core.launch->give_up_window(core.index);
        ledger.stats.busy_cores += core.busy ? 1 : 0;
        spare_.push_back(std::move(waiting_[i]));
        waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(i));
        return true;
    }

    unsigned thread_;
    std::vector<std::unique_ptr<Core>> waiting_;
    std::vector<std::unique_ptr<Core>> spare_;
};

}  // namespace sluice::detail::emu
