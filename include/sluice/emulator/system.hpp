// Owners of the operating system's resources.
#pragma once

#include <sluice/host/error.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string_view>
#include <system_error>
#include <utility>

namespace sluice::detail::emu {

[[noreturn]] inline void fail_system(std::string_view what, int code = errno) {
    throw DeviceError(concat("the emulator cannot ", what, ": ", std::generic_category().message(code)));
}

/// Address space that takes memory only where it is touched.
class Mapping {
public:
    Mapping() = default;
    explicit Mapping(std::size_t bytes) : Mapping(nullptr, bytes) {
        if (data_ == nullptr) {
            fail_system(concat("map ", bytes, " bytes"));
        }
    }

    /// Stays empty if `wanted` is taken.
    Mapping(void* wanted, std::size_t bytes) : bytes_(bytes) {
        void* got = mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (got != MAP_FAILED && wanted != nullptr && got != wanted) {
            munmap(got, bytes);
        } else if (got != MAP_FAILED) {
            data_ = static_cast<std::byte*>(got);
        }
    }

    Mapping(Mapping&& other) noexcept : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}
    Mapping& operator=(Mapping&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Mapping() {
        if (data_ != nullptr) {
            munmap(data_, bytes_);
        }
    }

    std::byte* data() const { return data_; }
    std::size_t size() const { return bytes_; }

private:
    std::byte* data_ = nullptr;
    std::size_t bytes_ = 0;
};

/// A file that lives in memory and has no name.
class MemoryFile {
public:
    MemoryFile(const char* label, std::string_view contents) : descriptor_(memfd_create(label, MFD_CLOEXEC)) {
        if (descriptor_ < 0) {
            fail_system("make a file in memory");
        }
        if (::write(descriptor_, contents.data(), contents.size()) != static_cast<ssize_t>(contents.size())) {
            const int code = errno;
            close(descriptor_);
            fail_system("fill a file in memory", code);
        }
    }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { close(descriptor_); }

    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

}  // namespace sluice::detail::emu
