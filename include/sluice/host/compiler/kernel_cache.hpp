// Compiled kernels on disk.
#pragma once

#include <sluice/host/files.hpp>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::detail {

/// Gives a text of a fixed length.
using Digest = std::string (*)(std::string_view bytes);

/// Someone deleted the cache while it was in use. Users may do that at any time, so the work is tried again.
struct CacheVanished : DeviceError {
    using DeviceError::DeviceError;
};

/// A folder of its own for one compilation.
class Scratch {
public:
    explicit Scratch(const std::filesystem::path& parent) {
        std::error_code code;
        std::filesystem::create_directories(parent, code);
        std::string name = parent / "XXXXXX";
        if (code || mkdtemp(name.data()) == nullptr) {
            fail(parent.parent_path(), code ? code.value() : errno);
        }
        path_ = name;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::filesystem::path operator/(const char* name) const { return path_ / name; }

    /// Throws if the folder is gone or its disk is full.
    void write(const char* name, std::string_view contents) const {
        std::ofstream file(path_ / name, std::ios::binary);
        if (!file || !(file << contents << std::flush)) {
            const int code = errno;
            fail(path_.parent_path().parent_path(), code);
        }
    }

    /// Throws if the compiler could not have written a kernel here. The failure is then no fault of the kernel's.
    void check() const { write("probe", std::string(std::size_t{1} << 17U, 'x')); }

private:
    [[noreturn]] static void fail(const std::filesystem::path& cache, int code) {
        if (code == ENOENT) {
            throw CacheVanished(concat("Sluice's cache ", cache, " cannot be made, or is deleted again and ",
                                       "again while kernels compile (SLUICE_CACHE_DIR moves it)"));
        }
        fail_system(concat("write to its cache ", cache, " (SLUICE_CACHE_DIR moves it)"), code);
    }

    std::filesystem::path path_;
};

struct Cached {
    std::vector<std::string> inputs;
    std::string object;
};

/// An entry is one file: a digest of the rest, each input's path and digest, and what the compiler made. It appears by
/// a rename, so processes need no lock, and one that is damaged or stale counts as missing and is replaced.
class KernelCache {
public:
    KernelCache(const std::filesystem::path& folder, Digest digest)
        : folder_(std::filesystem::absolute(folder)), digest_(digest) {}

    std::string digest(std::string_view bytes) const { return digest_(bytes); }

    std::filesystem::path scratch_folder() const { return folder_ / "building"; }

    /// Where the precompiled header of the entry `key` lies.
    std::filesystem::path precompiled(const std::string& key) const { return folder_ / "headers" / (key + ".h.gch"); }

    std::optional<Cached> find(const std::string& key) const {
        const std::string entry = read_file(file_of(key));
        const std::size_t digest_size = digest("").size();
        if (entry.size() < digest_size || entry.compare(0, digest_size, digest(entry.substr(digest_size))) != 0) {
            return std::nullopt;
        }
        std::istringstream fields(entry.substr(digest_size));
        Cached found;
        std::string input;
        std::string expected;
        while (std::getline(fields, input, '\0') && !input.empty() && std::getline(fields, expected, '\0')) {
            if (fingerprint(input) != expected) {
                return std::nullopt;
            }
            found.inputs.push_back(input);
        }
        found.object = entry.substr(digest_size + static_cast<std::size_t>(fields.tellg()));
        return found;
    }

    /// Keeps `object` unless one of its `inputs` has changed since `started`, as the compiler may have read either
    /// text.
    void keep(const std::string& key, const std::vector<std::string>& inputs, const std::string& object,
              std::filesystem::file_time_type started, const Scratch& scratch) const {
        std::string body;
        std::error_code code;
        for (const std::string& input : inputs) {
            body += input + '\0' + fingerprint(input) + '\0';
            const auto written = std::filesystem::last_write_time(input, code);
            if (!code && written >= started && written <= std::filesystem::file_time_type::clock::now()) {
                return;
            }
        }
        body += '\0' + object;
        std::ofstream(scratch / "entry", std::ios::binary) << digest(body) << body;
        std::filesystem::rename(scratch / "entry", file_of(key), code);  // on failure it is compiled again next time
    }

    /// Removes what killed compilations left behind, and precompiled headers, which are large, once out of use.
    void sweep() const {
        remove_older(scratch_folder(), std::chrono::hours(1));
        remove_older(precompiled("").parent_path(), std::chrono::hours(24));
    }

private:
    static void remove_older(const std::filesystem::path& folder, std::chrono::hours age) {
        std::error_code code;
        const auto limit = std::filesystem::file_time_type::clock::now() - age;
        for (const auto& entry : std::filesystem::directory_iterator(folder, code)) {
            if (entry.last_write_time(code) < limit && !code) {
                std::filesystem::remove_all(entry, code);
            }
        }
    }

    std::string fingerprint(const std::string& file) const {
        return access(file.c_str(), F_OK) == 0 ? digest(read_file(file)) : "absent";
    }

    std::filesystem::path file_of(const std::string& key) const { return folder_ / (key + ".kernel"); }

    std::filesystem::path folder_;
    Digest digest_;
};

}  // namespace sluice::detail
