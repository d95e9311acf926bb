// The words of a compiler's command, and the files that it reads.
#pragma once

#include <sluice/host/include_dir.hpp>
#include <sluice/host/program.hpp>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace sluice::detail {

using Strings = std::vector<std::string>;

inline Strings joined(Strings first, const Strings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

template <class Values>
std::string listed(const Values& values) {
    std::string text;
    for (const auto value : values) {
        text += (text.empty() ? "" : ",") + std::to_string(value);
    }
    return text;
}

/// The emulator's headers for tt-metal's kernel API.
inline std::filesystem::path firmware_folder() { return include_dir() / "sluice/emulator/tt_metal"; }

/// The prerequisites in a rule that the compiler wrote for make.
inline std::vector<std::string> prerequisites(const std::string& rule) {
    std::vector<std::string> files(1);
    for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
        const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
        if ((rule[i] == '\\' && (next == ' ' || next == '#' || next == '\t')) || (rule[i] == '$' && next == '$')) {
            files.back() += rule[++i];
        } else if (rule[i] == ' ' || rule[i] == '\n' || (rule[i] == '\\' && next == '\n')) {
            files.emplace_back();
        } else {
            files.back() += rule[i];
        }
    }
    std::erase(files, "");
    return files;
}

/// Adds the places where a new header of the same name would be found before one of `inputs`: beside the kernel, or in
/// another of its include directories.
inline void add_rivals(const KernelSpec& kernel, std::vector<std::string>& inputs) {
    std::vector<std::string> folders;
    if (!kernel.file.empty()) {
        folders.push_back(std::filesystem::absolute(kernel.file).parent_path() / "");
    }
    for (const std::filesystem::path& folder : kernel.include_dirs) {
        folders.push_back(std::filesystem::absolute(folder) / "");
    }
    std::set<std::string> all(inputs.begin(), inputs.end());
    for (const std::string& input : inputs) {
        for (auto found = folders.begin(); found != folders.end(); ++found) {
            for (auto earlier = folders.begin(); earlier != found && input.starts_with(*found); ++earlier) {
                all.insert(*earlier + input.substr(found->size()));
            }
        }
    }
    inputs.assign(all.begin(), all.end());
}

}  // namespace sluice::detail
