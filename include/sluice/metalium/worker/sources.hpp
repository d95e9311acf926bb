// Hands a kernel's text, defines and include paths to tt-metal's compiler without passing them through its shell.
#pragma once

#include <sluice/kernel/processor.hpp>
#include <sluice/metalium/protocol.hpp>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace sluice::detail::metalium {

class Sources {
public:
    explicit Sources(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Returns a file that sets the kernel's defines and includes it. tt-metal's cache goes by a kernel's path, so
    /// kernels that differ only in their cores and run-time arguments share one. A define holds their headers'
    /// fingerprint.
    std::string stage(KernelSpec kernel, std::vector<CircularBufferSpec> buffers) {
        kernel.cores = {};
        kernel.args = {};
        for (CircularBufferSpec& buffer : buffers) {
            buffer.cores = {};
        }
        std::string& file = staged_[Json::to_cbor(Json::array({serialise(kernel), serialise(buffers)}))];
        return file.empty() ? file = write(kernel) : file;
    }

    /// tt-metal would wait for ever for a kernel that has failed to compile, so that needs a new path.
    void forget(const std::vector<std::string>& files) {
        std::erase_if(staged_, [&](const auto& entry) { return std::ranges::count(files, entry.second) != 0; });
    }

    /// tt-metal splits paths at spaces and the like, so this replaces each such path of `kernel` by a link.
    void make_plain(KernelSpec& kernel) {
        if (plain(kernel.file) != kernel.file.native()) {
            kernel.include_dirs.insert(kernel.include_dirs.begin(), kernel.file.parent_path());
            kernel.file = plain(kernel.file);
        }
        for (std::filesystem::path& dir : kernel.include_dirs) {
            dir = plain(dir);
        }
    }

    /// Makes the compilers that start from now on search `dirs`, which are plain.
    static void search(const std::vector<std::filesystem::path>& dirs) {
        std::string list;
        for (const std::filesystem::path& dir : dirs) {
            list += (list.empty() ? "" : ":") + dir.native();
        }
        ::setenv("CPATH", list.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): tt-metal's threads are idle
    }

private:
    std::string write(const KernelSpec& kernel) {
        const std::string name = name_of(kernel.processor);
        const std::filesystem::path folder = fresh_folder();
        std::string file = kernel.file;
        if (file.empty()) {
            file = save(folder / (name + ".cpp"), kernel.source + '\n');
        }
        std::string text;
        for (const auto& [define, value] : kernel.defines) {
            text.append("#define ").append(define).append(" ").append(value).append("\n\n");
        }
        return save(folder / (name + '_' + std::to_string(count_) + ".cpp"), text + "#include \"" + file + "\"\n");
    }

    std::string plain(const std::string& path) {
        const auto special = [](unsigned char c) { return std::isalnum(c) == 0 && std::strchr("/._-+", c) == nullptr; };
        if (std::none_of(path.begin(), path.end(), special)) {
            return path;
        }
        const auto [link, fresh] = links_.try_emplace(path);
        if (fresh) {
            std::string name = '_' + std::filesystem::path(path).filename().string();
            std::replace_if(name.begin(), name.end(), special, '_');
            link->second = fresh_folder() / name;
            std::filesystem::create_symlink(path, link->second);
        }
        return link->second;
    }

    std::filesystem::path fresh_folder() {
        std::filesystem::path folder = folder_ / std::to_string(++count_);
        std::filesystem::create_directories(folder);
        return folder;
    }

    static std::string save(const std::filesystem::path& path, const std::string& text) {
        std::ofstream file;
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file.open(path);
        file << text << std::flush;
        return path;
    }

    std::filesystem::path folder_;
    std::map<std::string, std::string> links_;
    std::map<std::vector<std::uint8_t>, std::string> staged_;
    std::uint64_t count_ = 0;
};

}  // namespace sluice::detail::metalium
