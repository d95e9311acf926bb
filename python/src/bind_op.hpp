// An erased op: its parameters, a call on one of our devices, and its plan as Python values for TT-NN.
#pragma once

#include <sluice/python/declaration.hpp>

#include <sstream>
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

/// One call of an op, with nothing of Python's in it.
class Call {
public:
    Call(const Declaration& op, const nb::list& arguments, nb::handle memory, std::uint32_t cores)
        : op_(&op), options_{memory.is_none() ? std::nullopt : std::optional(to_memory(memory)), cores} {
        require(arguments.size() == op.parameters.size(), op.name, " has ", op.parameters.size(), " parameters");
        for (const Parameter& parameter : op.parameters) {
            values_.push_back(to_value(parameter, arguments[values_.size()]));
        }
        std::ostringstream key;
        key << static_cast<const void*>(op_);
        for (const Value& value : values_) {
            std::visit([&](const auto& held) { describe(key << ' ', held); }, value);
        }
        describe(key, options_);
        key_ = key.str();
    }

    /// Two calls with the same key have the same plan on one chip.
    const std::string& key() const { return key_; }

    Plan plan(const Chip& chip) const { return op_->plan(values_, chip, options_); }

    const CompiledCall& prepare(const Turn& turn) const {
        return compiled(turn, key_, [this](const Chip& chip) { return plan(chip); });
    }

private:
    const Declaration* op_;
    RunOptions options_;
    std::vector<Value> values_;
    std::string key_;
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
            [](Call* self, ErasedOp op, const nb::list& arguments, nb::handle memory, std::uint32_t cores) {
                new (self) Call(*op.declaration, arguments, memory, cores);
            },
            nb::arg("op"), nb::arg("arguments"), nb::arg("memory").none(), nb::arg("cores"))
        .def("key", &Call::key)
        .def("plan",
             [](const Call& self, nb::handle described) {
                 const Chip chip{named(described[0], Arch::blackhole),
                                 nb::cast<std::vector<std::uint32_t>>(described[1]),
                                 nb::cast<std::vector<std::uint32_t>>(described[2]),
                                 nb::cast<std::uint32_t>(described[3]), nb::cast<bool>(described[4])};
                 return from(without_gil([&] { return self.plan(chip); }));
             })
        .def("prepare",
             [](const Call& self, Held<Device>& device) {
                 return without_gil([&] {
                     const Turn turn(state_of(*device));
                     return self.prepare(turn).results;
                 });
             })
        .def("run", [](const Call& self, const nb::list& tensors) {
            std::vector<Tensor> inputs;
            for (const nb::handle tensor : tensors) {
                inputs.push_back(*nb::cast<Held<Tensor>&>(tensor));
            }
            auto [positions, warning, results] = without_gil([&] {
                const Turn turn(state_of(inputs.at(0).device()));
                const CompiledCall& call = self.prepare(turn);
                return std::tuple{call.results, call.warning, execute(call, inputs)};
            });
            nb::list placed;
            for (std::size_t i = 0; i < results.size(); ++i) {
                placed.append(nb::make_tuple(positions[i], Held(std::move(results[i]))));
            }
            return nb::make_tuple(placed, warning);
        });
}

}  // namespace sluice::detail::python
