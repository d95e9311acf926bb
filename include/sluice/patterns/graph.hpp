// An expression as a graph, in which equal parts are one node and each node is something that a helper can do.
#pragma once

#include <sluice/host.hpp>
#include <sluice/patterns/steps.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace sluice::patterns {

/// A node's place in its graph. Operands come before the nodes that use them.
using NodeId = std::uint32_t;

struct Node {
    enum class Kind : std::uint8_t {
        input,
        constant,
        add,  ///< These three are for the matrix unit, so the first operand has the node's extent.
        sub,
        mul,
        function,
        spread,  ///< Its operand, with each tile filled by the broadcast, as the vector unit needs it.
        widen,   ///< A spread value or a constant, with a larger extent.
        sum,
        max
    };

    Kind kind = Kind::input;
    Extent extent = Extent::full;
    std::vector<NodeId> operands{};
    std::uint32_t index = 0;                ///< Of an input, or of a function.
    std::vector<NumberArgument> numbers{};  ///< A function's.
    double value = 0;  ///< A constant's, or the factor of a `MulNumber`. Zero if each call sets it.

    bool is_reduction() const { return kind == Kind::sum || kind == Kind::max; }
};

class Graph {
public:
    /// In exact precision, nothing is for the matrix unit, and a function broadcasts its operands itself.
    /// With `any_width`, only the numbers depend on the width, so that one kernel serves many.
    Graph(std::uint32_t width, Precision precision, bool any_width = false)
        : width_(width), is_exact_(precision == Precision::exact), any_width_(any_width) {}

    const Node& operator[](NodeId id) const { return nodes_[id]; }
    NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
    std::uint32_t width() const { return width_; }
    bool is_exact() const { return is_exact_; }
    const std::vector<KernelType>& functions() const { return functions_; }

    template <class Function>
    bool calls(NodeId id) const {
        return nodes_[id].kind == Node::Kind::function && functions_[nodes_[id].index] == KernelType::of<Function>();
    }

    bool adds(NodeId id) const {
        const Node::Kind kind = nodes_[id].kind;
        return kind == Node::Kind::add || kind == Node::Kind::sub || calls<functions::Add>(id) ||
               calls<functions::Sub>(id);
    }
    bool multiplies(NodeId id) const {
        return nodes_[id].kind == Node::Kind::mul || calls<functions::Mul>(id) || calls<functions::MulNumber>(id);
    }
    bool is_arithmetic(NodeId id) const {
        return adds(id) || multiplies(id) || calls<functions::AddNumber>(id) || calls<functions::RoundToBfloat16>(id);
    }

    /// Whether it is `x - max(x)` on the matrix unit.
    bool subtracts_maximum(NodeId id) const {
        const std::vector<NodeId>& operands = nodes_[id].operands;
        return nodes_[id].kind == Node::Kind::sub && nodes_[operands[1]].kind == Node::Kind::max &&
               nodes_[operands[1]].operands[0] == operands[0];
    }

    /// Whether it is a number, and no tensor.
    bool is_constant(NodeId id) const { return nodes_[id].kind == Node::Kind::constant; }

    /// Its value, unless each call sets that anew.
    std::optional<double> constant_of(NodeId id) const {
        return is_constant(id) && !nodes_[id].numbers[0].per_call ? std::optional(nodes_[id].value) : std::nullopt;
    }

    NodeId input(std::uint32_t index, Extent extent) { return enter({.extent = extent, .index = index}); }

    NodeId constant(double value) {
        return enter(
            {.kind = Node::Kind::constant, .extent = Extent::scalar, .numbers = {number(value)}, .value = value});
    }

    NodeId per_call(PerCall given) {
        return enter({.kind = Node::Kind::constant, .extent = Extent::scalar, .numbers = {given}});
    }

    NodeId add(NodeId a, NodeId b) {
        if (constant_of(a) || (is_constant(a) && !is_constant(b))) {
            std::swap(a, b);
        }
        if (const std::optional<double> term = constant_of(b)) {
            if (constant_of(a)) {
                return constant(*constant_of(a) + *term);
            }
            return *term == 0 ? a : call<functions::AddNumber>({a}, {number(*term)});
        }
        if (is_constant(b)) {
            return call<functions::AddNumber>({a}, nodes_[b].numbers);
        }
        return a == b ? scale(a, 2) : commuting<functions::Add>(Node::Kind::add, a, b);
    }

    NodeId sub(NodeId a, NodeId b) {
        if (is_constant(a) || is_constant(b)) {
            return add(a, scale(b, -1));
        }
        if (a != b && covers(a, b) && !is_exact_) {
            return enter({.kind = Node::Kind::sub, .extent = nodes_[a].extent, .operands = {a, b}});
        }
        return a != b && covers(b, a) && !is_exact_ ? scale(sub(b, a), -1) : call<functions::Sub>({a, b});
    }

