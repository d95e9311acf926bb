#include "outputs.hpp"

#include "options.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>
#include <vector>

namespace sluice::detail::cli {
namespace {

namespace fs = std::filesystem;

/// An option, and the file that it names.
using Named = std::pair<std::string, fs::path>;

/// Where a write to `path` lands, even through a link to a file that does not exist yet.
fs::path target_of(fs::path path) {
    constexpr int most_links = 40;
    for (int i = 0; i < most_links && fs::is_symlink(path); ++i) {
        path = path.parent_path() / fs::read_symlink(path);
    }
    return fs::weakly_canonical(fs::absolute(path));
}

/// Sees through links of both kinds. Devices such as /dev/null and terminals hold nothing that could be lost.
bool is_same_file(const fs::path& a, const fs::path& b) {
    struct stat first {};
    struct stat second {};
    if (stat(a.c_str(), &first) != 0 || stat(b.c_str(), &second) != 0) {
        return !fs::exists(a) && !fs::exists(b) && target_of(a) == target_of(b);
    }
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino && !S_ISCHR(first.st_mode);
}

/// A file that is `replaced` is written beside its place and then renamed, which needs its folder.
void check_writable(const fs::path& path, bool replaced) {
    require(path.has_filename() && !fs::is_directory(path), "cannot write ", path, ": it is a directory");
    const auto check = [&](const fs::path& place) {
        const bool writable = access(place.c_str(), W_OK) == 0;
        require(writable, "cannot write ", path, ": ", last_error());
    };
    if (fs::exists(path)) {
        check(path);
    }
    if (!fs::exists(path) || (replaced && !is_stream(path))) {
        check(fs::weakly_canonical(fs::absolute(path)).parent_path() / ".");
    }
}

void check_spares(const Named& output, const std::vector<Named>& others) {
    for (const Named& other : others) {
        require(!is_same_file(output.second, other.second), output.first, ' ', output.second,
                " would overwrite the file of ", other.first, "; name another");
    }
}

}  // namespace

void claim_outputs(const Options& options) {
    std::vector<Named> inputs;
    if (options.input) {
        inputs.emplace_back("--input", *options.input);
    }
    for (const auto& [field, path] : options.tensors) {
        inputs.emplace_back(field->name, path);
    }
    std::vector<Named> outputs;
    for (const fs::path& path : options.outputs) {  // it may replace an input, since it is written last and whole
        const Named output{"--output", path};
        check_writable(path, true);
        check_spares(output, outputs);
        outputs.push_back(output);
    }
    for (const Named& output : {Named{"--trace", options.trace}, Named{"--graph", options.graph}}) {
        if (!output.second.empty()) {
            check_writable(output.second, false);
            check_spares(output, inputs);
            check_spares(output, outputs);
            outputs.push_back(output);
        }
    }
    const auto is_output = [&](const char* stream) {
        return std::ranges::any_of(outputs, [&](const Named& output) { return is_same_file(output.second, stream); });
    };
    if (is_output("/dev/stdout")) {
        std::cout.rdbuf(is_output("/dev/stderr") ? nullptr : std::cerr.rdbuf());
    }
}

}  // namespace sluice::detail::cli
