// The command line that all op programs share.
#pragma once

#include <sluice/cli/op_main.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sluice::detail::cli {

struct Options {
    std::optional<std::filesystem::path> input;
    Shape shape;                                 ///< Used when there is no `input`.
    std::vector<std::filesystem::path> outputs;  ///< One for each of the first results.
    std::string device = "emulator";
    std::optional<Arch> arch;
    bool explain = false;
    bool races = false;
    std::optional<std::uint64_t> seed;
    std::filesystem::path trace;
    std::filesystem::path graph;
    DataType dtype = DataType::bfloat16;
    Layout layout = Layout::row_major;
    Placement memory = Placement::interleaved;
    std::optional<Placement> output_memory;
    Shape shard_shape;                                                    ///< Empty, or a height and a width.
    std::uint32_t cores = 0;                                              ///< Zero means all.
    std::uint32_t repeat = 0;                                             ///< Zero means one run, not timed.
    std::vector<std::pair<const Field*, std::filesystem::path>> tensors;  ///< The op's other tensors that were given.
    std::map<const Field*, Layout> tensor_layouts;                        ///< Of those, where one was given.
    std::vector<const Field*> missing_epsilons;                           ///< See `Arrival::epsilon`.
};

inline Layout default_layout(const Field& field) { return field.arrival.tiled ? Layout::tile : Layout::row_major; }

/// Assigns the op's own fields, tensors aside, and returns the rest. After `--help` it returns nothing.
std::optional<Options> parse_options(const OpProgram& program, int argc, const char* const* argv);

}  // namespace sluice::detail::cli
