// A task: one call of a helper, which makes the value of one node of a graph.
#pragma once

#include <sluice/patterns/graph.hpp>

#include <cstdint>
#include <vector>

namespace sluice::patterns {

/// A `Term` whose node has no buffer or call yet.
struct Token {
    Term::Kind kind = Term::Kind::load;
    NodeId node = 0;
    std::uint8_t slot = 0;
};

struct Task {
    Step::Kind kind = Step::Kind::copy;
    std::vector<NodeId> operands;
    std::vector<NodeId> calls;     ///< The function nodes of its post-op, in the order in which they apply.
    bool spreads = false;          ///< It adds its operand to zeros, with a broadcast.
    std::vector<Token> formula{};  ///< In exact precision, what it computes from its operands.

    bool is_reduction() const { return kind >= Step::Kind::sum; }
};

}  // namespace sluice::patterns
