// A plan as dictionaries, whose keys are the names of the fields in host/program.hpp.
#pragma once

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <sluice/host/plan.hpp>

#include "bindings.hpp"

namespace sluice::detail::python {

/// For each core: its coordinates, its numbers, and a (position, tensor) pair wherever an address is to be added.
inline nb::list arguments_of(const KernelSpec& kernel) {
    nb::list cores;
    for (const auto& [core, arguments] : kernel.args) {
        nb::list numbers;
        nb::list addresses;
        for (const Argument& argument : arguments) {
            if (argument.tensor) {
                addresses.append(nb::make_tuple(numbers.size(), *argument.tensor));
            }
            numbers.append(argument.value);
        }
        cores.append(nb::make_tuple(nb::make_tuple(core.x, core.y), numbers, addresses));
    }
    return cores;
}

inline nb::dict from(const KernelSpec& kernel) {
    nb::dict fields;
    fields["processor"] = name_of(kernel.processor);
    fields["cores"] = from(kernel.cores);
    fields["file"] = kernel.file.empty() ? nb::none() : nb::cast(std::filesystem::absolute(kernel.file));
    fields["source"] = kernel.source;
    fields["compile_args"] = kernel.compile_args;
    fields["defines"] = kernel.defines;
    fields["include_dirs"] = kernel.include_dirs;
    fields["args"] = arguments_of(kernel);
    fields["fp32_dest"] = kernel.compute.fp32_dest;
    fields["full_sync"] = kernel.compute.full_sync;
    fields["fidelity"] = static_cast<int>(kernel.compute.fidelity);
    fields["approximate"] = kernel.compute.approximate;
    return fields;
}

inline nb::dict from(const CircularBufferSpec& buffer) {
    nb::dict fields;
    fields["index"] = buffer.index;
    fields["name"] = buffer.name;
    fields["cores"] = from(buffer.cores);
    fields["dtype"] = name_of(buffer.dtype);
    fields["page_bytes"] = buffer.page_bytes;
    fields["pages"] = buffer.pages;
    fields["unpack_to_dest"] = buffer.unpack_to_dest;
    fields["tensor"] = buffer.tensor;
    return fields;
}

inline nb::dict from(const SemaphoreSpec& semaphore) {
    nb::dict fields;
    fields["cores"] = from(semaphore.cores);
    fields["initial_value"] = semaphore.initial_value;
    return fields;
}

template <class T>
nb::list from_each(const std::vector<T>& all) {
    nb::list list;
    for (const T& each : all) {
        list.append(from(each));
    }
    return list;
}

inline nb::dict from(const Plan& plan) {
    nb::list programs;
    for (const Program& program : plan.programs()) {
        nb::dict fields;
        fields["name"] = program.name;
        fields["kernels"] = from_each(program.kernels);
        fields["buffers"] = from_each(program.buffers);
        fields["semaphores"] = from_each(program.semaphores);
        programs.append(fields);
    }
    nb::dict fields;
    fields["tensors"] = from_each(plan.tensors());
    fields["results"] = plan.results();
    fields["programs"] = programs;
    return fields;
}

}  // namespace sluice::detail::python
