// Puts an expression's tasks in order, for one way of cutting rows into blocks. No value has a buffer yet.
#pragma once

#include <sluice/patterns/tasks.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace sluice::patterns {

/// Tiles that one action pushes and later ones read. A node that is computed again in a later sweep is several of
/// these.
struct Held {
    NodeId node = 0;
    bool whole_row = false;                 ///< All blocks of a pass at once.
    bool arrives = false;                   ///< The reader pushes it.
    std::optional<std::uint32_t> output{};  ///< The writer pops it.
    bool stays = false;                     ///< It is a whole row, which gathers in the buffer where it arrives.
};

/// A step, on places in `Order::values`. An operand that is a constant is a value that is never pushed.
struct Action {
    Step::Kind kind = Step::Kind::copy;
    std::vector<std::size_t> operands{};
    std::optional<std::size_t> result{};
    const Task* task = nullptr;
};

struct Stage {
    Phase::Kind kind = Phase::Kind::once;
    std::vector<Action> actions{};
};

/// A pass has a stage for each depth of reductions, and then one that makes the outputs. Values with no columns are
/// computed once between those. If the row streams, each such stage is a sweep and computes what it needs afresh.
class Order {
public:
    /// `in_place` says that an output lies on an input.
    Order(const Graph& graph, const Tasks& tasks, const std::vector<NodeId>& results, const RowParams& p, bool in_place)
        : frame(p), graph_(graph), tasks_(tasks), results_(results), in_place_(in_place) {
        begin(Phase::Kind::once);
        take_inputs(inputs_where([&](NodeId id) { return tasks.uses(id) != 0 && !has_columns(graph[id].extent); }),
                    false);
        for (std::uint32_t depth = 0;; ++depth) {
            for (const auto& [id, task] : tasks.all()) {
                if (!has_columns(graph[id].extent) && !task.is_reduction() && tasks.depth(id) == depth) {
                    compute(id, false);
                }
            }
            if (depth == tasks.deepest()) {
                break;
            }
            reduce(depth + 1);
        }
        make_outputs(false);
        if (const auto wide = results_with_columns(); !wide.empty()) {
            begin_sweep(frame.blocks > 1 ? Phase::Kind::each_block : Phase::Kind::once);
            take_inputs(wide, false);
            make_outputs(true);
        }
        frame.sweeps = static_cast<std::uint8_t>(sweep_ + 1);
        begin(Phase::Kind::once);  // for the last pops
    }

