// The files that a program writes: its results, the timeline and the graph.
#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

namespace sluice::detail::cli {

struct Options;

inline std::string last_error() { return std::generic_category().message(errno); }

/// A pipe or a device, which is written where it is and not replaced.
inline bool is_stream(const std::filesystem::path& path) {
    return std::filesystem::exists(path) && !std::filesystem::is_regular_file(path);
}

/// Refuses, before any work is spent, an output that cannot be written or that would destroy another of the run's
/// files. If one is the standard output, the text that `std::cout` gets goes to the standard error instead.
void claim_outputs(const Options& options);

}  // namespace sluice::detail::cli
