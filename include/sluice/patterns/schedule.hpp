// Gives an expression's values their buffers, and its steps their policies, from each value's last use.
#pragma once

#include <sluice/patterns/order.hpp>
#include <sluice/patterns/running_sum.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <numbers>
#include <set>
#include <string>
#include <vector>

namespace sluice::patterns {

template <class T, std::uint32_t Capacity>
std::uint8_t append(Few<T, Capacity>& list, const T& item, const char* what) {
    require(list.count < Capacity, "the expression needs more than ", Capacity, ' ', what,
            ": split it into several ops");
    list.at[list.count] = item;
    return static_cast<std::uint8_t>(list.count++);
}

class Scheduler {
public:
    Scheduler(const Graph& graph, const Tasks& tasks, const Order& order)
        : schedule{.frame = order.frame, .is_exact = graph.is_exact()},
          graph_(graph),
          tasks_(tasks),
          order_(order),
          buffer_of_(order.values.size(), no_buffer) {
        add_ends();
        schedule.has_rough_products = has_only_rough_products();
        for (const Stage& stage : order.stages) {
            for (const Action& action : stage.actions) {
                for (const std::size_t value : action.operands) {
                    last_use_[value] = &action;
                }
            }
        }
        for (const Stage& stage : order.stages) {
            const auto first = static_cast<std::uint8_t>(schedule.steps.count);
            in_loop_ = stage.kind != Phase::Kind::once;
            for (const std::size_t value : in_loop_ ? std::set<std::size_t>{} : std::exchange(after_loop_, {})) {
                pop(value, false);
            }
            for (const Action& action : stage.actions) {
                add(action);
            }
            if (schedule.steps.count != first) {
                append(schedule.phases, {stage.kind, first, static_cast<std::uint8_t>(schedule.steps.count)}, "phases");
            }
        }
    }

    Schedule schedule;
    Few<NumberArgument, max_numbers> numbers;
    std::vector<KernelType> functions;
    std::vector<std::string> buffer_names;

private:
    using Kind = Step::Kind;

    const RowParams& frame() const { return schedule.frame; }
    const Node& node_of(std::size_t value) const { return graph_[order_.values[value].node]; }

    std::uint8_t add_buffer(const Buffer& buffer, std::string name) {
        buffer_names.push_back(std::move(name));
        return append(schedule.buffers, buffer, "buffers");
    }

    void add_shared(std::uint8_t& place, const Buffer& buffer, const char* name) {
        place = place == no_buffer ? add_buffer(buffer, name) : place;
        schedule.buffers.at[place].pages = std::max(schedule.buffers.at[place].pages, buffer.pages);
    }

    void add_ends() {
        RowParams& p = schedule.frame;
        for (std::uint32_t i = 0; i < p.inputs.count; ++i) {
            if (p.inputs.at[i].sweeps != 0) {
                p.inputs.at[i].buffer = add_buffer(p.arriving(i), "in" + std::to_string(i));
            }
        }
        for (std::uint32_t i = 0; i < p.outputs.count; ++i) {
            p.outputs.at[i].buffer = add_buffer(p.leaving(i), "out" + std::to_string(i));
        }
        p.scaler = p.reduces && !schedule.is_exact ? add_buffer(Buffer::scaler(), "scaler") : no_buffer;
        for (std::size_t value = 0; value < order_.values.size(); ++value) {
            if (order_.values[value].arrives) {
                buffer_of_[value] = p.inputs.at[node_of(value).index].buffer;
                if (order_.values[value].stays) {
                    schedule.buffers.at[buffer_of_[value]].pages = p.held().tiles();
                }
            } else if (const auto output = order_.values[value].output) {
                buffer_of_[value] = p.outputs.at[*output].buffer;
            }
        }
    }

    /// Values between steps are float32, since a later difference could leave little but their rounding. Where a NaN
    /// may become an infinity, three kinds need not be: an input, its maximum, and an exponential that is only summed,
    /// or multiplied into a bfloat16 output.
    DataType dtype_of(NodeId id) const {
        if (schedule.is_exact) {
            return DataType::float32;
        }
        const Node& node = graph_[id];
        if (node.kind == Node::Kind::input) {
            const DataType dtype = frame().inputs.at[node.index].map.dtype;
            return dtype == DataType::float32 ? dtype : DataType::bfloat16;
        }
        if (node.kind == Node::Kind::max && graph_[node.operands[0]].kind == Node::Kind::input) {
            return dtype_of(node.operands[0]);
        }
        return is_narrow_exponential(id) ? DataType::bfloat16 : DataType::float32;
    }

