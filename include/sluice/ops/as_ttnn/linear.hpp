// TT-NN's linear: a matmul with a bias, whose weight has a column for each output feature.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/products/product.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace sluice::ops::as_ttnn {

struct Linear {
    static constexpr const char* name = "sluice.ttnn.linear";
    static constexpr const char* doc = "Gives `input_tensor_a @ input_tensor_b + bias`.";

    Operand input_tensor_a;
    Operand input_tensor_b;
    std::optional<Operand> bias{};
    std::optional<Operand> optional_output_tensor{};
    bool transpose_b = false;
    std::optional<DataType> dtype{};
    std::optional<std::string> activation{};
    std::optional<std::string> fidelity{};

    static constexpr bool is_tiled(std::string_view field) { return field != "bias"; }

    void plan(Plan& plan) const {
        const Operand& a = input_tensor_a;
        const Operand& b = input_tensor_b;
        require_floats(name, "input_tensor_a", a);
        require_floats(name, "input_tensor_b", b);
        const DataType to = dtype.value_or(a.spec().dtype);
        require(format_of(to).is_float, name, " needs a floating-point dtype, not ", name_of(to));
        const bool transposed = transpose_b || b.shape().size() == 1;
        const Shape shape = products::product_shape(name, a, b, transposed);
        products::Product{name, a, b, transposed, shape, bias, activation, fidelity, to, optional_output_tensor}.add_to(
            plan);
    }
};

}  // namespace sluice::ops::as_ttnn
