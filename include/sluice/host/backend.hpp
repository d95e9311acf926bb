// What a kind of device implements. `Device` checks each request and makes one call at a time.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/tensor_spec.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace sluice::detail {

/// One tensor's memory, freed on destruction. The host sees its pages in order, with no gap between them.
class Storage {
public:
    virtual ~Storage() = default;
    virtual std::uint32_t address() const = 0;
    virtual void write(std::span<const std::byte> pages) = 0;
    virtual void read(std::span<std::byte> pages) = 0;
};

/// A program with its kernels compiled.
class Executable {
public:
    virtual ~Executable() = default;
    /// Returns when every kernel has ended. `tensors` come from the same backend.
    virtual void launch(std::span<Storage* const> tensors) = 0;
};

/// It outlives every `Storage` and `Executable` that it made.
class Backend {
public:
    virtual ~Backend() = default;
    virtual const Chip& chip() const = 0;
    virtual std::unique_ptr<Storage> allocate(const TensorSpec& spec) = 0;
    virtual std::unique_ptr<Executable> compile(const Program& program) = 0;
    /// Called by a thread that waits for its turn, while another one uses the backend. An exception ends the wait.
    virtual void poll() const {}
};

}  // namespace sluice::detail