    static bool is_wide(const End& end) { return end.map.dtype == DataType::float32; }

    bool is_narrow_exponential(NodeId id) const {
        const auto tolerates = [&](const auto& entry) {
            const auto& [result, task] = entry;
            const bool last = task.kind == Kind::mul && task.calls.empty() && is_only_a_result(result);
            return task.kind == Kind::sum || last || std::ranges::count(task.operands, id) == 0;
        };
        return graph_.calls<functions::Exp>(id) && graph_[id].extent == Extent::full && tasks_.all().contains(id) &&
               std::ranges::none_of(frame().outputs, is_wide) && std::ranges::all_of(tasks_.all(), tolerates);
    }

    /// Whether a node is `exp(x - max(x))` and needs no more than bfloat16. `FastExp2` then serves, as it cannot
    /// overflow.
    bool is_rough_exponential(NodeId id) const {
        return !schedule.is_exact && is_narrow_exponential(id) && graph_.subtracts_maximum(graph_[id].operands[0]);
    }

    /// The last of a product's four phases adds a thousandth at most, and nothing to a sum.
    bool has_only_rough_products() const {
        return !schedule.is_exact && std::ranges::all_of(tasks_.all(), [this](const auto& entry) {
            const Task& task = entry.second;
            return task.kind == Kind::mul ? is_rough_exponential(task.operands[0])
                                          : task.kind != Kind::square && task.kind != Kind::sum_of_squares;
        });
    }

    /// A constant fills its tile. An exponential gets no more bits than what follows it keeps.
    KernelType function_for(NodeId id) const {
        if (graph_.is_constant(id)) {
            return KernelType::of<sluice::functions::Fill>();
        }
        if (is_rough_exponential(id)) {
            return KernelType::of<sluice::functions::FastExp2>();
        }
        const bool is_cut = tasks_.all().contains(id) && has_columns(graph_[id].extent) &&
                            std::ranges::none_of(frame().inputs, is_wide) &&
                            std::ranges::none_of(frame().outputs, is_wide);
        return graph_.calls<functions::Exp>(id) && (is_cut || !schedule.is_exact)
                   ? KernelType::of<sluice::functions::ShortExp>()
                   : graph_.functions()[graph_[id].index];
    }

    bool is_only_a_result(NodeId id) const {
        return std::ranges::none_of(
            tasks_.all(), [&](const auto& entry) { return std::ranges::count(entry.second.operands, id) != 0; });
    }

    /// A step on the tiles of `value`.
    Step step_on(Kind kind, std::size_t value, bool whole_row) const {
        Step step{.kind = kind, .extent = node_of(value).extent, .whole_row = whole_row, .operands = 1};
        step.in[0].buffer = buffer_of_[value];
        return step;
    }

    void pop(std::size_t value, bool whole_row) {
        append(schedule.steps, step_on(Kind::pop, value, whole_row), "steps");
        release(value);
    }

    void release(std::size_t value) {
        if (!order_.values[value].arrives) {
            free_.push_back(buffer_of_[value]);
        }
    }

    /// A value takes the buffer of one that is gone, if that has the same size and format.
    std::uint8_t allocate(const Buffer& wanted) {
        const auto found = std::ranges::find_if(free_, [&](std::uint8_t each) {
            return schedule.buffers.at[each].pages == wanted.pages && schedule.buffers.at[each].dtype == wanted.dtype;
        });
        if (found == free_.end()) {
            return add_buffer(wanted, "value" + std::to_string(schedule.buffers.count));
        }
        const std::uint8_t buffer = *found;
        free_.erase(found);
        return buffer;
    }

    /// Whether `action` is the one to pop `value`. A value with no columns outlasts a loop over the blocks.
    bool ends(const Action& action, std::size_t value) {
        if (last_use_[value] != &action || buffer_of_[value] == no_buffer ||
            schedule.buffers.at[buffer_of_[value]].is_constant) {
            return false;
        }
        if (in_loop_ && !has_columns(node_of(value).extent)) {
            after_loop_.insert(value);
            return false;
        }
        return true;
    }

