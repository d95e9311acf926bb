// An erased op: its parameters, a call on one of our devices, and its plan as Python values for TT-NN.
#pragma once

#include <sluice/python/declaration.hpp>

#include <mutex>
#include <sstream>
#include <string>
#include <variant>

#include "bindings.hpp"
#include "plan_to_python.hpp"

namespace sluice::detail::python {

/// In the order of `Value`'s alternatives.
inline constexpr std::array<const char*, std::variant_size_v<Value>> kind_names{
    "none", "tensor", "bool", "int", "float", "str", "layout", "dtype", "ints", "floats"};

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

/// A tensor is one of ours, or the description of one that TT-NN owns.
inline Value to_value(const Parameter& parameter, nb::handle given) {
    return std::visit(
        [&]<class T>(const T&) -> Value {
            if constexpr (std::is_same_v<T, std::monostate>) {
                return {};
            } else if constexpr (std::is_same_v<T, Operand>) {
                return nb::isinstance<nb::tuple>(given) ? Operand(to_spec(given))
                                                        : Operand(*nb::cast<Held<Tensor>&>(given));
            } else if constexpr (std::is_same_v<T, Layout>) {
                return named(given, Layout::tile);
            } else if constexpr (std::is_same_v<T, DataType>) {
                return named(given, DataType::uint32);
            } else {
                return Value(std::in_place_type<T>, nb::cast<T>(given));
            }
        },
        given.is_none() && parameter.nullable ? Value() : parameter.kind);
}

/// One call of an op, with nothing of Python's in it.
class Call {
public:
    Call(const Declaration& op, const nb::list& arguments, nb::handle memory, std::uint32_t cores)
        : op_(&op), options_{memory.is_none() ? std::nullopt : std::optional(to_memory(memory)), cores} {
        require(arguments.size() == op.parameters.size(), op.name, " has ", op.parameters.size(), " parameters");
        for (const Parameter& parameter : op.parameters) {
            values_.push_back(to_value(parameter, arguments[values_.size()]));
        }
    }

    /// Two calls with the same key have the same plan on one chip.
    std::string key() const {
        std::ostringstream key;
        key << static_cast<const void*>(op_);
        for (const Value& value : values_) {
            std::visit([&](const auto& held) { describe(key << ' ', held); }, value);
        }
        describe(key, options_);
        return key.str();
    }

    Plan plan(const Chip& chip) const { return op_->plan(values_, chip, options_); }

    /// The caller has put all tensors on one device.
    Tensor run() const {
        std::vector<Tensor> inputs;
        for (const Value& value : values_) {
            if (const auto* operand = std::get_if<Operand>(&value)) {
                inputs.push_back(tensor_of(*operand).value());
            }
        }
        const Device& device = inputs.at(0).device();
        DeviceState& state = state_of(device);
        const std::scoped_lock lock(state.mutex);
        return execute(
            state.cache.get(key(), [&] { return compile(plan(device.chip()), inputs.size(), *state.backend); }),
            inputs);
    }

private:
    const Declaration* op_;
    RunOptions options_;
    std::vector<Value> values_;
};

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
        .def("parameters", [](ErasedOp op) {
            nb::list all;
            for (const Parameter& each : op.declaration->parameters) {
                all.append(nb::make_tuple(each.name, kind_names[each.kind.index()], from(each.default_value),
                                          each.required, each.nullable, each.float32));
            }
            return all;
        });

    nb::class_<Call>(module, "Call")
        .def(
            "__init__",
            [](Call* self, ErasedOp op, const nb::list& arguments, nb::handle memory, std::uint32_t cores) {
                new (self) Call(*op.declaration, arguments, memory, cores);
            },
            nb::arg("op"), nb::arg("arguments"), nb::arg("memory").none(), nb::arg("cores"))
        .def("key", &Call::key)
        .def("plan", [](const Call& self, nb::handle described) {
            const Chip chip{named(described[0], Arch::blackhole), nb::cast<std::vector<std::uint32_t>>(described[1]),
                            nb::cast<std::vector<std::uint32_t>>(described[2]), nb::cast<std::uint32_t>(described[3])};
            return from(without_gil([&] { return self.plan(chip); }));
        });

    // A function, so that the call's share of its tensors ends here, while Python's own keeps them alive.
    module.def(
        "run",
        [](ErasedOp op, const nb::list& arguments, nb::handle memory, std::uint32_t cores) {
            const Call call(*op.declaration, arguments, memory, cores);
            return Held(without_gil([&] { return call.run(); }));
        },
        nb::arg("op"), nb::arg("arguments"), nb::arg("memory").none(), nb::arg("cores"));
}

}  // namespace sluice::detail::python
