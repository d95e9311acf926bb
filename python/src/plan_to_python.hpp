// A plan as Python values. Its programs have the form that host/serialise.hpp describes, with each path as a `Path`.
#pragma once

#include <nanobind/stl/filesystem.h>
#include <sluice/host/compiler/fingerprint.hpp>
#include <sluice/host/plan.hpp>
#include <sluice/host/serialise.hpp>

#include "bindings.hpp"

namespace sluice::detail::python {

inline nb::object python_value(const nlohmann::json& json) {
    using Kind = nlohmann::json::value_t;
    switch (json.type()) {
        case Kind::boolean: return nb::cast(json.get<bool>());
        case Kind::number_integer: return nb::cast(json.get<std::int64_t>());
        case Kind::number_unsigned: return nb::cast(json.get<std::uint64_t>());
        case Kind::number_float: return nb::cast(json.get<double>());
        case Kind::string: return nb::cast(json.get<std::string>());
        case Kind::binary: return nb::cast(deserialise<std::filesystem::path>(json));
        case Kind::array: {
            nb::list list;
            for (const nlohmann::json& element : json) {
                list.append(python_value(element));
            }
            return list;
        }
        case Kind::object: {
            nb::dict fields;
            for (const auto& field : json.items()) {
                fields[field.key().c_str()] = python_value(field.value());
            }
            return fields;
        }
        default: return nb::none();
    }
}

inline nb::dict from(const Plan& plan) {
    nb::list tensors;
    for (const TensorSpec& spec : plan.tensors()) {
        tensors.append(from(spec));
    }
    nb::dict fields;
    fields["tensors"] = tensors;
    fields["results"] = plan.results();
    fields["warning"] = plan.warning();
    fields["l1_bytes"] = plan.l1_bytes();
    fields["splits"] = python_value(serialise(plan.splits()));
    std::vector<Program> programs = plan.programs();
    std::ranges::for_each(programs, add_fingerprints);
    fields["programs"] = python_value(serialise(programs));
    return fields;
}

}  // namespace sluice::detail::python
