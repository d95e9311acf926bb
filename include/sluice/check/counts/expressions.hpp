// The trip counts of a recorded trace, and their evaluation for concrete arguments. They form a DAG in which equal
// subexpressions are shared, as in value numbering.
#pragma once

#include <sluice/check/counts/bounds.hpp>
#include <sluice/check/counts/formula.hpp>
#include <sluice/kernel/buffers/declare.hpp>
#include <sluice/kernel/buffers/ranges.hpp>

#include <cstdint>

namespace sluice::detail {

inline constexpr std::uint32_t max_depth = 16;
inline constexpr std::uint32_t max_variables = 16;

/// A run-time argument that some count depends on, or a count that comes from the data.
struct Variable {
    std::uint8_t place = 0;  ///< Among the words of the arguments, or else among the buffers.
    bool is_data = false;
    ValueRange range = {};
};

/// One node of the DAG. Its operands are the numbers of other nodes.
struct Expression {
    Operator op;
    std::uint8_t operands[3];  ///< Zero for those that it lacks.
    /// A constant, a variable's number, the depth of an index's loop, or where a table starts.
    std::uint32_t number;
    std::uint32_t indices;    ///< A bit for the depth of each loop whose index it depends on.
    std::uint32_t variables;  ///< A bit for each that it depends on.

    constexpr bool operator==(const Expression& other) const {
        return op == other.op && number == other.number && operands[0] == other.operands[0] &&
               operands[1] == other.operands[1] && operands[2] == other.operands[2];
    }
};

/// Concrete values for the variables, at which a trace is run exactly, and an interval for each open loop's index.
struct Valuation {
    std::uint32_t of[max_variables] = {};
    ValueRange index[max_depth] = {};
    /// Loops whose passes differ are run pass by pass, and this many more such passes are allowed. Once it is zero, no
    /// result holds.
    std::uint64_t work_left = ~std::uint64_t{0};
};

/// The table of nodes, in which equal expressions share a number. Zero is no expression, and is also what adding to a
/// full table gives.
class Expressions {
public:
    static constexpr std::uint32_t capacity = 255;

    constexpr const Expression& operator[](std::uint32_t id) const { return all_[id]; }
    constexpr std::uint32_t variable_count() const { return variable_count_; }
    constexpr const Variable& variable(std::uint32_t number) const { return variables_[number]; }

    constexpr std::uint32_t size() const { return size_; }

    /// Whether some count depends on a variable. One that `join_data` replaced stays in the list.
    constexpr bool is_used(std::uint32_t number) const { return (used_ >> number & 1U) != 0; }

    /// Notes that `id` is the count of a loop.
    constexpr void use(std::uint32_t id) { used_ |= all_[id].variables; }

    /// The size of the table that starts at `start`, whose entries follow.
    constexpr const std::uint32_t* table(std::uint32_t start) const { return &tables_[start]; }

    /// `ranges` has one for each word of the arguments.
    constexpr std::uint8_t add(const Formula& formula, const ValueRange* ranges) {
        std::uint8_t stack[Formula::capacity] = {};
        std::uint32_t size = 0;
        for (std::uint32_t i = 0; i < formula.size; ++i) {
            const auto op = static_cast<Operator>(formula.tokens[i] & 255U);
            const std::uint32_t number = formula.tokens[i] >> 8U;
            const auto small = static_cast<std::uint8_t>(number);
            if (op == Operator::variable || op == Operator::recorded) {
                stack[size++] = op == Operator::recorded ? small : add_variable({small, false, ranges[number]});
            } else if (op == Operator::constant || op == Operator::index) {
                stack[size++] = add({op, {}, number, op == Operator::index ? 1U << number : 0, 0});
            } else {
                size -= op == Operator::choice ? 2 : 1;
                const std::uint8_t third = op == Operator::choice ? stack[size + 1] : std::uint8_t{};
                stack[size - 1] = add({op, {stack[size - 1], stack[size], third}, 0, 0, 0});
            }
            if (stack[size - 1] == 0) {
                return 0;
            }
        }
        return stack[0];
    }

    /// The count that goes through `buffer`, which is a new one in each pass of the `depth` loops around it.
    constexpr std::uint8_t add_data(std::uint32_t buffer, std::uint32_t depth) {
        std::uint8_t id = add_variable({source_of(buffer), true});
        for (std::uint32_t d = 0; d < depth && id != 0; ++d) {
            const std::uint8_t index = add({Operator::index, {}, d, 1U << d, 0});
            id = index == 0 ? index : add({Operator::data, {id, index, 0}, 0, 0, 0});
        }
        return id;
    }

    /// Notes that `buffer` gets the same counts as `first`, though one of them may have been taken already.
    constexpr void join_data(std::uint32_t first, std::uint32_t buffer) {
        const std::uint32_t joined = all_[add_variable({source_of(first), true})].number;
        for (std::uint32_t old = 0; old < variable_count_; ++old) {
            if (variables_[old].is_data && variables_[old].place == buffer) {
                const auto replaced = [=](std::uint32_t bits) {
                    return (bits >> old & 1U) != 0 ? (bits & ~(1U << old)) | 1U << joined : bits;
                };
                used_ = replaced(used_);
                for (std::uint32_t id = 1; id <= size_; ++id) {
                    all_[id].variables = replaced(all_[id].variables);
                    all_[id].number =
                        all_[id].op == Operator::variable && all_[id].number == old ? joined : all_[id].number;
                }
            }
        }
        sources_[buffer] = static_cast<std::uint8_t>(source_of(first) + 1);
    }

