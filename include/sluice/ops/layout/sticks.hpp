// Images and volumes in any form, as the rows of sticks that the kernels of windows and resizes work on.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/ops/layout/transpose.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace sluice::ops::layout {

/// For a tensor whose channels come just before its `axes` spatial axes: the shape with them last, and back.
inline Shape with_channels_last(Shape shape, std::size_t axes) {
    std::rotate(shape.end() - 1 - static_cast<int>(axes), shape.end() - static_cast<int>(axes), shape.end());
    return shape;
}
inline Shape with_channels_first(Shape shape, std::size_t axes) {
    std::rotate(shape.end() - 1 - static_cast<int>(axes), shape.end() - 1, shape.end());
    return shape;
}

/// An op's input and results as its kernels take them: as rows of sticks, which are the channels of one position.
class Sticks {
public:
    /// `axes` counts the input's spatial axes.
    Sticks(Operand input, bool channels_first, std::size_t axes)
        : input_(std::move(input)), channels_first_(channels_first), axes_(axes) {}

    bool channels_first() const { return channels_first_; }

    /// The input's, with the channels last.
    Shape shape() const { return channels_first_ ? with_channels_last(input_.shape(), axes_) : input_.shape(); }

    /// The input itself, or a copy in DRAM if `read_row` cannot take that.
    Operand input(Plan& plan) const {
        if (channels_first_) {
            return transposed(plan, input_, shape(), shape().back(), positions(shape(), axes_));
        }
        Operand rows = plain(plan, input_);
        if (rows.index() != input_.index()) {
            add_transfer(plan, input_, rows);
        }
        return rows;
    }

    /// Adds a result in the input's layout and order of axes. `shape` has its channels last, as has the tensor that
    /// `add(to)` then fills with `write_row`.
    template <class Add>
    Operand result(Plan& plan, const Shape& shape, DataType dtype, const Add& add) const {
        const std::size_t axes = axes_ + shape.size() - input_.shape().size();
        Operand output =
            plan.output(channels_first_ ? with_channels_first(shape, axes) : shape, dtype, input_.spec().layout);
        const Operand rows = channels_first_ ? plan.scratch({shape, row_major_dtype(dtype)}) : plain(plan, output);
        add(rows);
        if (channels_first_) {
            add_transpose(plan, rows, output, positions(shape, axes), shape.back());
        } else if (rows.index() != output.index()) {
            add_transfer(plan, rows, output);
        }
        return output;
    }

    /// Calls `add(from, to)` with both, for a result of the input's dtype.
    template <class Add>
    Operand into(Plan& plan, const Shape& shape, const Add& add) const {
        return result(plan, shape, input_.spec().dtype, [&](const Operand& to) { add(input(plan), to); });
    }

    /// Lets the chips of a mesh share the batch. `others` are further inputs that are cut with it.
    void may_split_batch(Plan& plan, const std::vector<Operand>& results, std::vector<MeshCut> others = {}) const {
        if (has_batch()) {
            may_split(plan, 0, results, std::move(others));
        }
    }

    /// The same for the channels.
    void may_split_channels(Plan& plan, const std::vector<Operand>& results, std::vector<MeshCut> others = {}) const {
        may_split(plan, channels_first_ ? static_cast<int>(has_batch()) : -1, results, std::move(others));
    }

    void may_split(Plan& plan, int axis, const std::vector<Operand>& results, std::vector<MeshCut> cuts) const {
        cuts.push_back({input_, axis});
        for (const Operand& result : results) {
            cuts.push_back({result, axis});
        }
        plan.may_split(cuts);
    }

private:
    bool has_batch() const { return input_.shape().size() > axes_ + 1; }

    static std::uint32_t positions(const Shape& shape, std::size_t axes) {
        return static_cast<std::uint32_t>(TensorSpec{{shape.end() - 1 - static_cast<int>(axes), shape.end()}}.rows());
    }

    static Operand plain(Plan& plan, const Operand& tensor) {
        return tensor.spec().layout == Layout::row_major && plan.map(tensor).has_aligned_cuts()
                   ? tensor
                   : plan.scratch({tensor.shape(), row_major_dtype(tensor.spec().dtype)});
    }

    Operand input_;
    bool channels_first_;
    std::size_t axes_;
};

}  // namespace sluice::ops::layout
