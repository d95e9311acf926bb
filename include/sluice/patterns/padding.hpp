// Whether the padding of a result's tiles can spoil a format in which 16 elements share an exponent.
#pragma once

#include <sluice/patterns/graph.hpp>
#include <sluice/patterns/row_plan.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sluice::patterns {

/// The padding of a node's tiles, if the inputs' is as `read_tiles` and `read_vector` leave it.
enum class Padding : std::uint8_t { like_last_column, zero, unknown };

inline bool has_safe_padding(const Graph& graph, NodeId id, const std::vector<Input>& inputs) {
    std::vector<Padding> known;
    for (NodeId each = 0; each <= id; ++each) {
        const Node& node = graph[each];
        const auto count = [&](Padding padding) {
            return static_cast<std::size_t>(std::ranges::count_if(node.operands, [&](NodeId operand) {
                const bool is_broadcast = has_columns(node.extent) && !has_columns(graph[operand].extent);
                return (is_broadcast ? Padding::like_last_column : known[operand]) == padding;
            }));
        };
        const bool scales = graph.multiplies(each);
        const bool adds = graph.adds(each);
        if (node.kind == Node::Kind::input) {
            const TensorSpec& spec = inputs[node.index].tensor.spec();
            const Padding own = format_of(spec.dtype).shares_exponent ? Padding::like_last_column : Padding::unknown;
            known.push_back(node.extent == Extent::per_column && (spec.rows() == 1 || inputs[node.index].is_weight)
                                ? Padding::zero
                                : own);
        } else if (node.is_reduction() || (scales && count(Padding::zero) != 0 && count(Padding::unknown) == 0) ||
                   (adds && count(Padding::zero) == 2)) {
            known.push_back(Padding::zero);
        } else {
            known.push_back(count(Padding::like_last_column) == node.operands.size() ? Padding::like_last_column
                                                                                     : Padding::unknown);
        }
    }
    return known.back() != Padding::unknown;
}

}  // namespace sluice::patterns
