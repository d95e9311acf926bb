// NumPy's .npy files.
#pragma once

#include <sluice/host/tensor_spec.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <variant>
#include <vector>

namespace sluice::detail::cli {

struct Array {
    Shape shape;
    std::variant<std::vector<float>, std::vector<std::int64_t>> values;  ///< In row-major order.
};

/// A file whose header has been read, so that its shape can be checked before its elements are.
/// It takes floats, bfloat16, integers and booleans of any width, in either byte order and either element order.
class NpyReader {
public:
    explicit NpyReader(std::filesystem::path path);

    const Shape& shape() const { return shape_; }
    bool holds_booleans() const { return type_.ends_with("b1"); }
    bool holds_float64() const { return type_.ends_with("f8"); }

    /// In row-major order. Call it once.
    std::vector<float> values();

private:
    void require_elements(std::size_t held) const;

    std::filesystem::path path_;
    std::ifstream file_;
    std::string type_;
    bool fortran_order_ = false;
    Shape shape_;
    std::size_t elements_ = 0;
};

/// A file that is already there is replaced in one step, and stays as it was if writing fails.
void save_npy(const std::filesystem::path& path, const Array& array);

}  // namespace sluice::detail::cli
