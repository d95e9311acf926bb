// Makes tt-metal compile a kernel again when one of its headers has changed, and only then. tt-metal itself knows a
// binary by its source and defines, and nothing of its headers or include paths.
#pragma once

#include <sluice/host/files.hpp>
#include <sluice/host/program.hpp>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice::detail {

/// The header that each `#include` of `text` names. Where a macro stands for the name, it is empty.
inline std::vector<std::string> included_by(std::string_view text) {
    constexpr std::string_view word = "include";
    std::vector<std::string> names;
    for (std::size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
        const std::size_t before = at == 0 ? std::string_view::npos : text.find_last_not_of(" \t", at - 1);
        std::string_view line = text.substr(at + 1, text.find('\n', at) - at - 1);
        line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
        const bool in_comment = before != std::string_view::npos && before > 0 && text.substr(before - 1, 2) == "//";
        if (line.starts_with(word) && !in_comment) {
            line.remove_prefix(std::min(line.find_first_not_of(" \t", word.size()), line.size()));
            const bool is_named = line.starts_with('<') || line.starts_with('"');
            names.emplace_back(is_named ? line.substr(1, line.find_first_of(">\"", 1) - 1) : "");
        }
    }
    return names;
}

/// A hash of the kernel, and of each header that it reaches outside tt-metal. If a macro names one, it is new each
/// time.
inline std::size_t fingerprint_of(const KernelSpec& kernel) {
    std::string hashes = kernel.file;
    std::set<std::filesystem::path> seen;
    std::vector<std::pair<std::string, std::filesystem::path>> pending{
        {kernel.file.empty() ? kernel.source : read_file(kernel.file), kernel.file.parent_path()}};
    while (!pending.empty()) {
        const auto [text, beside] = std::move(pending.back());
        pending.pop_back();
        hashes += ' ' + std::to_string(std::hash<std::string>{}(text));
        for (const std::string& name : included_by(text)) {
            if (name.empty()) {
                return static_cast<std::size_t>(std::chrono::system_clock::now().time_since_epoch().count());
            }
            for (std::size_t i = beside.empty() ? 1 : 0; i <= kernel.include_dirs.size(); ++i) {
                std::error_code ignored;
                auto place = (i == 0 ? beside : kernel.include_dirs[i - 1]) / name;
                place =
                    name.find("./") == std::string::npos ? place : std::filesystem::weakly_canonical(place, ignored);
                if (!seen.contains(place) && std::filesystem::is_regular_file(place, ignored)) {
                    pending.emplace_back(read_file(place), place.parent_path());
                }
                seen.insert(place);
            }
        }
    }
    return std::hash<std::string>{}(hashes);
}

/// Gives each kernel a define that holds its fingerprint.
inline void add_fingerprints(Program& program) {
    const KernelSpec* last = nullptr;
    std::size_t fingerprint = 0;
    for (KernelSpec& kernel : program.kernels) {
        if (last == nullptr || last->file != kernel.file || last->source != kernel.source ||
            last->include_dirs != kernel.include_dirs) {
            fingerprint = fingerprint_of(kernel);
        }
        kernel.defines["SLUICE_SOURCES_" + std::to_string(fingerprint)] = "1";
        last = &kernel;
    }
}

}  // namespace sluice::detail
