// For counts that are too large to unroll: whether the pushes and the pops of some buffer add up differently.
#pragma once

#include "program.hpp"
#include "search.hpp"

#include <algorithm>
#include <vector>

namespace soundness {

inline bool uses_index(const Kernel& nodes, unsigned loop) {
    return std::any_of(nodes.begin(), nodes.end(), [&](const Node& node) {
        return (node.term && node.term->uses_index(loop)) || uses_index(node.body, loop) ||
               uses_index(node.otherwise, loop);
    });
}

/// It counts modulo 2^64, so sums that differ here do differ. It throws for long loops whose passes may differ.
class Totals {
public:
    Totals(const Program& program, const Counts& counts) : values_{counts}, change_(program.rings.size()) {
        for (const Kernel& kernel : program.kernels) {
            add(kernel, 1);
        }
        for (std::size_t b = 0; b < change_.size(); ++b) {
            differ_ = differ_ || change_[b] > (program.rings[b].constant ? program.rings[b].capacity : 0);
        }
    }

    bool differ() const { return differ_; }

private:
    void add(const Kernel& nodes, std::uint64_t times) {
        for (const Node& node : nodes) {
            if (node.call == Call::when) {
                add(values_.of(node) != 0 ? node.body : node.otherwise, times);
            } else if (node.call == Call::loop && !uses_index(node.body, node.name)) {
                if (const unsigned passes = values_.of(node); passes != 0) {
                    add(node.body, times * passes);
                }
            } else if (node.call == Call::loop) {
                const unsigned passes = values_.of(node);
                if ((passes_ += passes) > 100000) {
                    throw TooLong{values_.has_wrapped};
                }
                for (unsigned i = 0; i < passes; ++i) {
                    values_.indices[node.name] = i;
                    add(node.body, times);
                }
                values_.indices[node.name] = 0;
            } else if (node.call == Call::push || node.call == Call::pop) {
                change_[node.buffer] += (node.call == Call::push ? times : -times) * node.number;
            }
        }
    }

    Values values_;
    std::vector<std::uint64_t> change_;
    std::uint64_t passes_ = 0;
    bool differ_ = false;
};

}  // namespace soundness
