// Where the kernels that are compiled at run time find Sluice's headers.
#pragma once

#include <sluice/host/error.hpp>

#include <cstdlib>
#include <filesystem>

namespace sluice {

namespace detail {

inline std::filesystem::path include_dir_when_built() {
    return std::filesystem::path(__FILE__).parent_path().parent_path().parent_path();
}

/// A package that carries its own copy of the headers, as the Python one does, sets this when it loads.
inline std::filesystem::path& packaged_include_dir() {
    static std::filesystem::path dir;
    return dir;
}

}  // namespace detail

/// The directory that holds `sluice/`: `SLUICE_INCLUDE_DIR` if that is set, else where this program found it when
/// built.
inline std::filesystem::path include_dir() {
    const char* chosen = std::getenv("SLUICE_INCLUDE_DIR");  // NOLINT(concurrency-mt-unsafe)
    std::filesystem::path dir = chosen != nullptr ? chosen : detail::packaged_include_dir();
    dir = std::filesystem::absolute(dir.empty() ? detail::include_dir_when_built() : dir).lexically_normal();
    if (!std::filesystem::exists(dir / "sluice/kernel/format.hpp")) {
        throw DeviceError(
            detail::concat("Sluice's headers are not in ", dir, ": name their place in SLUICE_INCLUDE_DIR"));
    }
    return dir;
}

}  // namespace sluice
