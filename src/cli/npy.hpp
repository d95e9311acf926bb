// NumPy's .npy files.
#pragma once

#include <sluice/host/tensor_spec.hpp>

#include <filesystem>
#include <vector>

namespace sluice::detail::cli {

struct Array {
    Shape shape;
    std::vector<float> values;  ///< In row-major order.
};

/// Takes floats, integers and booleans of any width, in either byte order and either element order.
Array load_npy(const std::filesystem::path& path);

/// Refuses a path that `save_npy` could not write, so that no work is spent first.
void check_writable(const std::filesystem::path& path);

/// Writes float32. A file that is already there is replaced in one step, and stays as it was if writing fails.
void save_npy(const std::filesystem::path& path, const Array& array);

}  // namespace sluice::detail::cli
