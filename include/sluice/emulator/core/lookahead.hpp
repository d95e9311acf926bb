// Hides the host's memory behind the tile arithmetic, as the chip hides its DRAM.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace sluice::detail::emu {

/// Guesses that a transfer is followed by the bytes behind it. For a long one it fetches those a few at a time.
class Lookahead {
public:
    void note(const std::byte* begin, std::size_t bytes) {
        const auto end = reinterpret_cast<std::uintptr_t>(begin) + bytes;
        if (bytes >= shortest) {
            limit_ = end + std::min(4 * bytes, farthest);
            next_ = next_ > end && next_ <= limit_ ? next_ : end;
        } else if (bytes >= shortest_part) {
            // Parts of wide rows come from many rows in turn, which is more streams than the CPU follows by itself.
            fetch(end + part_lead - bytes, bytes);
        }
    }

    void step() {
        if (next_ < limit_) {
            fetch(next_, step_bytes);
            next_ += step_bytes;
        }
    }

private:
    static constexpr std::size_t line_bytes = 64;
    static constexpr std::size_t step_bytes = 8 * line_bytes;
    static constexpr std::size_t shortest = 2048;
    static constexpr std::size_t farthest = std::size_t{128} << 10U;
    static constexpr std::size_t shortest_part = 256;
    static constexpr std::size_t part_lead = 4096;

    static void fetch(std::uintptr_t begin, std::size_t bytes) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < bytes; i += line_bytes) {
            __builtin_prefetch(reinterpret_cast<const void*>(begin + i), 0, 2);  // NOLINT(performance-no-int-to-ptr)
        }
    }

    std::uintptr_t next_ = 0;
    std::uintptr_t limit_ = 0;
};

}  // namespace sluice::detail::emu