    NodeId mul(NodeId a, NodeId b) {
        if (constant_of(a) || constant_of(b)) {
            return constant_of(b) ? scale(a, *constant_of(b)) : scale(b, *constant_of(a));
        }
        if (is_constant(a) || is_constant(b)) {
            return either_way<functions::Mul, functions::MulNumber>(a, b);
        }
        return a == b ? call<functions::Square>({a}) : commuting<functions::Mul>(Node::Kind::mul, a, b);
    }

    NodeId reciprocal(NodeId id) {
        return is_exact_ ? call<functions::ExactReciprocal>({id}) : call<functions::Reciprocal>({id});
    }

    /// A divisor that is broadcast is inverted once, and not for each element.
    NodeId div(NodeId a, NodeId b) {
        if (const std::optional<double> divisor = constant_of(b)) {
            return scale(a, 1 / *divisor);
        }
        const bool inverts = is_constant(a) || is_constant(b) || !covers(b, a);
        return inverts ? mul(a, reciprocal(b)) : call<functions::Div>({a, b});
    }

    /// `OnTiles` of two values. If one is a constant, it is `OnNumber` of the first or `Flipped` of the second.
    template <class OnTiles, class OnNumber, class Flipped = OnNumber>
    NodeId either_way(NodeId a, NodeId b) {
        if (is_constant(b)) {
            return call<OnNumber>({a}, nodes_[b].numbers);
        }
        return is_constant(a) ? call<Flipped>({b}, nodes_[a].numbers) : call<OnTiles>({a, b});
    }

    template <class Function>
    NodeId call(std::vector<NodeId> operands, std::vector<NumberArgument> numbers = {}, double value = 0) {
        const KernelType type = KernelType::of<Function>();
        const auto index = static_cast<std::uint32_t>(std::ranges::find(functions_, type) - functions_.begin());
        if (index == functions_.size()) {
            functions_.push_back(type);
        }
        Extent extent = Extent::scalar;
        for (const NodeId operand : operands) {
            extent = extent | nodes_[operand].extent;
        }
        for (NodeId& operand : operands) {
            operand = nodes_[operand].extent == extent ? operand : spread(operand);
        }
        return enter({Node::Kind::function, extent, std::move(operands), index, std::move(numbers), value});
    }

    /// As in PyTorch, a value that is one element wide is its own sum, mean and maximum.
    NodeId reduce(Node::Kind kind, NodeId id) {
        return has_columns(nodes_[id].extent) ? enter({kind, Extent::per_row, {widened(id, Extent::full)}}) : id;
    }

    NodeId mean(NodeId id) {
        if (!has_columns(nodes_[id].extent)) {
            return id;
        }
        const NodeId sum = reduce(Node::Kind::sum, id);
        // The mean of equal values should be that value, which a rounded reciprocal can miss.
        const bool divides = is_exact_ && (any_width_ || !std::has_single_bit(width_));
        return divides ? call<functions::DivNumber>({sum}, {number(width_), number(1.0 / width_)})
                       : scale(sum, 1.0 / width_);
    }

    NodeId widened(NodeId id, Extent extent) {
        return nodes_[id].extent == extent ? id : enter({Node::Kind::widen, extent, {spread(id)}});
    }

    static Number number(double value) { return static_cast<float>(value); }

private:
    NodeId scale(NodeId id, double factor) {
        if (constant_of(id)) {
            return constant(*constant_of(id) * factor);
        }
        if (calls<functions::MulNumber>(id) && std::isnormal(static_cast<float>(nodes_[id].value * factor))) {
            return scale(nodes_[id].operands[0], nodes_[id].value * factor);
        }
        return factor == 1 ? id : call<functions::MulNumber>({id}, {number(factor)}, factor);
    }

    /// Whether `b` can be broadcast to `a`.
    bool covers(NodeId a, NodeId b) const { return (nodes_[a].extent | nodes_[b].extent) == nodes_[a].extent; }

    template <class OnVectorUnit>
    NodeId commuting(Node::Kind kind, NodeId a, NodeId b) {
        if (!covers(a, b)) {
            std::swap(a, b);
        }
        return covers(a, b) && !is_exact_ ? enter({kind, nodes_[a].extent, {a, b}}) : call<OnVectorUnit>({a, b});
    }

    NodeId spread(NodeId id) {
        return is_constant(id) || is_exact_ ? id : enter({Node::Kind::spread, nodes_[id].extent, {id}});
    }

    NodeId enter(Node node) {
        const auto same = std::ranges::find_if(nodes_, [&](const Node& other) {
            return other.kind == node.kind && other.extent == node.extent && other.operands == node.operands &&
                   other.index == node.index && other.numbers == node.numbers;
        });
        if (same != nodes_.end()) {
            return static_cast<NodeId>(same - nodes_.begin());
        }
        require(nodes_.size() < max_nodes, "the expression has more than ", max_nodes,
                " parts: split it into several ops");
        nodes_.push_back(std::move(node));
        return size() - 1;
    }

    static constexpr std::size_t max_nodes = 1024;

    std::uint32_t width_;
    bool is_exact_;
    bool any_width_;
    std::vector<Node> nodes_;
    std::vector<KernelType> functions_;
};

}  // namespace sluice::patterns
