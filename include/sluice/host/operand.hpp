// A tensor among an op's arguments.
#pragma once

#include <sluice/host/program.hpp>
#include <sluice/host/tensor.hpp>

#include <cstdint>
#include <optional>
#include <ostream>
#include <utility>

namespace sluice {

/// A tensor as an op sees it: a description, and an address that kernels get at launch.
class Operand {
public:
    Operand() = default;
    // NOLINTBEGIN(google-explicit-constructor): a call of an op takes either as it is
    Operand(const Tensor& tensor) : tensor_(tensor) {}
    Operand(TensorSpec spec) : spec_(std::move(spec)) {}
    // NOLINTEND(google-explicit-constructor)

    const TensorSpec& spec() const { return tensor_ ? tensor_->spec() : spec_; }
    const Shape& shape() const { return spec().shape; }

    /// The position among the plan's tensors.
    std::uint32_t index() const { return index_; }
    Argument address() const { return Argument::address_of(index_); }

    /// The same tensor under another shape, if that has the same rows in the same pages.
    std::optional<Operand> viewed_as(Shape shape) const {
        Operand view(TensorSpec{std::move(shape), spec().dtype, spec().layout, spec().memory});
        view.index_ = index_;
        const TensorSpec& other = view.spec_;
        const bool pads_alike = spec().layout == Layout::row_major || other.height() == spec().height() ||
                                (other.height() % tile_side == 0 && spec().height() % tile_side == 0);
        return pads_alike && other.width() == spec().width() && other.rows() == spec().rows() ? std::optional(view)
                                                                                              : std::nullopt;
    }

    friend std::ostream& operator<<(std::ostream& out, const Operand& operand) { return out << operand.spec(); }

private:
    friend class Plan;
    friend const std::optional<Tensor>& tensor_of(const Operand& operand) { return operand.tensor_; }

    TensorSpec spec_;
    std::optional<Tensor> tensor_;
    std::uint32_t index_ = 0;
    bool is_input_ = false;
};

/// Throws `InvalidArgument` unless the tensor that `op` calls `name` holds floating-point numbers.
inline void require_floats(const char* op, const char* name, const Operand& tensor) {
    const DataType dtype = tensor.spec().dtype;
    require(format_of(dtype).is_float, op, " needs a floating-point ", name, ", not ", name_of(dtype));
}

}  // namespace sluice
