// An op with its type erased. The Python package does all the rest once, so each op adds little code to a module.
#pragma once

#include <sluice/host/op.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace sluice::detail::python {

/// One argument. The first alternative is Python's `None`.
using Value = std::variant<std::monostate, Operand, bool, std::int64_t, double, std::string, Layout, DataType,
                           Precision, std::vector<std::int64_t>, std::vector<double>>;

struct Parameter {
    std::string_view name;
    Value kind;  ///< Holds the alternative that the field takes.
    Value default_value;
    bool required = false;
    bool nullable = false;
    Arrival arrival{};
    bool is_per_call = false;
};

struct Declaration {
    std::string_view name;
    std::string_view alias;
    std::string_view doc;
    std::vector<Parameter> parameters;
    /// Takes one value for each parameter.
    Plan (*plan)(std::span<const Value> values, const Chip& chip, const RunOptions& options,
                 const Circumstances& circumstances) = nullptr;
    std::size_t results = 1;  ///< Zero if they depend on the arguments.
    std::vector<Number> (*per_call)(std::span<const Value> values) = nullptr;  ///< Null if the op has none.
};

/// A module hands its declarations to the package in capsules of this name. Raise the number whenever a type that
/// `Declaration` reaches changes its layout, so that a module built earlier is refused.
inline constexpr const char* capsule_name = "sluice.declaration.6";

template <class Field>
concept MayBeEmpty = std::is_base_of_v<std::optional<typename Field::value_type>, Field>;

template <class Field>
Parameter parameter_for(std::string_view name, const Field& field) {
    if constexpr (MayBeEmpty<Field>) {
        Parameter parameter = parameter_for(name, field.value_or(typename Field::value_type{}));
        parameter.required = is_required<Field>;
        parameter.nullable = !is_required<Field>;
        if (!field.has_value()) {
            parameter.default_value = {};
        }
        return parameter;
    } else {
        static_assert(std::is_constructible_v<Value, std::in_place_type_t<Field>>,
                      "sluice: an op's field must have one of the types that host/op.hpp lists");
        const Value value(std::in_place_type<Field>, field);
        return {name, value, value, std::is_same_v<Field, Operand>};
    }
}

template <class Field>
void assign(Field& field, const Value& value) {
    if constexpr (!MayBeEmpty<Field>) {
        field = std::get<Field>(value);
    } else if (std::holds_alternative<std::monostate>(value)) {
        field.reset();
    } else {
        field.emplace(std::get<typename Field::value_type>(value));
    }
}

template <class Op>
Op filled(std::span<const Value> values) {
    Op op{};
    auto value = values.begin();
    for_each_field(op, [&](std::string_view, auto& field) { assign(field, *value++); });
    return op;
}

template <class Op>
Plan plan_with(std::span<const Value> values, const Chip& chip, const RunOptions& options,
               const Circumstances& circumstances) {
    return make_plan(filled<Op>(values), chip, options, circumstances);
}

template <class Op>
Declaration declare() {
    Declaration declaration{
        Op::name, {}, Op::doc, {}, &plan_with<Op>, most_results<Op> == result_count<Op> ? result_count<Op> : 0};
    if constexpr (requires { Op::alias; }) {
        declaration.alias = Op::alias;
    }
    if constexpr (requires { Op::is_per_call(""); }) {
        declaration.per_call = [](std::span<const Value> values) { return per_call_numbers(filled<Op>(values)); };
    }
    Op defaults{};
    for_each_field(defaults, [&](std::string_view name, const auto& field) {
        declaration.parameters.push_back(parameter_for(name, field));
        declaration.parameters.back().arrival = arrival_of<Op>(name);
        declaration.parameters.back().is_per_call = is_per_call<Op>(name);
    });
    return declaration;
}

}  // namespace sluice::detail::python
