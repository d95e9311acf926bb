// Spreads a launch over threads, and ends it when it is done, stuck or interrupted.
#pragma once

#include <sluice/emulator/core/signals.hpp>
#include <sluice/emulator/core/worker.hpp>
#include <sluice/emulator/reports/observe.hpp>
#include <sluice/host/compiler/job.hpp>

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace sluice::detail::emu {

inline EmulatorOptions with_threads(EmulatorOptions options) {
    cpu_set_t cpus;
    if (options.threads == 0) {
        const bool known = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
        options.threads = known ? static_cast<unsigned>(CPU_COUNT(&cpus)) : 1;
    }
    const bool blackhole = options.arch == Arch::blackhole;
    options.threads = std::min(options.threads, grid_width(blackhole) * grid_height(blackhole));
    return options;
}

/// Under the race check, threads would only take turns once cores reach each other.
inline unsigned threads_for(const Launch& launch) {
    const bool cores_may_meet = !launch.windows_are_alike || !launch.plan.program.semaphores.empty();
    return launch.random || (launch.options.races && cores_may_meet) ? 1 : launch.options.threads;
}

/// Workers run the kernels. The calling thread only watches them, so that it can end a spin and see an interrupt.
class Scheduler {
public:
    Scheduler() = default;
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;
    ~Scheduler() {
        {
            const std::scoped_lock lock(mutex_);
            closing_ = true;
        }
        for (Thread& thread : threads_) {
            thread.wake.notify_one();
            thread.thread.join();
        }
    }

    /// Leaves the problem that ended `launch`, if any, in its `error`.
    Record run(Launch& launch) {
        const auto races = launch.options.races ? std::make_unique<races::Checker>(launch) : nullptr;
        launch.races = races.get();
        const auto forget = [](Scheduler* self) { self->for_each_worker([](Worker& worker) { worker.reset(); }); };
        const std::unique_ptr<Scheduler, decltype(forget)> at_exit(this, forget);
        run_cores(launch);
        if (races && !launch.error) {
            races->finish();
        }
        Record record;
        for_each_worker([&](const Worker& worker) { record.add(worker.ledger); });
        return record;
    }

private:
    void run_cores(Launch& launch) {
        const Handlers handlers;
        std::unique_lock lock(mutex_);
        const std::size_t count = std::min<std::size_t>(threads_for(launch), launch.plan.active.size());
        while (threads_.size() < count) {
            Thread& thread = threads_.emplace_back(static_cast<unsigned>(threads_.size()));
            try {
                thread.thread = std::thread([this, &thread] { serve(thread); });
            } catch (...) {
                threads_.pop_back();
                throw;
            }
        }
        launch_ = &launch;
        used_ = working_ = count;
        resting_ = 0;
        for (std::size_t i = 0; i < count; ++i) {
            threads_[i].has_work = true;
        }
        lock.unlock();
        for (std::size_t i = 0; i < count; ++i) {
            threads_[i].wake.notify_one();
        }
        lock.lock();
        const bool spun = watch(launch, lock);
        std::vector<const Core*> stuck;
        std::vector<const Ledger*> ledgers;
        for_each_worker([&](const Worker& worker) {
            ledgers.push_back(&worker.ledger);
            for (const std::unique_ptr<Core>& core : worker.waiting()) {
                stuck.push_back(core.get());
            }
        });
        if (!launch.error && !stuck.empty()) {
            launch.error = std::make_exception_ptr(hang_report(stuck, ledgers));
        } else if (!launch.error && spun && launch.next <= launch.plan.active.size()) {
            const std::string& program = launch.plan.program.name;
            launch.error = std::make_exception_ptr(KernelFault(
                Rule::endless_spin, concat("the watchdog ended the launch", program.empty() ? "" : " of ", program)));
        }
    }

    template <class Visit>
    void for_each_worker(const Visit& visit) {
        for (std::size_t i = 0; i < used_; ++i) {
            visit(threads_[i].worker);
        }
    }

    struct Thread {
        explicit Thread(unsigned index) : worker(index) {}

        Worker worker;
        Mapping signal_stack{SignalStack::bytes};
        bool has_work = false;
        u64 seen = 0;  ///< Its progress at the last tick.
        std::condition_variable wake;
        std::thread thread;
    };

    static constexpr std::chrono::milliseconds tick{2};
    static constexpr std::chrono::microseconds glance{100};  ///< How often a resting worker looks for a signal.

    /// Waits for the workers, and says whether the watchdog stopped them. It counts ticks, not the clock, so a process
    /// that was suspended is not taken for a spin.
    bool watch(Launch& launch, std::unique_lock<std::mutex>& lock) {
        // A kernel that is watched gives up its turn by itself when it polls, and a nudge would make its order vary.
        const std::chrono::milliseconds patience{watches_kernels(launch.options) ? 500 : 0};
        bool spun = false;
        std::chrono::milliseconds idle{0};
        for (u64 ticks = 1; !done_.wait_for(lock, tick, [&] { return working_ == 0; }); ++ticks) {
            idle += tick;
            for (std::size_t i = 0; i < used_; ++i) {
                Thread& thread = threads_[i];
                const u64 progress = thread.worker.ledger.progress.load(std::memory_order_relaxed);
                const bool moved = std::exchange(thread.seen, progress) != progress;
                idle = moved ? std::chrono::milliseconds{0} : idle;
                if (((!moved && idle >= patience) || launch.failed()) && thread.has_work) {
                    pthread_kill(thread.thread.native_handle(), nudge_signal);
                }
            }
            if (idle > launch.options.watchdog) {
                spun = true;
                const std::scoped_lock failing(launch.mutex);
                launch.limit = 0;
            }
            if (ticks % 8 == 0 && launch.limit != 0) {
                lock.unlock();
                try {
                    stop_if_interrupted(launch.options.interrupted);
                } catch (...) {
                    launch.fail(0, std::current_exception());
                }
                lock.lock();
            }
        }
        return spun;
    }

    void serve(Thread& thread) {
        const SignalStack stack(thread.signal_stack);
        adopt_thread(thread.worker);
        std::unique_lock lock(mutex_);
        while (thread.wake.wait(lock, [&] { return thread.has_work || closing_; }), !closing_) {
            Launch& launch = *launch_;
            lock.unlock();
            try {
                work(thread.worker, launch);
            } catch (...) {
                launch.fail(0, std::current_exception());
            }
            lock.lock();
            thread.has_work = false;
            if (--working_ == 0) {
                lock.unlock();
                done_.notify_one();
                lock.lock();
            } else if (resting_ == working_) {
                end_rest(launch);
            }
        }
    }

    void work(Worker& worker, Launch& launch) {
        worker.start_cores(launch, used_);
        while (!worker.waiting().empty() && !launch.failed()) {
            if (!worker.take_turns(launch) && !rest(worker, launch)) {
                return;
            }
        }
    }

    /// Waits until a signal releases one of the worker's kernels, or no other worker can move either. Says whether to
    /// go on.
    bool rest(const Worker& worker, Launch& launch) {
        std::unique_lock lock(mutex_);
        const u64 round = round_;
        if (++resting_ == working_) {
            end_rest(launch);
        }
        while (!rested_.wait_for(lock, glance, [&] { return round_ != round; })) {
            if (worker.any_signalled()) {
                --resting_;
                return true;
            }
        }
        return goes_on_;
    }

    /// All workers rest, so their cores are safe to touch. Writes in flight land now; with none, it is a deadlock.
    void end_rest(const Launch& launch) {
        bool can = false;
        bool signalled = false;
        for_each_worker([&](const Worker& worker) {
            can = can || worker.any_can_move();
            signalled = signalled || worker.any_signalled();
        });
        if (!signalled) {
            for_each_worker([&](Worker& worker) { can = worker.end_delays() || can; });
        }
        goes_on_ = can && !launch.failed();
        resting_ = 0;
        ++round_;
        rested_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable done_;
    std::condition_variable rested_;
    std::deque<Thread> threads_;
    Launch* launch_ = nullptr;
    std::size_t used_ = 0;
    std::size_t working_ = 0;
    std::size_t resting_ = 0;
    u64 round_ = 0;
    bool goes_on_ = false;
    bool closing_ = false;
};

}  // namespace sluice::detail::emu
