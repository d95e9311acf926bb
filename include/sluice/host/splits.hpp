// The ways in which an op's tensors may be cut across the chips of a mesh.
#pragma once

#include <sluice/host/operand.hpp>
#include <sluice/host/run_options.hpp>

#include <optional>
#include <string>
#include <vector>

namespace sluice {

/// A tensor, and the axis along which it is cut. As in PyTorch, a negative axis counts from the end. A tensor that is
/// absent, or has no such axis, is not cut.
struct MeshCut {
    std::optional<Operand> tensor;
    int axis = 0;
};

/// Each chip runs the same programs on its own parts of the inputs, and so makes its own parts of the results. An input
/// that is not named, or that is broadcast along its axis, is whole on each chip.
struct MeshSplit {
    std::vector<TensorAxis> cuts;
    std::string refusal{};  ///< If it is not empty, the split would give a wrong result, and this says what to do.
};

}  // namespace sluice
