// A tensor on a device.
#pragma once

#include <sluice/host/device.hpp>
#include <sluice/host/encoding.hpp>
#include <sluice/host/tensor_spec.hpp>
#include <sluice/host/validate.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace sluice {

/// A handle on device memory. Copies share the memory, and the last of them frees it.
class Tensor {
public:
    /// Allocates a tensor and leaves its contents undefined.
    Tensor(Device device, TensorSpec spec) : state_(std::make_shared<State>(std::move(device), std::move(spec))) {}

    /// Allocates a tensor and fills it with `values`, in row-major order, each rounded to the tensor's dtype.
    /// No op may depend on the padding of tiles and shards, so it holds NaN unless you say otherwise.
    Tensor(Device device, TensorSpec spec, std::span<const float> values,
           float padding = std::numeric_limits<float>::quiet_NaN())
        : Tensor(std::move(device), std::move(spec)) {
        write_pages(detail::encode(state_->spec, values, padding));
    }

    const Device& device() const { return state_->device; }
    const TensorSpec& spec() const { return state_->spec; }
    const Shape& shape() const { return state_->spec.shape; }

    /// Where the tensor starts in each of its banks.
    std::uint32_t address() const { return state_->storage->address(); }

    /// The elements, in row-major order.
    std::vector<float> to_vector() const { return detail::decode(spec(), read_pages()); }

    /// The same for a tensor of integers, such as a pool's indices.
    std::vector<std::int64_t> to_integers() const { return detail::decode<std::int64_t>(spec(), read_pages()); }

    /// The bytes of all pages, in order and with no gap between them.
    std::vector<std::byte> read_pages() const {
        std::vector<std::byte> pages(state_->bytes);
        const detail::Turn turn(state_of(device()));
        state_->storage->read(pages);
        return pages;
    }

    void write_pages(std::span<const std::byte> pages) {
        require(pages.size() == state_->bytes, "the tensor's pages take ", state_->bytes, " bytes, not ", pages.size());
        const detail::Turn turn(state_of(device()));
        state_->storage->write(pages);
    }

private:
    struct State {
        State(Device on, TensorSpec described)
            : device(std::move(on)), spec(std::move(described)), bytes(spec.paging().bytes()) {
            detail::check_on_chip(spec.memory, device.chip());
            storage = detail::Turn(state_of(device)).backend().allocate(spec);
        }
        State(const State&) = delete;
        State& operator=(const State&) = delete;
        ~State() { state_of(device).drop(std::move(storage)); }

        Device device;
        TensorSpec spec;
        std::uint64_t bytes;
        std::unique_ptr<detail::Storage> storage;
    };

    friend detail::Storage& storage_of(const Tensor& tensor) { return *tensor.state_->storage; }

    std::shared_ptr<State> state_;
};

}  // namespace sluice