    void add(const Action& action) {
        if (action.kind == Kind::wait) {
            append(schedule.steps, step_on(Kind::wait, action.operands[0], order_.values[action.operands[0]].whole_row),
                   "steps");
            return;
        }
        const bool reduces = action.kind >= Kind::sum;
        const Held& result = order_.values[*action.result];
        Step step{.kind = action.kind,
                  .extent = graph_[result.node].extent,
                  .whole_row = reduces ? frame().gathers() : result.whole_row,
                  .packs_sticks = result.output && frame().outputs.at[*result.output].moves_sticks()};
        if (schedule.is_exact && action.kind != Kind::tilize) {
            return add_exact(action, step);
        }
        if (action.task != nullptr && action.task->spreads) {
            add_shared(schedule.zeros, Buffer::tiles(schedule.shape_of(step).tiles()).constant(), "zeros");
            step.in[step.operands++].buffer = schedule.zeros;
        }
        const bool has_policies = !reduces && action.kind != Kind::in_dest;
        std::set<std::size_t> ending;
        for (const std::size_t value : action.operands) {
            const Node& node = node_of(value);
            Use& use = step.in[step.operands++] = {buffer_of_[value], node.extent};
            if (ends(action, value)) {
                ending.insert(value);
                use.taking = taking(action, value, node.extent == step.extent && &use == step.in);
            }
            if (node.kind == Node::Kind::constant) {
                use.number = number_of(order_.values[value].node);
            } else if (action.kind == Kind::in_dest) {
                append(schedule.steps, step_on(Kind::wait, value, step.whole_row), "steps");
            }
        }
        if (step.operands == 2 && has_policies && (action.task->spreads || step.in[1].extent != step.extent)) {
            step.broadcast = broadcast_of(step.in[1].extent);
        }
        place_result(action, step, ending);
        add_calls(action, step);
        append(schedule.steps, step, "steps");
        for (const std::size_t value : ending) {
            has_policies ? release(value) : pop(value, step.whole_row);
        }
    }

    void add_exact(const Action& action, Step step) {
        const std::size_t result = *action.result;
        if (buffer_of_[result] == no_buffer) {
            buffer_of_[result] = allocate(Buffer::tiles(schedule.shape_of(step).tiles(), DataType::float32));
        }
        step.out = buffer_of_[result];
        if (action.kind == Kind::start_sum || action.kind == Kind::start_max) {
            add_shared(schedule.term, Buffer::tiles(1, DataType::float32), "term");
            total_of_[result] = allocate(Buffer::tiles(1, DataType::float32));
        }
        step.total = total_of_.contains(result) ? total_of_[result] : no_buffer;
        step.first_term = static_cast<std::uint8_t>(schedule.terms.count);
        if (action.kind == Kind::copy) {
            add_term(action, step, {Term::Kind::load, order_.values[result].node});
        }
        for (const Token& token : action.task != nullptr ? action.task->formula : std::vector<Token>{}) {
            add_term(action, step, token);
        }
        step.last_term = static_cast<std::uint8_t>(schedule.terms.count);
        add_calls(action, step);
        append(schedule.steps, step, "steps");
        for (const std::size_t value : action.operands) {
            if (ends(action, value)) {
                pop(value, step.whole_row);
            }
        }
    }

    void add_term(const Action& action, const Step& step, const Token& token) {
        const Node& node = graph_[token.node];
        Term term{token.kind, 0, token.slot, node.extent};
        if (token.kind == Term::Kind::apply) {
            term.source = add_call(token.node);
        } else {
            const auto is_it = [&](std::size_t value) { return order_.values[value].node == token.node; };
            term.source = buffer_of_[*std::ranges::find_if(action.operands, is_it)];
            const bool as_it_lies =
                has_columns(node.extent) && (node.extent == Extent::full || node.extent == step.extent);
            term.broadcast = as_it_lies ? NONE : broadcast_of(node.extent);
            term.is_split = !has_columns(node.extent) && node.kind != Node::Kind::input;
        }
        append(schedule.terms, term, "terms");
    }

    static Broadcast broadcast_of(Extent extent) {
        return extent == Extent::per_row ? COL : (extent == Extent::per_column ? ROW : SCALAR);
    }

