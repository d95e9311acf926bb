// Turns an op into a command-line program. CMake's `sluice_add_op_program` writes the `main` that calls this.
#pragma once

#include <sluice/host/describe.hpp>
#include <sluice/host/op.hpp>
#include <sluice/host/reflect.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sluice {

namespace detail::cli {

enum class Kind : std::uint8_t { tensor, flag, integer, real, text, layout, dtype, precision, integers, reals };

/// A field of an op, with its type erased so that the command line is compiled once for all ops.
struct Field {
    std::string_view name;
    Kind kind = Kind::tensor;
    bool required = false;
    Arrival arrival;
    std::string fallback;   ///< The default, as text.
    void* field = nullptr;  ///< The field itself, in the one op that the program runs.
    void (*assign)(void* field, const void* value) = nullptr;  ///< `value` is of the type that `kind` names.
};

struct OpProgram {
    const char* name;
    const char* doc;
    std::vector<Field> fields;  ///< The first is the input.
    const void* op;
    /// Checks and compiles the call. Its tensors need not hold their values yet.
    void (*prepare)(const void* op, const Device& device, const RunOptions& options);
    std::vector<Tensor> (*run)(const void* op, const RunOptions& options);
    std::size_t results;  ///< At most.
};

/// Defined in the library that `sluice_add_op_program` links.
int run_program(const OpProgram& program, int argc, const char* const* argv);

template <class T>
struct Held {
    using Type = T;
};
template <class T>
struct Held<std::optional<T>> : Held<T> {};
template <class T>
struct Held<Required<T>> : Held<T> {};

template <class T>
constexpr Kind kind_of() {
    constexpr bool matches[] = {std::is_same_v<T, Operand>,
                                std::is_same_v<T, bool>,
                                std::is_same_v<T, std::int64_t>,
                                std::is_same_v<T, double>,
                                std::is_same_v<T, std::string>,
                                std::is_same_v<T, Layout>,
                                std::is_same_v<T, DataType>,
                                std::is_same_v<T, Precision>,
                                std::is_same_v<T, std::vector<std::int64_t>>,
                                std::is_same_v<T, std::vector<double>>,
                                true};
    std::uint8_t index = 0;
    while (!matches[index]) {
        ++index;
    }
    return static_cast<Kind>(index);
}

template <class Op, class T>
Field erase_field(std::string_view name, T& field) {
    using Value = typename Held<T>::Type;
    static_assert(kind_of<Value>() <= Kind::reals,
                  "sluice: an op's field is an Operand, bool, std::int64_t, double, std::string, Layout, DataType, "
                  "Precision, a std::vector of std::int64_t or double, or a std::optional or Required of one of those");
    Field erased;
    erased.name = name;
    erased.kind = kind_of<Value>();
    erased.required = is_required<T> || std::is_same_v<T, Operand>;
    erased.arrival = arrival_of<Op>(name);
    if constexpr (!std::is_same_v<Value, Operand>) {
        erased.fallback = describe(field);
    }
    erased.field = &field;
    erased.assign = [](void* to, const void* value) { *static_cast<T*>(to) = *static_cast<const Value*>(value); };
    return erased;
}

/// The result points into `op`.
template <class Op>
OpProgram erase_op(Op& op) {
    const auto prepare_op = [](const void* filled, const Device& device, const RunOptions& options) {
        prepare(device, *static_cast<const Op*>(filled), options);
    };
    const auto run_op = [](const void* filled, const RunOptions& options) {
        return results_of(*static_cast<const Op*>(filled), options);
    };
    OpProgram program{Op::name, Op::doc, {}, &op, prepare_op, run_op, most_results<Op>};
    for_each_field(op,
                   [&](std::string_view name, auto& field) { program.fields.push_back(erase_field<Op>(name, field)); });
    return program;
}

}  // namespace detail::cli

/// Reads the command line, runs `Op` and returns the exit status: 0, 2 for bad input, or 1 for a faulty kernel.
template <class Op>
int op_main(int argc, const char* const* argv) {
    Op op{};
    return detail::cli::run_program(detail::cli::erase_op(op), argc, argv);
}

}  // namespace sluice
