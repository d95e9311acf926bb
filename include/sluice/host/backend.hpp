// What a kind of device implements. `Device` checks each request and makes one call at a time.
#pragma once

#include <sluice/host/chip.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/tensor_spec.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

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
    /// Returns when every kernel has ended. `tensors` come from the same backend. If `per_call` is empty, those
    /// arguments keep the values that the program has.
    virtual void launch(std::span<Storage* const> tensors, std::span<const std::uint32_t> per_call) = 0;
};

/// What one call of an op comes to: the tensors to allocate after its inputs, and the programs to launch on them all.
struct CompiledCall {
    std::vector<TensorSpec> tensors;
    std::vector<std::uint32_t> results;  ///< Positions among the inputs and `tensors`.
    std::vector<std::unique_ptr<Executable>> programs;
    std::uint32_t l1_bytes = 0;  ///< The most that the CBs of a program take.
    std::string warning;
};

/// It outlives every `Storage` and `Executable` that it made.
class Backend {
public:
    virtual ~Backend() = default;
    virtual const Chip& chip() const = 0;
    /// The bytes of each core's L1 that lie below its lowest tensor.
    virtual std::uint32_t free_l1() const = 0;
    virtual std::unique_ptr<Storage> allocate(const TensorSpec& spec) = 0;
    virtual std::unique_ptr<Executable> compile(const Program& program) = 0;
    /// Called by a thread that waits for its turn, while another one uses the backend. An exception ends the wait.
    virtual void poll() const {}
};

}  // namespace sluice::detail
