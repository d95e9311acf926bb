// PyTorch's broadcasting, as the places from which a pattern's reader takes each operand.
#pragma once

#include <sluice/host.hpp>
#include <sluice/patterns/row_params.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sluice::patterns {

/// The size of the axis that lies `back` places before the last. A missing one counts as 1.
inline std::uint32_t size_at(const Shape& shape, std::size_t back) {
    return back < shape.size() ? shape[shape.size() - 1 - back] : 1;
}

/// How the tensors of one call lie within their common shape. Neighbouring axes that all tensors broadcast alike count
/// as one, so that passes are as high as they can be.
class Broadcasting {
public:
    Broadcasting(const Shape& shape, const std::vector<TensorSpec>& tensors) {
        const auto is_tiled = [](const TensorSpec& each) { return each.layout == Layout::tile; };
        const bool tiled = std::ranges::any_of(tensors, is_tiled);  // each matrix then has padding of its own
        for (std::size_t back = 1; back < std::max<std::size_t>(shape.size(), 2); ++back) {
            Axis axis{size_at(shape, back), {}};
            for (const TensorSpec& tensor : tensors) {
                axis.has.push_back(size_at(tensor.shape, back) == axis.size);
            }
            if (axes_.size() > (tiled ? 1 : 0) && axes_.back().has == axis.has) {
                axes_.back().size *= axis.size;
            } else if (axis.size != 1 || (tiled && back == 1)) {
                axes_.push_back(axis);
            }
        }
        const auto all_have = [](const Axis& axis) { return std::ranges::count(axis.has, false) == 0; };
        is_flat_ = std::ranges::all_of(axes_, all_have) && (!tiled || std::ranges::all_of(tensors, is_tiled));
    }

    /// Whether the rows of all tensors count alike.
    bool is_flat() const { return is_flat_; }

    /// The rows of tiles that passes go through, if they do not.
    std::uint32_t bands() const {
        std::uint32_t count = tiles_in(axes_[0].size);
        for (std::size_t axis = 1; axis < axes_.size(); ++axis) {
            count *= axes_[axis].size;
        }
        return count;
    }

    bool has_rows(std::size_t tensor) const { return is_flat_ || axes_[0].has[tensor]; }

    void describe(const char* op, RowParams& p) const {
        if (!is_flat_) {
            require(axes_.size() <= 1 + max_batch_axes, op, " cannot broadcast shapes whose axes alternate more than ",
                    max_batch_axes, " times");
            p.height = axes_[0].size;
            p.batch_axes.count = static_cast<std::uint32_t>(axes_.size() - 1);
            for (std::size_t axis = 1; axis + 1 < axes_.size(); ++axis) {
                p.batch_axes.at[axis - 1] = axes_[axis].size;
            }
        }
    }

    void describe(std::size_t tensor, End& end) const {
        std::uint32_t stride = 1;
        for (std::size_t axis = 1; axis < axes_.size() && !is_flat_; ++axis) {
            end.strides[axis - 1] = axes_[axis].has[tensor] ? std::exchange(stride, stride * axes_[axis].size) : 0;
        }
    }

private:
    struct Axis {
        std::uint32_t size;
        std::vector<bool> has;  ///< For each tensor, whether it has this axis and is not broadcast along it.
    };

    std::vector<Axis> axes_;  ///< From the height outwards.
    bool is_flat_ = true;
};

}  // namespace sluice::patterns