    /// The entry at `index` of a table of `size` constants.
    template <class Table>
    constexpr std::uint8_t add_lookup(const Table& table, std::uint32_t size, std::uint8_t index) {
        std::uint32_t start = 0;
        for (; start < table_words_; start += tables_[start] + 1) {
            std::uint32_t same = 0;
            while (size == tables_[start] && same < size &&
                   tables_[start + 1 + same] == static_cast<std::uint32_t>(table[same])) {
                ++same;
            }
            if (same == size) {
                break;
            }
        }
        if (index == 0 || start + size >= max_table_words) {
            return 0;
        }
        tables_[start] = size;
        for (std::uint32_t i = 0; start == table_words_ && i < size; ++i) {
            tables_[start + 1 + i] = static_cast<std::uint32_t>(table[i]);
        }
        table_words_ = most(table_words_, start + 1 + size);
        return add({Operator::table, {index, 0, 0}, start, 0, 0});
    }

    constexpr bool operator==(const Expressions& other) const {
        bool same = size_ == other.size_;
        for (std::uint32_t id = 1; id <= size_ && same; ++id) {
            same = all_[id] == other.all_[id];
        }
        return same;
    }

    /// The same count can have two numbers if it was recorded before `join_data`.
    constexpr bool are_same(std::uint32_t a, std::uint32_t b) const {
        bool same = all_[a].op == all_[b].op && all_[a].number == all_[b].number && (a == 0) == (b == 0);
        for (std::uint32_t i = 0; i < 3 && same && a != b; ++i) {
            same = are_same(all_[a].operands[i], all_[b].operands[i]);
        }
        return same;
    }

    /// The bounds of an expression while the indices lie in their ranges. It is exact where each has one value. All
    /// counts of the data that go through one buffer are taken to be the same.
    constexpr Bounds evaluate(std::uint32_t id, const Valuation& at) const {
        const Expression& it = all_[id];
        switch (it.op) {
            case Operator::constant: return {it.number, it.number};
            case Operator::variable: return {at.of[it.number], at.of[it.number]};
            case Operator::index: return {at.index[it.number].low, at.index[it.number].high};
            case Operator::data: return evaluate(it.operands[0], at);
            case Operator::table: return entries(it.number, evaluate(it.operands[0], at));
            case Operator::choice:
                return either(evaluate(it.operands[0], at), evaluate(it.operands[1], at), evaluate(it.operands[2], at));
            default: {
                const Bounds result = apply(it.op, evaluate(it.operands[0], at), evaluate(it.operands[1], at));
                return {result.low, result.high};
            }
        }
    }

    /// Whether an expression is the same for each value in its range of the index at `depth`.
    constexpr bool is_steady(std::uint32_t id, std::uint32_t depth, const Valuation& at) const {
        const Expression& it = all_[id];
        if ((it.indices >> depth & 1U) == 0 || evaluate(id, at).is_one_value()) {
            return true;
        }
        return it.op != Operator::index && is_steady(it.operands[0], depth, at) &&
               is_steady(it.operands[1], depth, at) && is_steady(it.operands[2], depth, at);
    }

    /// The bounds of a table's entries at the places `index`.
    constexpr Bounds entries(std::uint32_t start, const Bounds& index) const {
        const std::int64_t last = tables_[start] - 1;
        Bounds all{Bounds::unbounded, 0};
        for (std::int64_t i = least(index.low, last); i <= least(index.high, last); ++i) {
            const std::int64_t entry = tables_[start + 1 + i];
            all = {least(all.low, entry), most(all.high, entry)};
        }
        return all;
    }

private:
    static constexpr std::uint32_t max_table_words = 512;

    constexpr std::uint8_t source_of(std::uint32_t buffer) const {
        return static_cast<std::uint8_t>(sources_[buffer] == 0 ? buffer : sources_[buffer] - 1U);
    }

    constexpr std::uint8_t add(Expression added) {
        for (std::uint32_t id = 1; id <= size_; ++id) {
            if (all_[id] == added) {
                return static_cast<std::uint8_t>(id);
            }
        }
        if (size_ == capacity) {
            return 0;
        }
        for (const std::uint8_t operand : added.operands) {
            added.indices |= all_[operand].indices;
            added.variables |= all_[operand].variables;
        }
        all_[++size_] = added;
        return static_cast<std::uint8_t>(size_);
    }

    constexpr std::uint8_t add_variable(const Variable& added) {
        std::uint32_t number = 0;
        while (number < variable_count_ &&
               (variables_[number].place != added.place || variables_[number].is_data != added.is_data)) {
            ++number;
        }
        if (number == max_variables) {
            return 0;
        }
        variables_[number] = added;
        variable_count_ = most(variable_count_, number + 1);
        return add({Operator::variable, {}, number, 0, 1U << number});
    }

    Expression all_[capacity + 1] = {};
    std::uint32_t size_ = 0;
    Variable variables_[max_variables] = {};
    std::uint32_t variable_count_ = 0;
    std::uint32_t used_ = 0;
    std::uint8_t sources_[max_buffers] = {};  ///< For a buffer that gets another's counts, one more than that other.
    std::uint32_t tables_[max_table_words] = {};
    std::uint32_t table_words_ = 0;
};

/// The point at which the arguments have these words, and each count of the data is as large as it can be.
template <class Words>
constexpr Valuation valuation_of(const Expressions& expressions, const Words& words) {
    Valuation at;
    for (std::uint32_t v = 0; v < expressions.variable_count(); ++v) {
        const Variable& variable = expressions.variable(v);
        at.of[v] = variable.is_data ? variable.range.high : words[variable.place];
    }
    return at;
}

}  // namespace sluice::detail
