// Whole files, on disk and in memory.
#pragma once

#include <sluice/host/error.hpp>
#include <sluice/host/process.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

namespace sluice::detail {

[[noreturn]] inline void fail_system(std::string_view what, int code = errno) {
    throw DeviceError(concat("Sluice cannot ", what, ": ", std::generic_category().message(code)));
}

/// Empty if the file cannot be read.
inline std::string read_file(const std::filesystem::path& file) {
    std::error_code code;
    std::ifstream stream(file, std::ios::binary);
    const std::uintmax_t size = std::filesystem::file_size(file, code);
    std::string text(code ? 0 : size, '\0');
    stream.read(text.data(), static_cast<std::streamsize>(text.size()));
    text.resize(static_cast<std::size_t>(stream.gcount()));
    return text;
}

/// A file that lives in memory and has no name.
class MemoryFile {
public:
    MemoryFile(const char* label, std::string_view contents) : file_(memfd_create(label, MFD_CLOEXEC)) {
        if (descriptor() < 0) {
            fail_system("make a file in memory");
        }
        if (::write(descriptor(), contents.data(), contents.size()) != static_cast<ssize_t>(contents.size())) {
            fail_system("fill a file in memory");
        }
    }

    int descriptor() const { return file_.number(); }

    /// A name by which this process can open it.
    std::string path() const { return concat("/proc/self/fd/", descriptor()); }

private:
    Descriptor file_;
};

}  // namespace sluice::detail
