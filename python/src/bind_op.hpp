// An erased op: its parameters, a call on one of our devices, and its plan as Python values for TT-NN.
#pragma once

#include <sluice/python/declaration.hpp>

#include <memory>
#include <string>
#include <variant>

#include "bindings.hpp"
#include "plan_to_python.hpp"

namespace sluice::detail::python {

/// In the order of `Value`'s alternatives.
inline constexpr std::array<const char*, std::variant_size_v<Value>> kind_names{
    "none", "tensor", "bool", "int", "float", "str", "layout", "dtype", "precision", "ints", "floats"};

inline nb::object from(const Value& value) {
    return std::visit(
        []<class T>(const T& held) -> nb::object {
            if constexpr (std::is_same_v<T, std::monostate> || std::is_same_v<T, Operand>) {
                return nb::none();
            } else if constexpr (std::is_enum_v<T>) {
                return nb::str(name_of(held));
            } else if constexpr (requires { held.capacity(); } && !std::is_same_v<T, std::string>) {
                return nb::tuple(nb::cast(held));
            } else {
                return nb::cast(held);
            }
        },
        value);
}

/// Of a tensor, which is one of ours or a description, only the description is kept.
inline Value to_value(const Parameter& parameter, nb::handle given) {
    return std::visit(
        [&]<class T>(const T&) -> Value {
            if constexpr (std::is_same_v<T, std::monostate>) {
                return {};
            } else if constexpr (std::is_same_v<T, Operand>) {
                return Operand(nb::isinstance<nb::tuple>(given) ? to_spec(given)
                                                                : nb::cast<Held<Tensor>&>(given)->spec());
            } else if constexpr (std::is_same_v<T, Layout>) {
                return named(given, Layout::tile);
            } else if constexpr (std::is_same_v<T, Precision>) {
                return named(given, Precision::fast);
            } else if constexpr (std::is_same_v<T, DataType>) {
                return to_dtype(given);
            } else {
                return Value(std::in_place_type<T>, nb::cast<T>(given));
            }
        },
        given.is_none() && parameter.nullable ? Value() : parameter.kind);
}

/// `cores` is a count, or rectangles.
inline RunOptions to_options(nb::handle memory, nb::handle cores) {
    const bool is_count = nb::isinstance<nb::int_>(cores);
    return {memory.is_none() ? std::nullopt : std::optional(to_memory(memory)),
            is_count ? nb::cast<std::uint32_t>(cores) : 0, is_count ? std::nullopt : std::optional(to_cores(cores))};
}

/// One call of an op, with nothing of Python's in it.
struct Call {
    Call(const Declaration& declared, const nb::list& arguments, RunOptions chosen, std::int64_t device)
        : op(&declared), options(std::move(chosen)) {
        require(arguments.size() == op->parameters.size(), op->name, " has ", op->parameters.size(), " parameters");
        KeyMaker maker(op, options, device);
        values.reserve(op->parameters.size());
        for (const Parameter& parameter : op->parameters) {
            values.push_back(to_value(parameter, arguments[values.size()]));
            if (!parameter.is_per_call) {
                std::visit([&](const auto& held) { maker.add(held); }, values.back());
            }
        }
        key = maker.key();
        if (op->per_call != nullptr) {
            per_call = op->per_call(values);
        }
    }

    Plan plan(const Chip& chip, const Circumstances& circumstances) const {
        return op->plan(values, chip, options, circumstances);
    }

    PreparedCall prepare(const Device& device) const {
        return {device, key, per_call, [&](const Circumstances& now) { return plan(device.chip(), now); }};
    }