    /// An operand streams if the step can start before all of it is there. Else one wait and one pop cost less.
    Taking taking(const Action& action, std::size_t value, bool leads) {
        const Held& held = order_.values[value];
        const bool in_parts = action.kind == Kind::copy && held.arrives && held.whole_row;
        return in_parts || (leads && node_of(value).extent == Extent::full && !order_.values[*action.result].output)
                   ? Taking::streams
                   : Taking::consumes;
    }

    void place_result(const Action& action, Step& step, std::set<std::size_t>& ending) {
        const std::size_t result = *action.result;
        const Buffer wanted = Buffer::tiles(schedule.shape_of(step).tiles(), dtype_of(order_.values[result].node));
        if (buffer_of_[result] == no_buffer && overwrites(action, step, wanted) &&
            ending.erase(action.operands[0]) != 0) {
            buffer_of_[result] = step.in[0].buffer;
            step.in[0].taking = Taking::streams;
            Buffer& shared = schedule.buffers.at[buffer_of_[result]];
            shared = wanted.dtype == DataType::float32 ? wanted : shared;
        } else if (buffer_of_[result] == no_buffer) {
            buffer_of_[result] = allocate(wanted);
        }
        step.out = buffer_of_[result];
        if (action.kind == Kind::start_sum) {
            add_shared(schedule.term, Buffer::tiles(1, DataType::float32), "term");
            add_shared(schedule.cut, Buffer::tiles(1, DataType::float32), "cut");
            total_of_[result] = allocate(Buffer::tiles(2, DataType::float32));
        }
        if (total_of_.contains(result)) {
            step.total = total_of_[result];
        }
        if (action.kind == Kind::sum_of_squares) {
            const std::uint32_t each = frame().width % tile_side == 0 ? 1 : 2;
            add_shared(schedule.squares, Buffer::tiles(frame().rows * each, DataType::float32), "squares");
        }
    }

    /// A step may write over its first operand. For a gathered row that is worth a wider buffer, which slows its
    /// tilize.
    bool overwrites(const Action& action, const Step& step, const Buffer& wanted) const {
        if (action.kind < Kind::copy || action.kind > Kind::mul || step.extent != Extent::full ||
            order_.values[action.operands[0]].arrives) {
            return false;
        }
        const Buffer& operand = schedule.buffers.at[step.in[0].buffer];
        return operand.pages == wanted.pages && (operand.dtype == wanted.dtype || step.whole_row);
    }

    void add_calls(const Action& action, Step& step) {
        step.first_call = static_cast<std::uint8_t>(schedule.calls.count);
        for (const NodeId id : action.task != nullptr ? action.task->calls : std::vector<NodeId>{}) {
            add_call(id);
        }
        step.last_call = static_cast<std::uint8_t>(schedule.calls.count);
    }

    std::uint8_t add_call(NodeId id) {
        const KernelType type = function_for(id);
        const auto function = static_cast<std::uint8_t>(std::ranges::find(functions, type) - functions.begin());
        if (function == functions.size()) {
            functions.push_back(type);
        }
        return append(schedule.calls, {function, number_of(id)}, "calls of vector functions");
    }

    /// Where a node's numbers start among the run-time arguments.
    std::uint8_t number_of(NodeId id) {
        const auto [entry, is_new] = number_of_.emplace(id, numbers.count);
        if (is_new && is_rough_exponential(id)) {
            append(numbers, NumberArgument(std::numbers::log2e_v<float>), "numbers");
        }
        for (const NumberArgument& number : is_new ? graph_[id].numbers : std::vector<NumberArgument>{}) {
            append(numbers, is_broadcast_mean(id) ? NumberArgument(mean_factor(frame().width)) : number, "numbers");
        }
        return entry->second;
    }

    bool is_broadcast_mean(NodeId id) const {
        return !schedule.is_exact && graph_.calls<functions::MulNumber>(id) &&
               graph_[id].value == 1.0 / frame().width && tasks_.all().contains(id) &&
               graph_[graph_[id].operands[0]].kind == Node::Kind::sum && !is_only_a_result(id);
    }

    const Graph& graph_;
    const Tasks& tasks_;
    const Order& order_;
    std::vector<std::uint8_t> buffer_of_;
    std::map<std::size_t, const Action*> last_use_;
    std::map<std::size_t, std::uint8_t> total_of_;
    std::map<NodeId, std::uint8_t> number_of_;
    std::vector<std::uint8_t> free_;
    std::set<std::size_t> after_loop_;
    bool in_loop_ = false;
};

}  // namespace sluice::patterns
