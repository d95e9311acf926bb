// Tells a kernel that polls L1 from one that reads data: it makes the same few loads again, and does nothing else.
#pragma once

#include <sluice/emulator/noc/memory.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace sluice::detail::emu {

class Spin {
public:
    struct Load {
        const void* instruction = nullptr;
        u64 offset = 0;
        bool repeats = false;
        bool is_invalidated = false;  ///< The cache has been, since this load was last made.
    };

    Load& note(const void* instruction, u64 offset) {
        for (Load& load : recent()) {
            if (load.offset == offset && load.instruction == instruction) {
                ++repeats_;
                load.repeats = true;
                return load;
            }
        }
        repeats_ = 0;
        return loads_[count_++ % loads_.size()] = {instruction, offset};
    }

    void clear() { count_ = repeats_ = 0; }

    void invalidate() {
        for (Load& load : recent()) {
            load.is_invalidated = true;
        }
    }

    bool holds(Range bytes) {
        return std::ranges::any_of(recent(), [&](const Load& load) { return bytes.meets(load.offset, 1); });
    }

    /// Whether the other kernels should get a turn. They also get one now and then in a loop that does more.
    bool is_stuck() { return repeats_ > loads_.size() || ++all_ % 4096 == 0; }

private:
    std::span<Load> recent() { return {loads_.data(), std::min(count_, loads_.size())}; }

    std::array<Load, 4> loads_;
    std::size_t count_ = 0;
    std::size_t repeats_ = 0;
    u32 all_ = 0;
};

}  // namespace sluice::detail::emu
