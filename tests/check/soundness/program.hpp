// Three kernels as plain data, for the generator to make and for the checker and the search to judge.
#pragma once

#include "term.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace soundness {

enum class Call : std::uint8_t {
    reserve,
    push,
    store,
    read,
    wait,
    pop,
    load,
    write,
    barrier,
    flush,
    loop,
    when,
    offer,
    deliver,
    collect
};

inline bool by_consumer(Call call) { return call >= Call::wait && call <= Call::write; }

struct Node {
    Call call = Call::loop;
    unsigned buffer = 0;
    unsigned number = 0;  ///< Pages, the index of a page, or a loop's passes.
    int count = -1;       ///< The run-time count that a loop goes by, if any.
    std::vector<Node> body = {};
    unsigned line = 0;
    std::optional<Term> term = {};     ///< The condition of a `when`, or a loop's count if it is none of the above.
    std::vector<Node> otherwise = {};  ///< Of a `when`.
    unsigned name = 0;                 ///< By which a term knows a loop's index. For a step on a channel, which one.
    bool both = false;                 ///< For such a step: the core must both send and receive.
    unsigned slots = 1;                ///< For an offer.
};

using Kernel = std::vector<Node>;
/// The arguments: `n`, `m`, and then the words of up to three channels.
using Counts = std::array<unsigned, 26>;
inline unsigned sends_word(unsigned channel) { return 2 + 8 * channel; }

struct Range {
    unsigned low = 0;
    unsigned high = ~0U;
};

struct Ring {
    unsigned capacity = 1;
    bool constant = false;
};

struct Program {
    std::vector<Ring> rings;
    std::array<Kernel, 3> kernels;
    std::array<Range, 2> ranges = {};
};

/// Calls `visit(siblings, index)` for every node.
template <class Nodes, class Visit>
void for_each_node(Nodes& nodes, const Visit& visit) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        visit(nodes, i);
        for_each_node(nodes[i].body, visit);
        for_each_node(nodes[i].otherwise, visit);
    }
}

inline void print(std::ostream& out, const Kernel& nodes, unsigned depth) {
    static const char* const names[] = {"reserve", "push", "store", "read", "wait", "pop", "load", "write"};
    for (const Node& node : nodes) {
        out << node.line << '\t' << std::string(4 * depth, ' ');
        if (node.term) {
            out << (node.call == Call::when ? "when " : "repeat i" + std::to_string(node.name) + " to ") << *node.term
                << '\n';
            print(out, node.body, depth + 1);
            out << (node.otherwise.empty() ? "" : '\t' + std::string(4 * depth, ' ') + "otherwise\n");
            print(out, node.otherwise, depth + 1);
        } else if (node.call >= Call::offer) {
            out << (node.call == Call::offer     ? "offer"
                    : node.call == Call::deliver ? "deliver"
                                                 : "collect")
                << " b" << node.buffer << ' ' << node.number << " on channel " << node.name
                << (node.both ? ", as both\n" : "\n");
        } else if (node.call == Call::loop) {
            out << "repeat " << (node.count < 0 ? std::to_string(node.number) : node.count == 0 ? "n" : "m") << '\n';
            print(out, node.body, depth + 1);
        } else if (node.call >= Call::barrier) {
            out << (node.call == Call::barrier ? "barrier\n" : "flush\n");
        } else {
            out << names[static_cast<int>(node.call)] << " b" << node.buffer << ' ' << node.number << '\n';
        }
    }
}

inline std::ostream& operator<<(std::ostream& out, const Program& program) {
    for (std::size_t b = 0; b < program.rings.size(); ++b) {
        out << 'b' << b << ": " << program.rings[b].capacity << (program.rings[b].constant ? ", constant\n" : "\n");
    }
    for (const Range& range : program.ranges) {
        out << "an argument from " << range.low << " to " << range.high << '\n';
    }
    for (const Kernel& kernel : program.kernels) {
        out << "kernel\n";
        print(out, kernel, 1);
    }
    return out;
}

}  // namespace soundness
