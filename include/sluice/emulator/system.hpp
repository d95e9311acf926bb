// Address space from the operating system.
#pragma once

#include <sluice/host/error.hpp>
#include <sluice/host/files.hpp>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <utility>

namespace sluice::detail::emu {

[[noreturn]] inline void fail_to_map(std::size_t bytes) {
    const int code = errno;
    rlimit limit{};
    const bool limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    fail_system(concat("map ", bytes, " bytes", limited ? concat(" under ulimit -v ", limit.rlim_cur / 1024) : ""),
                code);
}

/// Address space that takes memory only where it is touched.
class Mapping {
public:
    Mapping() = default;
    explicit Mapping(std::size_t bytes) : Mapping(nullptr, bytes) {
        if (data_ == nullptr) {
            fail_to_map(bytes);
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

    /// Keeps the contents, and may move them.
    void resize(std::size_t bytes) {
        void* moved = mremap(data_, bytes_, bytes, MREMAP_MAYMOVE);
        if (moved == MAP_FAILED) {
            fail_to_map(bytes);
        }
        data_ = static_cast<std::byte*>(moved);
        bytes_ = bytes;
    }

    std::byte* data() const { return data_; }
    std::size_t size() const { return bytes_; }

private:
    std::byte* data_ = nullptr;
    std::size_t bytes_ = 0;
};

}  // namespace sluice::detail::emu
