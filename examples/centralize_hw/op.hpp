// An op of several programs, which reduces over two axes by making one row of them.
#pragma once

// [op]
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/patterns.hpp>

#include "kernels.hpp"

#include <cstdint>

namespace matrices {

/// The elements of `tensor` under another shape: a view if there is one, and else a row-major copy in DRAM.
inline Operand reshape(Plan& plan, const Operand& tensor, const Shape& shape) {
    if (const auto view = tensor.viewed_as(shape)) {
        return *view;
    }
    const DataType dtype = tensor.spec().dtype;
    const Operand from = plan.scratch({tensor.shape(), dtype});
    add_transfer(plan, tensor, from);  // The kernel takes neither tiles nor shards.
    Operand to = plan.scratch({shape, dtype});
    ProgramFactory<ReshapeKernels> factory({plan.map(from), plan.map(to)});
    for (const Share& share : split_work_to_cores(plan.cores(), to.spec().paging().pages()).shares) {
        factory.on(share.core, {from.address(), to.address(), share.first, share.count});
    }
    plan.add(factory.program());
    return to;
}

struct CentralizeHw {
    static constexpr const char* name = "centralize_hw";
    static constexpr const char* doc = "Subtracts from each matrix, which is the last two axes, its mean.";

    Operand input;

    void plan(Plan& plan) const {
        const TensorSpec& spec = input.spec();
        const auto count = static_cast<std::uint32_t>(spec.batches());
        const Operand rows = reshape(plan, input, {count, spec.height() * spec.width()});
        const Operand centred = plan.scratch({rows.shape(), spec.dtype});
        RowWise(plan, name).into(0, centred).compute([](auto x) { return x - mean(x); }, rows);
        const Operand back = reshape(plan, centred, spec.shape);
        add_transfer(plan, back, plan.output(spec.shape, spec.dtype, spec.layout));
    }
};

}  // namespace matrices
// [/op]
