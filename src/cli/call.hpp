// The call of an op that a command line describes.
#pragma once

#include "options.hpp"

#include <functional>

namespace sluice::detail::cli {

struct Call {
    const OpProgram& program;
    Tensor input;
    RunOptions options;

    Tensor run() const { return program.run(program.op, options); }
};

/// Gives the op its tensors. A simulator takes seconds to start, so `open` is called only once all files are read.
Call prepare_call(const OpProgram& program, const Options& options, const std::function<Device()>& open);

}  // namespace sluice::detail::cli
