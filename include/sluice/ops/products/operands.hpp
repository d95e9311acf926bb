// What the plans of the products do with their tensors: broadcast the batches, bring them to tiles, choose a fidelity.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/ops/products/stack.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::ops::products {

/// The place of `given` among `names`.
template <std::size_t Count>
std::uint8_t choice(const char* op, const char* what, const std::string& given,
                    const std::array<std::string_view, Count>& names) {
    const auto found = std::ranges::find(names, given);
    std::string all;
    for (const std::string_view name : names) {
        (all += all.empty() ? "" : ", ") += name;
    }
    require(found != names.end(), op, " has no ", what, " '", given, "': choose one of ", all);
    return static_cast<std::uint8_t>(found - names.begin());
}

/// The caller's choice, or else `exact`.
inline Fidelity fidelity_of(const char* op, const std::optional<std::string>& given, Fidelity exact) {
    return given ? Fidelity{choice<4>(op, "fidelity", *given, {"lofi", "hifi2", "hifi3", "hifi4"})} : exact;
}

/// The cycles that the matrix unit takes for the product of two tiles.
constexpr double product_cycles(Fidelity fidelity) { return 16.0 * (static_cast<int>(fidelity) + 1) + 4; }

/// The cycles of a launch whose cores work for `cycles`, and read `bytes` in all. The two overlap, but not perfectly.
constexpr double with_dram(double cycles, double bytes) {
    constexpr double bytes_per_cycle = 256;
    return std::max(cycles, bytes / bytes_per_cycle) + bytes / bytes_per_cycle / 4;
}

/// All axes but those of a matrix.
inline Shape batch_of(const Shape& shape) {
    return {shape.begin(), shape.end() - (shape.size() < 2 ? std::ssize(shape) : 2)};
}

inline Shape joined(Shape batch, const Shape& more) {
    batch.insert(batch.end(), more.begin(), more.end());
    return batch;
}

inline std::uint32_t count_of(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), 1U, std::multiplies<>());
}

/// For a tensor of tiles whose matrices go into those of `batch`. Each of its own batch axes divides that of `batch`,
/// and neighbours share a matrix: that covers a broadcast, and attention's grouped heads.
inline StackMap stack_map(const char* op, const Plan& plan, const Operand& tensor, const Shape& batch) {
    const Shape own = broadcast_shapes(batch_of(tensor.shape()), Shape(batch.size(), 1)).value();
    std::vector<Run> runs;
    std::uint32_t every = 1;
    std::uint32_t matrices = 1;
    for (std::size_t axis = batch.size(); axis-- != 0; every *= own[axis], matrices *= own[axis]) {
        every *= batch[axis] / own[axis];
        if (!runs.empty() && runs.back().every * runs.back().count == every) {
            runs.back().count *= own[axis];
        } else if (own[axis] != 1) {
            runs.push_back({every, own[axis], matrices});
        }
    }
    if (!runs.empty() && runs.back().every * runs.back().count == every) {
        runs.back().count = 0;
    }
    StackMap map{plan.map(tensor), {}};
    require(runs.size() <= std::size(map.runs), op, " cannot broadcast ", shape_text(tensor.shape()),
            " over the batch ", shape_text(batch), ": at most ", std::size(map.runs) - 1,
            " broadcasts may lie between its other axes");
    std::ranges::copy(runs, map.runs);
    return map;
}

/// Only the first `height` rows of each matrix count.
inline Stack::Arguments<Argument> stack_of(const Operand& tensor, std::uint32_t height) {
    const std::uint32_t columns = tiles_in(tensor.spec().width());
    return {tensor.address(), tiles_in(tensor.spec().height()) * columns, height, tensor.spec().width(), columns};
}

/// How reports name it.
inline std::ostream& operator<<(std::ostream& out, const StackMap& map) {
    return out << name_of(map.dtype) << ", " << map.width << " wide";
}

/// Copies between two shapes that have the same rows. Where tiles pad them differently, it goes through row-major.
inline void add_regrouping(Plan& plan, const Operand& from, const Operand& to) {
    if (const auto source = from.viewed_as(to.shape())) {
        add_transfer(plan, *source, to);
    } else if (const auto target = to.viewed_as(from.shape())) {
        add_transfer(plan, from, *target);
    } else {
        const Operand rows = plan.scratch({from.shape(), layout::row_major_dtype(from.spec().dtype)});
        add_transfer(plan, from, rows);
        add_transfer(plan, *rows.viewed_as(to.shape()), to);
    }
}

/// `tensor` itself if it holds tiles of `shape`, and else a scratch tensor that does.
inline Operand tiles_for(Plan& plan, const Operand& tensor, const Shape& shape) {
    const auto view = tensor.spec().layout == Layout::tile ? tensor.viewed_as(shape) : std::nullopt;
    return view ? *view : plan.scratch({shape, layout::row_major_dtype(tensor.spec().dtype), Layout::tile});
}

inline Operand tiled_input(Plan& plan, const Operand& tensor, const Shape& shape) {
    Operand tiles = tiles_for(plan, tensor, shape);
    if (tiles.index() != tensor.index()) {
        add_regrouping(plan, tensor, tiles);
    }
    return tiles;
}

/// Ends an op whose kernels wrote `tiles`, from `tiles_for`.
inline void deliver(Plan& plan, const Operand& tiles, const Operand& result) {
    if (tiles.index() != result.index()) {
        add_regrouping(plan, tiles, result);
    }
}

}  // namespace sluice::ops::products
