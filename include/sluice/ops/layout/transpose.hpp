// Plans the programs that move a tensor's axes.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/layout/transfer.hpp>
#include <sluice/ops/layout/transpose_kernels.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace sluice::ops::layout {

/// Takes the elements of `from`, in order, as matrices of `rows` by `cols`, and fills `to` with their transposes. The
/// two have as many elements, in any shapes, layouts and placements. Their dtypes may differ as in `to_layout`.
inline void add_transpose(Plan& plan, const Operand& from, const Operand& to, std::uint32_t rows, std::uint32_t cols) {
    const auto elements = static_cast<std::uint32_t>(from.spec().elements());
    if (rows == 1 || cols == 1) {
        rows = 1, cols = elements;
    }
    const Operand source = in_whole_rows(plan, from);
    const Operand target = has_whole_rows(to) ? to : plan.scratch({to.shape(), row_major_dtype(to.spec().dtype)});
    constexpr std::uint32_t side = 64;
    const std::uint32_t block_cols = std::min(cols, TransposeKernels::block_elements / std::min(rows, side));
    const std::uint32_t block_rows = std::min(rows, TransposeKernels::block_elements / block_cols);
    const std::uint32_t blocks = elements / rows / cols * ceil_div(rows, block_rows) * ceil_div(cols, block_cols);
    ProgramFactory<TransposeKernels> factory({plan.map(source), plan.map(target)});
    for (const Share& share : split_work_to_cores(plan.cores(), blocks).shares) {
        factory.on(share.core,
                   {source.address(), target.address(), rows, cols, block_rows, block_cols, share.first, share.count});
    }
    plan.add(factory.program());
    if (target.index() != to.index()) {
        add_transfer(plan, target, to);
    }
}

/// The same into a new row-major tensor of `shape` in DRAM.
inline Operand transposed(Plan& plan, const Operand& from, Shape shape, std::uint32_t rows, std::uint32_t cols) {
    Operand to = plan.scratch({std::move(shape), row_major_dtype(from.spec().dtype)});
    add_transpose(plan, from, to, rows, cols);
    return to;
}

}  // namespace sluice::ops::layout
