// Runs an op. An op is a plain struct whose fields are its arguments, under PyTorch's names and with its defaults:
//
//     struct Scale {
//         static constexpr const char* name = "scale";
//         static constexpr const char* doc = "Multiplies each element by a factor.";
//         Operand input;
//         double factor = 1.0;
//         void plan(Plan& plan) const;
//     };
//
// The same struct gives the cache key, the example program's options and the Python function. Its first field is the
// input. The others are `Operand`, `bool`, `std::int64_t`, `double`, `std::string`, `Layout`, `DataType`,
// `Precision`, a `std::vector` of either number type, or a `std::optional` or `Required` of one of those.
//
// An op whose plan adds several results says how many: `static constexpr std::size_t results = 2;`. One that may add
// more, as an argument asks, says how many more: `optional_results`.
//
// Each new value of a field makes a new plan, unless the op sets that field at each call:
//
//     static constexpr bool is_per_call(std::string_view field) { return field == "factor"; }
//     std::vector<Number> per_call() const { return {static_cast<float>(factor)}; }
//
// `per_call` runs at every call, so the checks of those fields belong there. `plan` sees them as zero or empty, and
// gives its kernels `plan.per_call(0)` in their place.
#pragma once

#include <sluice/host/call_key.hpp>
#include <sluice/host/plan.hpp>
#include <sluice/host/prepared_call.hpp>
#include <sluice/host/reflect.hpp>

#include <cstddef>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace sluice {

/// A field of an op that has no default, so the caller must give it. It has a value by the time that `plan` is called.
template <class T>
struct Required : std::optional<T> {
    using std::optional<T>::optional;
};

namespace detail {

template <class T>
inline constexpr bool is_required = false;
template <class T>
inline constexpr bool is_required<Required<T>> = true;

template <class Op>
inline constexpr std::size_t result_count = 1;
template <class Op>
requires requires { typename std::integral_constant<std::size_t, Op::results>; }
inline constexpr std::size_t result_count<Op> = Op::results;

template <class Op>
inline constexpr std::size_t most_results = result_count<Op>;
template <class Op>
requires requires { Op::optional_results; }
inline constexpr std::size_t most_results<Op> = result_count<Op> + Op::optional_results;

/// How an argument from Python or the command line reaches one of an op's fields. The op asks for each with a static
/// function, as in `static constexpr bool is_tiled(std::string_view field)`.
struct Arrival {
    bool float32 = false;  ///< As float32, whatever the input's dtype.
    bool tiled = false;    ///< In tiles, and not row-major.
    bool mask = false;     ///< Booleans become zero where they are true, and minus infinity elsewhere.
    /// For an optional number that defaults to the input's epsilon. A float64 input runs as float32, so the op cannot
    /// tell, and is given float64's.
    bool epsilon = false;
    std::string_view flag{};  ///< The field that a bool is meant for, if Python gives one in this field's place.
};

template <class Op>
Arrival arrival_of([[maybe_unused]] std::string_view field) {
    Arrival arrival;
    if constexpr (requires { Op::is_float32(field); }) {
        arrival.float32 = Op::is_float32(field);
    }
    if constexpr (requires { Op::is_tiled(field); }) {
        arrival.tiled = Op::is_tiled(field);
    }
    if constexpr (requires { Op::is_mask(field); }) {
        arrival.mask = Op::is_mask(field);
    }
    if constexpr (requires { Op::is_epsilon(field); }) {
        arrival.epsilon = Op::is_epsilon(field);
    }
    if constexpr (requires { Op::flag_for(field); }) {
        arrival.flag = Op::flag_for(field);
    }
    return arrival;
}

/// Calls `visit(name, operand)` for each tensor that `op` was given.
template <class Op, class Visit>
void for_each_operand(Op& op, const Visit& visit) {
    for_each_field(op, [&]<class Field>(std::string_view name, Field& field) {
        if constexpr (std::is_same_v<std::remove_const_t<Field>, Operand>) {
            visit(name, field);
        } else if constexpr (std::is_base_of_v<std::optional<Operand>, Field>) {
            if (field.has_value()) {
                visit(name, *field);
            }
        }
    });
}

template <class Op>
bool is_per_call([[maybe_unused]] std::string_view field) {
    if constexpr (requires { Op::is_per_call(field); }) {
        return Op::is_per_call(field);
    } else {
        return false;
    }
}

template <class Op>
std::vector<Number> per_call_numbers([[maybe_unused]] const Op& op) {
    if constexpr (requires { Op::is_per_call(""); }) {
        return op.per_call();
    } else {
        return {};
    }
}

template <class Op>
void check_required(const Op& op) {
    for_each_field(op, []<class Field>(std::string_view name, const Field& field) {
        if constexpr (is_required<Field>) {
            require(field.has_value(), Op::name, " needs ", name);
        }
    });
}

template <class Op>
CallKey key_of(const Op& op, const RunOptions& options) {
    static const char identity = 0;
    KeyMaker maker(&identity, options);
    for_each_field(op, [&](std::string_view name, const auto& field) {
        if (!is_per_call<Op>(name)) {
            maker.add(field);
        }
    });
    return maker.key();
}

}  // namespace detail

