// Plans the programs that give a tensor's elements another shape. Any op's plan can use it.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transpose.hpp>

#include <utility>

namespace sluice {

/// Adds the programs that copy the elements of `from`, in order, into another tensor `to`, which has as many in any
/// shape, layout and placement. The dtypes may differ as in `to_layout`. `Operand::viewed_as` moves nothing, but can
/// only regroup the leading axes.
/// Example: add_reshape(plan, rows, plan.output({channels, height, width}, rows.spec().dtype, Layout::tile));
inline void add_reshape(Plan& plan, const Operand& from, const Operand& to) {
    using ops::layout::row_major_dtype;
    require(from.spec().elements() == to.spec().elements(), "add_reshape cannot copy a tensor of shape ",
            shape_text(from.shape()), " into one of shape ", shape_text(to.shape()));
    require(row_major_dtype(from.spec().dtype) == row_major_dtype(to.spec().dtype), "add_reshape cannot convert ",
            name_of(from.spec().dtype), " to ", name_of(to.spec().dtype));
    from.shape() == to.shape() ? add_transfer(plan, from, to) : ops::layout::add_transpose(plan, from, to, 1, 1);
}

/// The same into a new scratch tensor, which is row-major and lies in DRAM. bfloat8_b and bfloat4_b become bfloat16.
/// Example: const Operand rows = reshaped(plan, image, {channels, height * width});
inline Operand reshaped(Plan& plan, const Operand& from, Shape shape) {
    Operand to = plan.scratch({std::move(shape), ops::layout::row_major_dtype(from.spec().dtype)});
    add_reshape(plan, from, to);
    return to;
}

}  // namespace sluice