    RowParams frame;
    std::vector<Held> values;
    std::vector<Stage> stages;
    /// A row that is gathered needs whole rows of its operands, which a broadcast along the columns does not come in.
    bool is_possible = true;

private:
    template <class Test>
    std::vector<NodeId> inputs_where(const Test& test) const {
        std::vector<NodeId> found;
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (graph_[id].kind == Node::Kind::input && test(id)) {
                found.push_back(id);
            }
        }
        return found;
    }

    std::vector<NodeId> results_with_columns() const {
        std::vector<NodeId> wide = results_;
        std::erase_if(wide, [&](NodeId id) { return !has_columns(graph_[id].extent); });
        return wide;
    }

    void begin(Phase::Kind kind) {
        if (stages.empty() || kind != Phase::Kind::once || stages.back().kind != kind) {
            stages.push_back({kind});
        }
    }

    void begin_sweep(Phase::Kind kind) {
        begin(kind);
        if (frame.streams) {
            std::erase_if(known_, [&](const auto& entry) { return has_columns(graph_[entry.first].extent); });
        }
        sweep_ += kind != Phase::Kind::once && (frame.gathers() || swept_) ? 1 : 0;
        swept_ = true;
        require(sweep_ < 8, "the expression has more than seven reductions that each need the one before");
    }

    void reduce(std::uint32_t depth) {
        std::vector<NodeId> reductions;
        std::vector<NodeId> operands;
        for (const auto& [id, task] : tasks_.all()) {
            if (task.is_reduction() && tasks_.depth(id) == depth) {
                reductions.push_back(id);
                operands.insert(operands.end(), task.operands.begin(), task.operands.end());
                known_[id] = hold({id});
                if (frame.streams) {
                    act({task.kind == Step::Kind::max ? Step::Kind::start_max : Step::Kind::start_sum, {}, known_[id]});
                }
            }
        }
        begin_sweep(frame.streams ? Phase::Kind::reduces_blocks : Phase::Kind::once);
        // The reader brings all that is gathered in one sweep, input by input.
        for (const auto& [id, task] : tasks_.all()) {
            if (!frame.streams && task.is_reduction()) {
                operands.insert(operands.end(), task.operands.begin(), task.operands.end());
            }
        }
        take_inputs(operands, frame.gathers());
        for (const NodeId id : reductions) {
            const Task& task = tasks_.all().at(id);
            act({task.kind, compute_operands(task, frame.gathers()), known_[id], &task});
        }
        begin(Phase::Kind::once);
    }

    /// Takes the inputs that `wanted` still need from the reader, in the reader's order.
    void take_inputs(const std::vector<NodeId>& wanted, bool whole_row) {
        std::vector<bool> needed(graph_.size());
        for (const NodeId id : wanted) {
            needed[id] = true;
        }
        for (NodeId id = graph_.size(); id-- != 0;) {
            needed[id] = needed[id] && !known_.contains(id);
            for (const NodeId operand :
                 needed[id] && has_columns(graph_[id].extent) ? graph_[id].operands : std::vector<NodeId>{}) {
                needed[operand] = true;
            }
        }
        for (const NodeId id : inputs_where([&](NodeId each) -> bool { return needed[each]; })) {
            End& end = frame.inputs.at[graph_[id].index];
            end.sweeps |= 1U << sweep_;
            is_possible = is_possible && (!whole_row || end.extent == Extent::full);
            const bool stays = whole_row && !end.moves_sticks() && !is_overwritten(id, needed);
            known_[id] = hold({.node = id, .whole_row = whole_row, .arrives = true, .stays = stays});
            if (end.moves_sticks() || (whole_row && !stays)) {
                const std::size_t arrived = std::exchange(known_[id], hold({id, whole_row}));
                act({end.moves_sticks() ? Step::Kind::tilize : Step::Kind::copy, {arrived}, known_[id]});
            } else if (in_place_) {
                act({Step::Kind::wait, {known_[id]}});  // or an output could be written over it before it is read
            }
        }
    }

    /// A fast step that makes one of the `needed` whole rows writes over its operand. It cannot do that in the reader's
    /// buffer.
    bool is_overwritten(NodeId input, const std::vector<bool>& needed) const {
        return !graph_.is_exact() && std::ranges::any_of(tasks_.all(), [&](const auto& entry) {
            return needed[entry.first] && has_columns(graph_[entry.first].extent) &&
                   std::ranges::count(entry.second.operands, input) != 0;
        });
    }

    std::size_t compute(NodeId id, bool whole_row, std::optional<std::uint32_t> output = {}) {
        if (known_.contains(id)) {
            return known_[id];
        }
        if (graph_.is_constant(id)) {
            return hold({id});
        }
        const Task& task = tasks_.all().at(id);
        Action action{task.kind, compute_operands(task, whole_row), {}, &task};
        is_possible = is_possible && (!whole_row || graph_[id].extent == Extent::full);
        action.result = known_[id] = hold({id, whole_row, false, output});
        act(action);
        return known_[id];
    }

    std::vector<std::size_t> compute_operands(const Task& task, bool whole_row) {
        std::vector<std::size_t> operands;
        operands.reserve(task.operands.size());
        for (const NodeId operand : task.operands) {
            operands.push_back(compute(operand, whole_row));
        }
        return operands;
    }

    /// The last step of an output packs straight into the writer's buffer where it can. Otherwise a copy does.
    void make_outputs(bool with_columns) {
        for (std::uint32_t output = 0; output < results_.size(); ++output) {
            const NodeId id = results_[output];
            if (has_columns(graph_[id].extent) != with_columns) {
                continue;
            }
            const bool sticks = frame.outputs.at[output].moves_sticks();
            const bool alone = tasks_.uses(id) == 1 && tasks_.all().contains(id);
            const Step::Kind kind = alone ? tasks_.all().at(id).kind : Step::Kind::tilize;
            const bool can_pack = !sticks || kind != Step::Kind::in_dest || graph_.is_exact();
            if (alone && !known_.contains(id) && can_pack) {
                compute(id, false, output);
            } else if (alone && !with_columns && !sticks && results_.size() == 1 && kind != Step::Kind::max) {
                values[known_[id]].output = output;
            } else {
                const std::size_t value = compute(id, false);
                act({Step::Kind::copy, {value}, hold({id, false, false, output})});
            }
        }
    }

    std::size_t hold(Held value) {
        values.push_back(value);
        return values.size() - 1;
    }

    void act(Action action) { stages.back().actions.push_back(std::move(action)); }

    const Graph& graph_;
    const Tasks& tasks_;
    const std::vector<NodeId>& results_;
    bool in_place_;
    std::map<NodeId, std::size_t> known_;
    std::uint32_t sweep_ = 0;
    bool swept_ = false;
};

}  // namespace sluice::patterns
