// What tells one call of an op from another.
#pragma once

#include <sluice/host/describe.hpp>
#include <sluice/host/run_options.hpp>
#include <sluice/host/tensor_spec.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace sluice::detail {

/// Two calls with the same `text` can share a plan.
struct CallKey {
    std::string text;
    std::string family;         ///< The op, its options, and all about its tensors but their sizes.
    std::vector<Shape> shapes;  ///< Of the inputs.
};

class KeyMaker {
public:
    /// Two ops may share a name, so `op` is an address of its own. `device` is for a cache that several share.
    KeyMaker(const void* op, const RunOptions& options, std::int64_t device = 0) {
        describe(family_ << op << ' ' << device, options);
    }

    /// Takes the op's fields in order, but for those that are set at each call.
    template <class Field>
    void add(const Field& field) {
        family_ << ';';
        if constexpr (requires { field.spec(); }) {
            const TensorSpec& spec = field.spec();
            family_ << spec.shape.size() << name_of(spec.dtype) << name_of(spec.layout) << spec.memory;
            describe(rest_, shapes_.emplace_back(spec.shape));
        } else if constexpr (requires { field->spec(); }) {
            field ? add(*field) : void();
        } else {
            describe(rest_ << ' ', field);
        }
    }

    CallKey key() const { return {family_.str() + rest_.str(), family_.str(), shapes_}; }

private:
    std::ostringstream family_;
    std::ostringstream rest_;
    std::vector<Shape> shapes_;
};

/// The axes of a call that seem to change from call to call, in the light of an `earlier` one. Just one length differs
/// between the two, and it is a small step from the earlier one or no whole number of tiles. The fixed widths of a
/// model are neither.
inline std::set<TensorAxis> varying_axes(const CallKey& earlier, const CallKey& now) {
    constexpr std::uint32_t small_step = 2 * tile_side;
    std::set<TensorAxis> axes;
    std::set<std::pair<std::uint32_t, std::uint32_t>> changes;
    for (std::uint32_t tensor = 0; earlier.family == now.family && tensor < now.shapes.size(); ++tensor) {
        for (std::uint32_t axis = 0; axis < now.shapes[tensor].size(); ++axis) {
            if (earlier.shapes[tensor][axis] != now.shapes[tensor][axis]) {
                changes.emplace(earlier.shapes[tensor][axis], now.shapes[tensor][axis]);
                axes.insert({tensor, axis});
            }
        }
    }
    if (changes.size() != 1) {
        return {};
    }
    const auto [from, to] = *changes.begin();
    return to % tile_side != 0 || std::max(from, to) - std::min(from, to) <= small_step ? axes : std::set<TensorAxis>{};
}

}  // namespace sluice::detail
