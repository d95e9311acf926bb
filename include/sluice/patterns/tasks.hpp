// Cuts a graph into tasks. A task is one helper's call, with the functions that fuse into it while its result is in
// DEST.
#pragma once

#include <sluice/patterns/formulas.hpp>
#include <sluice/patterns/task.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace sluice::patterns {

class Tasks {
public:
    Tasks(const Graph& graph, const std::vector<NodeId>& results, bool saves_room = false)
        : graph_(graph), uses_(graph.size()), depths_(graph.size()), summed_(graph.size()) {
        for (const NodeId result : results) {
            ++uses_[result];
        }
        for (NodeId id = graph.size(); id-- != 0;) {
            for (const NodeId operand : uses_[id] != 0 ? graph[id].operands : std::vector<NodeId>{}) {
                ++uses_[operand];
                summed_[operand] = graph[id].kind == Node::Kind::sum;
            }
        }
        for (NodeId id = 0; id < graph.size(); ++id) {
            for (const NodeId operand : uses_[id] != 0 ? graph[id].operands : std::vector<NodeId>{}) {
                depths_[id] = std::max(depths_[id], depths_[operand] + (graph[id].is_reduction() ? 1 : 0));
            }
            if (uses_[id] != 0 && !graph.is_exact()) {
                enter(id);
            }
        }
        if (graph.is_exact()) {
            enter_formulas(results, saves_room);
        }
    }

    /// By the node that each one's result is.
    const std::map<NodeId, Task>& all() const { return tasks_; }

    /// How many nodes and results take this node.
    std::uint32_t uses(NodeId id) const { return uses_[id]; }

    /// How many reductions, each of which needs the one before, must end before this node is known.
    std::uint32_t depth(NodeId id) const { return depths_[id]; }
    std::uint32_t deepest() const { return std::ranges::max(depths_); }

private:
    /// A node that is computed again within other formulas is not used by them.
    void enter_formulas(const std::vector<NodeId>& results, bool saves_room) {
        tasks_ = Formulas(graph_, uses_, results, saves_room).tasks;
        for (const auto& [id, made] : tasks_) {
            uses_[id] = static_cast<std::uint32_t>(std::ranges::count(results, id));
            for (const auto& other : tasks_) {
                uses_[id] += static_cast<std::uint32_t>(std::ranges::count(other.second.operands, id));
            }
        }
    }

    void enter(NodeId id) {
        using Kind = Step::Kind;
        const Node& node = graph_[id];
        switch (node.kind) {
            case Node::Kind::input:
            case Node::Kind::constant: break;
            case Node::Kind::add: tasks_[id] = {Kind::add, node.operands, {}}; break;
            case Node::Kind::sub: tasks_[id] = {Kind::sub, node.operands, {}}; break;
            case Node::Kind::mul: tasks_[id] = {Kind::mul, node.operands, {}}; break;
            case Node::Kind::spread: tasks_[id] = {Kind::add, node.operands, {}, true}; break;
            case Node::Kind::widen: tasks_[id] = {Kind::in_dest, node.operands, {}}; break;
            case Node::Kind::max: tasks_[id] = {Kind::max, node.operands, {}}; break;
            case Node::Kind::sum:
                tasks_[id] = is_folded(node.operands[0])
                                 ? Task{Kind::sum_of_squares, graph_[node.operands[0]].operands, {}}
                                 : Task{Kind::sum, node.operands, {}};
                break;
            case Node::Kind::function:
                if (!is_folded(id)) {
                    enter_function(id);
                }
        }
    }

    /// A square that is only summed never needs to be packed.
    bool is_folded(NodeId id) const { return uses_[id] == 1 && summed_[id] && graph_.calls<functions::Square>(id); }

    void enter_function(NodeId id) {
        const std::vector<NodeId>& operands = graph_[id].operands;
        if (operands.size() > 1 || graph_.is_constant(operands[0])) {
            tasks_[id] = {Step::Kind::in_dest, operands, {id}};
        } else if (uses_[operands[0]] == 1 && tasks_.contains(operands[0])) {
            tasks_[id] = tasks_.extract(operands[0]).mapped();
            tasks_[id].calls.push_back(id);
        } else if (graph_.calls<functions::Square>(id)) {
            tasks_[id] = {Step::Kind::square, operands, {}};
        } else {
            tasks_[id] = {Step::Kind::copy, operands, {id}};
        }
    }

    const Graph& graph_;
    std::vector<std::uint32_t> uses_;
    std::vector<std::uint32_t> depths_;
    std::vector<bool> summed_;
    std::map<NodeId, Task> tasks_;
};

}  // namespace sluice::patterns