    const Declaration* op;
    RunOptions options;
    std::vector<Value> values;
    CallKey key;
    std::vector<Number> per_call;
};

/// The cache of a runtime in Python, which keeps each plan as an object of its own.
inline void bind_call_cache(nb::module_& module) {
    using Cache = CallCache<nb::object>;
    nb::class_<Cache>(module, "CallCache")
        .def(nb::init<>())
        .def("__len__", &Cache::size)
        .def("find",
             [](Cache& self, const Call& call, std::uint32_t free_l1) {
                 const std::shared_ptr<nb::object> found = self.find(call.key, free_l1);
                 return found ? *found : nb::none();
             })
        .def("plan",
             [](const Cache& self, const Call& call, nb::handle described, std::uint32_t free_l1) {
                 const Chip chip{named(described[0], Arch::blackhole),
                                 nb::cast<std::vector<std::uint32_t>>(described[1]),
                                 nb::cast<std::vector<std::uint32_t>>(described[2]),
                                 nb::cast<std::uint32_t>(described[3]),
                                 nb::cast<bool>(described[4]),
                                 nb::cast<std::uint32_t>(described[5])};
                 const Circumstances circumstances = self.circumstances(call.key, free_l1);
                 return from(without_gil([&] { return call.plan(chip, circumstances); }));
             })
        .def("add",
             [](Cache& self, const Call& call, std::uint32_t l1_bytes, std::size_t programs, nb::object planned) {
                 self.add(call.key, l1_bytes, programs, std::make_shared<nb::object>(std::move(planned)));
             })
        .def("clear", [](Cache& self) { self = {}; })
        .def("drop", [](Cache& self, const Call& call) { self.drop(call.key); });
}

struct ErasedOp {
    const Declaration* declaration;
};

inline void bind_op(nb::module_& module) {
    nb::class_<ErasedOp>(module, "Op")
        .def("__init__",
             [](ErasedOp* self, nb::handle capsule) {
                 if (PyCapsule_IsValid(capsule.ptr(), capsule_name) == 0) {
                     throw nb::import_error("this module was built for another release of sluice: build it again");
                 }
                 new (self)
                     ErasedOp{static_cast<const Declaration*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name))};
             })
        .def("names", [](ErasedOp op) { return nb::make_tuple(op.declaration->name, op.declaration->alias); })
        .def("doc", [](ErasedOp op) { return op.declaration->doc; })
        .def("results", [](ErasedOp op) { return op.declaration->results; })
        .def("parameters", [](ErasedOp op) {
            nb::list all;
            for (const Parameter& each : op.declaration->parameters) {
                all.append(nb::make_tuple(each.name, kind_names[each.kind.index()], from(each.default_value),
                                          each.required, each.nullable, each.arrival.float32, each.arrival.tiled,
                                          each.arrival.mask, each.arrival.epsilon, each.arrival.flag));
            }
            return all;
        });

    nb::class_<Call>(module, "Call")
        .def(
            "__init__",
            [](Call* self, ErasedOp op, const nb::list& arguments, nb::handle memory, nb::handle cores,
               std::int64_t device) { new (self) Call(*op.declaration, arguments, to_options(memory, cores), device); },
            nb::arg("op"), nb::arg("arguments"), nb::arg("memory").none(), nb::arg("cores"), nb::arg("device") = 0)
        .def("per_call", [](const Call& self) { return words_of(self.per_call); })
        .def("prepare",
             [](const Call& self, Held<Device>& device) {
                 return without_gil([&] { return self.prepare(*device).compiled().results; });
             })
        .def("run", [](const Call& self, const nb::list& tensors) {
            std::vector<Tensor> inputs;
            for (const nb::handle tensor : tensors) {
                inputs.push_back(*nb::cast<Held<Tensor>&>(tensor));
            }
            auto [positions, warning, results] = without_gil([&] {
                PreparedCall call = self.prepare(inputs.at(0).device());
                return std::tuple{call.compiled().results, call.compiled().warning, call.run(inputs)};
            });
            nb::list placed;
            for (std::size_t i = 0; i < results.size(); ++i) {
                placed.append(nb::make_tuple(positions[i], Held(std::move(results[i]))));
            }
            return nb::make_tuple(placed, warning);
        });
    bind_call_cache(module);
}

}  // namespace sluice::detail::python
