// Lets an op that reduces rows work along other axes, by moving those to the end first.
#pragma once

#include <sluice/ops/layout/reshape.hpp>
#include <sluice/ops/layout/transpose.hpp>
#include <sluice/patterns.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace sluice::ops::rows {

/// The axes of `input` that an op reduces.
class Axes {
public:
    /// As in PyTorch, a negative one counts from the end.
    Axes(const char* op, Operand input, const std::vector<std::int64_t>& dims)
        : op_(op), input_(std::move(input)), reduced_(input_.shape().size()) {
        const auto rank = static_cast<std::int64_t>(reduced_.size());
        require_floats(op, "input", input_);
        require(rank != 0, op, " needs an input with at least one dimension, not a scalar");
        require(!dims.empty(), op, " needs at least one dim");
        for (const std::int64_t dim : dims) {
            require(dim >= -rank && dim < rank, op, ": dim must be from ", -rank, " to ", rank - 1, ", not ", dim);
            const auto axis = static_cast<std::size_t>((dim + rank) % rank);
            require(!reduced_[axis], op, ": dim names axis ", axis, " twice");
            reduced_[axis] = true;
            width_ *= input_.shape()[axis];
        }
        is_last_ = dims.size() == 1 && reduced_.back();
    }

    /// How many elements each reduction takes.
    std::uint32_t width() const { return width_; }

    /// Adds a result of the input's shape. `compute(pattern, rows)` must compute it from rows of `width()` elements.
    /// The axes must be neighbours.
    template <class Compute>
    void map(Plan& plan, Precision precision, DataType dtype, const Compute& compute) const {
        add(plan, precision, {input_.shape(), dtype}, compute);
    }

    /// The same for any axes, and a result that has a size of one along them.
    template <class Compute>
    void reduce(Plan& plan, Precision precision, const Compute& compute) const {
        Shape shape = input_.shape();
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            shape[axis] = reduced_[axis] ? 1 : shape[axis];
        }
        add(plan, precision, {shape, input_.spec().dtype}, compute);
    }

private:
    template <class Compute>
    void add(Plan& plan, Precision precision, const TensorSpec& wanted, const Compute& compute) const {
        RowWise pattern(plan, op_, precision);
        if (is_last_ && wanted.dtype == input_.spec().dtype) {
            return compute(pattern, input_);
        }
        const Operand result = plan.output(wanted.shape, wanted.dtype, input_.spec().layout);
        if (is_last_) {
            return compute(pattern.into(0, result), input_);
        }
        const auto height = static_cast<std::uint32_t>(input_.spec().elements() / width_);
        // Each run of reduced axes changes places with all that lies after it.
        Operand rows = input_;
        std::uint32_t run = 1;
        std::uint32_t after = 1;
        std::uint32_t passed = 1;  // the part of `after` that is not reduced
        for (std::size_t axis = reduced_.size(); axis-- != 0;) {
            const std::uint32_t size = input_.shape()[axis];
            if (!reduced_[axis]) {
                after *= size, passed *= size;
            } else if (run *= size; axis == 0 || !reduced_[axis - 1]) {
                rows = passed == 1 || run == 1 ? rows : layout::transposed(plan, rows, {height, width_}, run, after);
                after *= std::exchange(run, 1);
            }
        }
        if (rows.index() == input_.index()) {
            rows = reshaped(plan, rows, {height, width_});
        }
        const bool keeps_width = wanted.shape == input_.shape();
        const Operand made = plan.scratch({{height, keeps_width ? width_ : 1}, layout::row_major_dtype(wanted.dtype)});
        compute(pattern.into(0, made), rows);
        layout::add_transpose(plan, made, result, keeps_width ? inner_size() : 1, width_);
        for (std::size_t axis = 0; axis < reduced_.size(); ++axis) {
            if (!reduced_[axis]) {
                plan.may_split(static_cast<int>(axis), {input_, result});
            }
        }
    }

    /// The elements that follow the last reduced axis.
    std::uint32_t inner_size() const {
        std::uint32_t size = 1;
        for (std::size_t axis = reduced_.size() - 1; !reduced_[axis]; --axis) {
            size *= input_.shape()[axis];
        }
        return size;
    }

    const char* op_;
    Operand input_;
    std::vector<bool> reduced_;
    std::uint32_t width_ = 1;
    bool is_last_ = false;
};

/// `x` less its mean. Where one rounding of that mean could be large beside the row's spread, it centres twice.
///
/// In exact precision a mean is good to 24 bits. That is enough for 8-bit values, unless so many are equal that the
/// spread is a small part of their last place. In fast precision it has 11, which a few values can lie within.
template <class Value>
Value centred(Value x, const Operand& rows, Precision precision) {
    constexpr std::uint32_t many = 16384;
    const std::uint32_t width = rows.spec().width();
    const bool twice =
        precision == Precision::exact ? rows.spec().dtype == DataType::float32 || width > many : width <= tile_side;
    const Value once = x - mean(x);
    return twice ? once - mean(once) : once;
}

}  // namespace sluice::ops::rows
