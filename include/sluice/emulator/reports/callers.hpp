// Finds where a kernel has called from. tt-metal's API passes no line, and nor does a load or a store, so the stack
// must tell.
#pragma once

#include <sluice/emulator/core/state.hpp>

#include <array>
#include <utility>
#include <vector>

namespace sluice::detail::emu {

/// Sets `kernel.site` from `kernel.frame`, if that is still to do. Such kernels are compiled with frame pointers.
inline void locate(Kernel& kernel) {
    struct Frame {
        const Frame* outer;
        u64 resumes_at;
    };
    const auto* frame = static_cast<const Frame*>(std::exchange(kernel.frame, nullptr));
    if (frame == nullptr) {
        return;
    }
    Instance& instance = *kernel.instance;
    std::array<u32, 16> places;
    std::size_t count = 0;
    u64 hash = 0;
    for (; count < places.size() && instance.code.holds(frame->resumes_at, 1); frame = frame->outer) {
        places[count] = static_cast<u32>(frame->resumes_at - instance.base - 1);
        hash = (hash ^ places[count++]) * 0x9e3779b97f4a7c15;
    }
    Site& site = instance.sites[hash];
    if (site.file == nullptr) {
        site = CallStacks::all().add(instance.object, {places.begin(), places.begin() + count});
    }
    kernel.site = site;
}

inline Site site_of(Kernel& kernel) {
    locate(kernel);
    return kernel.site;
}

}  // namespace sluice::detail::emu
