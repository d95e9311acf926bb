// Lets the race check use several threads for as long as the cores keep to themselves.
//
// What the check knows of a core is touched only by the thread that runs it, until a transfer reaches another core or
// two meet in DRAM. From then on the threads take turns.
#pragma once

#include <atomic>
#include <shared_mutex>

namespace sluice::detail::emu::races {

class Gate {
public:
    /// A thread holds one while it runs a core. `gate` is null if there is no race check.
    class Turn {
    public:
        Turn(Gate* gate, unsigned worker) : gate_(gate) {
            if (gate_ != nullptr) {
                worker_ = worker;
                is_shared_ = !gate_->is_narrow_.load();
                is_shared_ ? gate_->mutex_.lock_shared() : gate_->mutex_.lock();
            }
        }
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn() {
            if (gate_ != nullptr) {
                is_shared_ ? gate_->mutex_.unlock_shared() : gate_->mutex_.unlock();
                is_shared_ = false;
            }
        }

    private:
        Gate* gate_;
    };

    /// Waits until the other threads have ended their turns.
    void be_alone() {
        if (is_shared_) [[unlikely]] {
            is_shared_ = false;
            is_narrow_ = true;
            mutex_.unlock_shared();
            mutex_.lock();
        }
    }

    /// The number of the thread whose turn this is.
    static unsigned worker() { return worker_; }

private:
    [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_shared_ = false;
    [[gnu::tls_model("initial-exec")]] static inline thread_local unsigned worker_ = 0;

    std::shared_mutex mutex_;
    std::atomic<bool> is_narrow_{false};
};

}  // namespace sluice::detail::emu::races
