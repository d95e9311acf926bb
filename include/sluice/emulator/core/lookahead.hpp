// Hides the host's memory behind the tile arithmetic, as the chip hides its DRAM.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace sluice::detail::emu {

/// Guesses that a long transfer is followed by the bytes behind it, and fetches those a few at a time.
class Lookahead {
public:
    void note(const std::byte* begin, std::size_t bytes) {
        if (bytes >= shortest) {
            const auto end = reinterpret_cast<std::uintptr_t>(begin) + bytes;
            limit_ = end + std::min(4 * bytes, farthest);
            next_ = next_ > end && next_ <= limit_ ? next_ : end;
        }
    }

    void step() {
        if (next_ < limit_) {
#pragma GCC unroll 8
            for (std::size_t i = 0; i < step_bytes; i += line_bytes) {
                __builtin_prefetch(reinterpret_cast<const void*>(next_ + i), 0,
                                   2);  // NOLINT(performance-no-int-to-ptr)
            }
            next_ += step_bytes;
        }
    }

private:
    static constexpr std::size_t line_bytes = 64;
    static constexpr std::size_t step_bytes = 8 * line_bytes;
    static constexpr std::size_t shortest = 2048;
    static constexpr std::size_t farthest = std::size_t{128} << 10U;

    std::uintptr_t next_ = 0;
    std::uintptr_t limit_ = 0;
};

}  // namespace sluice::detail::emu