/// Calls the op's `plan` on descriptions of its tensors, and returns the result. It needs no device, so it serves a
/// runtime that owns the tensors itself, as TT-NN does. `circumstances` says how much L1 is free, and which axes vary
/// from call to call.
template <class Op>
Plan make_plan(Op op, const Chip& chip, const RunOptions& options, const Circumstances& circumstances) {
    static_assert(detail::result_count<Op> != 0, "sluice: an op has at least one result");
    detail::check_required(op);
    Plan plan(chip, options, circumstances);
    plan.op_ = Op::name;
    plan.per_call_ = detail::per_call_numbers(op);
    // The plan serves every value of these fields, so it does not get to see this one.
    detail::for_each_field(op, []<class Field>(std::string_view name, Field& field) {
        if constexpr (std::is_default_constructible_v<Field>) {
            field = detail::is_per_call<Op>(name) ? Field{} : field;
        }
    });
    detail::for_each_operand(op, [&](std::string_view, Operand& operand) { plan.enter_input(operand); });
    op.plan(plan);
    plan.check_results(detail::result_count<Op>, detail::most_results<Op>);
    return plan;
}

/// `make_plan` for a call that may use all of L1, and in which no axis varies.
template <class Op>
Plan make_plan(Op op, const Chip& chip, const RunOptions& options) {
    return make_plan(std::move(op), chip, options, {});
}

namespace detail {

/// Checks, plans and compiles a call. Its tensors may be mere descriptions, so that a bad call moves no data.
template <class Op>
PreparedCall prepare(const Device& device, const Op& op, const RunOptions& options) {
    check_required(op);
    std::string warning;
    PreparedCall call(device, key_of(op, options), per_call_numbers(op), [&](const Circumstances& circumstances) {
        Plan plan = make_plan(op, device.chip(), options, circumstances);
        warning = plan.warning();
        return plan;
    });
    if (!warning.empty()) {
        std::cerr << "sluice: warning: " << warning << '\n';
    }
    return call;
}

template <class Op>
std::vector<Tensor> results_of(const Op& op, const RunOptions& options) {
    std::vector<Tensor> inputs;
    for_each_operand(op, [&](std::string_view name, const Operand& operand) {
        const std::optional<Tensor>& tensor = tensor_of(operand);
        if (!tensor) {
            throw InvalidArgument(concat(Op::name, " needs a tensor for ", name));
        }
        inputs.push_back(*tensor);
        require(tensor->device() == inputs.front().device(), name, " is on another device than the input");
    });
    require(!inputs.empty(), Op::name, " needs an input");
    return prepare(inputs.front().device(), op, options).run(inputs);
}

template <std::size_t... Index>
auto as_tuple(const std::vector<Tensor>& tensors, std::index_sequence<Index...>) {
    return std::tuple(tensors[Index]...);
}

}  // namespace detail

/// Runs `op` on the device that holds its tensors, and returns its result. The first call with these shapes and options
/// plans it and compiles its kernels. Later ones reuse both.
template <class Op>
requires(detail::result_count<Op> == 1) Tensor run(const Op& op, const RunOptions& options = {}) {
    return detail::results_of(op, options).front();
}

/// Like `run`, but returns a vector of all the results that this call has, the `optional_results` included.
template <class Op>
std::vector<Tensor> run_all(const Op& op, const RunOptions& options = {}) {
    return detail::results_of(op, options);
}

/// Runs an op that declares several `results`, and returns a `std::tuple` with a `Tensor` for each.
template <class Op>
requires(detail::result_count<Op> != 1) auto run(const Op& op, const RunOptions& options = {}) {
    return detail::as_tuple(detail::results_of(op, options), std::make_index_sequence<detail::result_count<Op>>());
}

}  // namespace sluice
