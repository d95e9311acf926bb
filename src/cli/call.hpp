// The call of an op that a command line describes.
#pragma once

#include "options.hpp"

#include <functional>

namespace sluice::detail::cli {

struct Call {
    const OpProgram& program;
    Tensor input;
    RunOptions options;

    std::vector<Tensor> run() const { return program.run(program.op, options); }
};

/// Gives the op its tensors. A bad call should be refused quickly, so the files' headers are read first, then the
/// device is opened and the op checks its arguments, and only then are any elements read or made.
Call prepare_call(const OpProgram& program, const Options& options, const std::function<Device()>& open);

}  // namespace sluice::detail::cli
