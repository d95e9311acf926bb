// Runs a program that was put together by hand. Ops go through `run` in op.hpp, which caches theirs.
#pragma once

#include <sluice/host/device.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/tensor.hpp>
#include <sluice/host/validate.hpp>

#include <vector>

namespace sluice {

namespace detail {

inline std::vector<Storage*> storages_on(const Device& device, const std::vector<Tensor>& tensors) {
    std::vector<Storage*> storages;
    for (const Tensor& tensor : tensors) {
        require(tensor.device() == device, "tensor ", storages.size(), " is on another device");
        storages.push_back(&storage_of(tensor));
    }
    return storages;
}

}  // namespace detail

/// Compiles `program`, runs it and returns when it has ended. Its arguments and CBs name `tensors` by position.
inline void launch(const Device& device, const Program& program, const std::vector<Tensor>& tensors = {}) {
    detail::validate(program, device.chip());
    const std::uint32_t needed = detail::tensors_needed(program);
    require(tensors.size() >= needed, "the program uses ", needed, " tensors, and got ", tensors.size());
    const std::vector<detail::Storage*> storages = detail::storages_on(device, tensors);
    const detail::Turn turn(state_of(device));
    turn.backend().compile(program)->launch(storages, {});
}

}  // namespace sluice
