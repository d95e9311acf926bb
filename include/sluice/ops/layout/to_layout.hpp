// to_layout: between rows and tiles.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/layout/transfer.hpp>

#include <optional>

namespace sluice {

struct ToLayout {
    static constexpr const char* name = "to_layout";
    static constexpr const char* doc = R"(Copies a tensor into rows or into tiles, bit for bit.

Tiles that are made of rows are padded with zeros. Rows cannot hold the block formats, bfloat8_b and bfloat4_b, so
those become bfloat16, which is exact. `dtype` converts between these three formats.

>>> tiles = sluice.to_layout(sluice.Tensor(np.array([[1.5, -0.0]])), "tile")
>>> tiles.layout, tiles.numpy().tolist()
('tile', [[1.5, -0.0]])
)";

    Operand input;
    Required<Layout> layout{};
    std::optional<DataType> dtype{};

    void plan(Plan& plan) const {
        using ops::layout::row_major_dtype;
        const DataType from = input.spec().dtype;
        const DataType to = dtype.value_or(*layout == Layout::tile ? from : row_major_dtype(from));
        require(row_major_dtype(from) == row_major_dtype(to), name,
                " changes dtype only between bfloat16 and the block formats, not from ", name_of(from), " to ",
                name_of(to));
        ops::layout::add_copy_of(plan, input, to, *layout);
    }
};

inline Tensor to_layout(const Tensor& input, Layout layout, const RunOptions& options = {}) {
    return run(ToLayout{input, layout}, options);
}

inline Tensor to_layout(const Tensor& input, Layout layout, DataType dtype, const RunOptions& options = {}) {
    return run(ToLayout{input, layout, dtype}, options);
}

}  // namespace sluice
