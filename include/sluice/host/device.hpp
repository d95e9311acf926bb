// A chip that holds tensors and runs programs.
#pragma once

#include <sluice/host/backend.hpp>
#include <sluice/host/call_cache.hpp>
#include <sluice/host/chip.hpp>
#include <sluice/host/error.hpp>

#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace sluice {

namespace detail {

/// What the handles of one device share. A forked child has a copy of it, but none of its threads and processes, and
/// maybe a lock that no thread will release. So a child may neither use that copy nor destroy it.
class DeviceState {
public:
    /// The right to use the backend and the cache, which one thread has at a time.
    class Turn {
    public:
        /// Waits for other threads' turns, and lets the backend look for an interrupt meanwhile.
        explicit Turn(DeviceState& state) : state_(state), lock_(state.mutex_, std::try_to_lock) {
            if (state.is_inherited()) {
                throw DeviceError("a forked process cannot use its parent's device or tensors: open a new device");
            }
            constexpr std::chrono::milliseconds step{20};
            while (!lock_ && !lock_.try_lock_until(std::chrono::system_clock::now() + step)) {
                state.backend_->poll();
            }
            state.free_dropped();
        }

        Backend& backend() const { return *state_.backend_; }
        CallCache<CompiledCall>& cache() const { return state_.cache_; }

    private:
        DeviceState& state_;
        std::unique_lock<std::recursive_timed_mutex> lock_;
    };

    static std::shared_ptr<DeviceState> open(std::unique_ptr<Backend> backend) {
        return {new DeviceState(std::move(backend)), [](const DeviceState* state) {
                    if (!state->is_inherited()) {
                        delete state;
                    }
                }};
    }

    const Chip& chip() const { return backend_->chip(); }

    /// Frees a tensor's memory. It never waits: if another thread has the device, the next turn frees it.
    void drop(std::unique_ptr<Storage> storage) {
        if (is_inherited()) {
            static_cast<void>(storage.release());  // NOLINT(bugprone-unused-return-value): the parent owns it
        } else if (const std::unique_lock turn(mutex_, std::try_to_lock); turn) {
            storage.reset();
        } else {
            const std::scoped_lock lock(dropping_);
            dropped_.push_back(std::move(storage));
        }
    }

private:
    explicit DeviceState(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

    bool is_inherited() const { return ::getpid() != owner_; }

    void free_dropped() {
        std::vector<std::unique_ptr<Storage>> freed;  // after the lock has ended
        const std::scoped_lock lock(dropping_);
        freed.swap(dropped_);
    }

    std::unique_ptr<Backend> backend_;  // first, so that it ends last
    CallCache<CompiledCall> cache_;
    std::vector<std::unique_ptr<Storage>> dropped_;
    std::recursive_timed_mutex mutex_;
    std::mutex dropping_;
    pid_t owner_ = ::getpid();
};

using Turn = DeviceState::Turn;

}  // namespace detail

/// A handle, from `open_emulator` or `open_metalium`. The device closes when its last handle and its last tensor are
/// gone. Threads may share it; their calls take turns. A forked process must open its own.
class Device {
public:
    explicit Device(std::unique_ptr<detail::Backend> backend) : state_(detail::DeviceState::open(std::move(backend))) {}

    const Chip& chip() const { return state_->chip(); }

    /// How many calls of ops the program cache holds, each with its own shapes and options.
    std::size_t program_cache_size() const { return detail::Turn(*state_).cache().size(); }

    bool operator==(const Device&) const = default;

private:
    friend detail::DeviceState& state_of(const Device& device) { return *device.state_; }

    std::shared_ptr<detail::DeviceState> state_;
};

}  // namespace sluice
