// A chip that holds tensors and runs programs.
#pragma once

#include <sluice/host/backend.hpp>
#include <sluice/host/chip.hpp>
#include <sluice/host/program_cache.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

namespace sluice {

namespace detail {

struct DeviceState {
    std::unique_ptr<Backend> backend;
    ProgramCache cache;  // after the backend, so that it ends first
    std::recursive_mutex mutex;
};

}  // namespace detail

/// A handle, from `open_emulator` or `open_metalium`. The device closes when its last handle and its last tensor are
/// gone. Threads may share it; their calls take turns.
class Device {
public:
    explicit Device(std::unique_ptr<detail::Backend> backend) : state_(std::make_shared<detail::DeviceState>()) {
        state_->backend = std::move(backend);
    }

    const Chip& chip() const { return state_->backend->chip(); }

    /// How many calls of ops the program cache holds, each with its own shapes and options.
    std::size_t program_cache_size() const {
        const std::scoped_lock lock(state_->mutex);
        return state_->cache.size();
    }

    bool operator==(const Device&) const = default;

private:
    friend detail::DeviceState& state_of(const Device& device) { return *device.state_; }

    std::shared_ptr<detail::DeviceState> state_;
};

}  // namespace sluice
