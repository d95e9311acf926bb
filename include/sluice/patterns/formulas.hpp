// Cuts a graph into the tasks of exact precision. Each evaluates as much of the expression as it can within DEST, since
// a value that goes through a buffer takes time, and may be cut to TF32.
#pragma once

#include <sluice/patterns/task.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace sluice::patterns {

class Formulas {
public:
    /// `uses` says how many nodes and results take each node. With `saves_room`, a short formula is computed again
    /// for each use however long that takes.
    Formulas(const Graph& graph, const std::vector<std::uint32_t>& uses, const std::vector<NodeId>& results,
             bool saves_room)
        : graph_(graph), uses_(uses), saves_room_(saves_room) {
        for (NodeId id = 0; id < graph.size(); ++id) {
            if (uses[id] != 0 && !graph[id].operands.empty()) {
                enter(id);
            }
        }
        std::ranges::for_each(results, [this](NodeId id) { store(id); });
    }

    std::map<NodeId, Task> tasks;

private:
    /// In postfix order, for a stack of registers that starts at the first.
    using Formula = std::vector<Token>;

    void enter(NodeId id) {
        const Node& node = graph_[id];
        const NodeId first = node.operands[0];
        if (node.is_reduction()) {
            const auto kind = node.kind == Node::Kind::max ? Step::Kind::max : Step::Kind::sum;
            tasks[id] = task_for(kind, part(first, Extent::full, 0));
            if (const Token last = tasks[id].formula.back(); kind == Step::Kind::sum &&
                                                             last.kind == Term::Kind::apply &&
                                                             graph_.calls<functions::Square>(last.node)) {
                tasks[id].kind = Step::Kind::sum_of_squares;
                tasks[id].formula.pop_back();
            }
        } else if (node.kind == Node::Kind::widen) {
            formulas_[id] = part(first, node.extent, 0);
        } else if (node.operands.size() == 1 && uses_[first] == 1 && tasks.contains(first)) {
            tasks[id] = tasks.extract(first).mapped();  // a reduction's post-op
            tasks[id].calls.push_back(id);
        } else {
            formulas_[id] = call(id);
        }
    }

    Formula call(NodeId id) {
        std::vector<NodeId> operands = graph_[id].operands;
        const bool commutes = graph_.calls<functions::Add>(id) || graph_.calls<functions::Mul>(id);
        if (commutes && registers_for(operands[1], graph_[id].extent) > registers_for(operands[0], graph_[id].extent)) {
            std::swap(operands[0], operands[1]);
        }
        Formula formula;
        for (std::size_t slot = 0; slot < operands.size(); ++slot) {
            const Formula next = part(operands[slot], graph_[id].extent, static_cast<std::uint8_t>(slot));
            formula.insert(formula.end(), next.begin(), next.end());
        }
        formula.push_back({Term::Kind::apply, id});
        return formula;
    }

    /// What brings a node to register `slot`, in a formula of `extent`.
    Formula part(NodeId id, Extent extent, std::uint8_t slot) {
        if (graph_.is_constant(id)) {
            return {{Term::Kind::apply, id, slot}};
        }
        if (!is_inlined(id, extent) || slot + registers_for(id, extent) > max_arity) {
            store(id);
            return {{slot == 0 ? Term::Kind::load : Term::Kind::operand, id, slot}};
        }
        Formula formula = formulas_.at(id);
        for (Token& token : formula) {
            token.slot += slot;
        }
        return formula;
    }

    /// A little arithmetic is done again for each use. A difference such as `x - mean(x)` thus keeps all its digits.
    bool is_inlined(NodeId id, Extent extent) const {
        constexpr std::size_t short_formula = 9;
        const auto is_cheap = [this](const Token& token) {
            return saves_room_ || token.kind != Term::Kind::apply || graph_.is_arithmetic(token.node);
        };
        const auto found = formulas_.find(id);
        return found != formulas_.end() && graph_[id].extent == extent &&
               (uses_[id] == 1 || (has_columns(extent) && found->second.size() <= short_formula &&
                                   std::ranges::all_of(found->second, is_cheap)));
    }

    /// None for a broadcast, which costs least as the last operand.
    std::uint32_t registers_for(NodeId id, Extent extent) const {
        if (!is_inlined(id, extent)) {
            return graph_[id].extent == extent ? 1 : 0;
        }
        return std::ranges::max(formulas_.at(id), {}, &Token::slot).slot + 1U;
    }

    void store(NodeId id) {
        if (formulas_.contains(id)) {
            tasks[id] = task_for(Step::Kind::in_dest, formulas_.at(id));
        }
    }

    static Task task_for(Step::Kind kind, Formula formula) {
        Task task{kind, {}, {}, false, std::move(formula)};
        for (const Token& token : task.formula) {
            if (token.kind != Term::Kind::apply && std::ranges::count(task.operands, token.node) == 0) {
                task.operands.push_back(token.node);
            }
        }
        return task;
    }

    const Graph& graph_;
    const std::vector<std::uint32_t>& uses_;
    bool saves_room_;
    std::map<NodeId, Formula> formulas_;
};

}  // namespace sluice::patterns
