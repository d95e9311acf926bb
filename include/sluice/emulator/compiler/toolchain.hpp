// The host's compiler and the kernel cache, as both kinds of kernel use them.
#pragma once

#include <sluice/emulator/compiler/command.hpp>
#include <sluice/emulator/options.hpp>
#include <sluice/host/compiler/host_compiler.hpp>
#include <sluice/host/compiler/job.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <iomanip>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::detail::emu {

inline std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return concat(std::hex, std::setfill('0'), std::setw(16), hash.high64, std::setw(16), hash.low64);
}

class Toolchain : protected HostCompiler {
protected:
    explicit Toolchain(const EmulatorOptions& options)
        : HostCompiler(options.compiler, options.cache_dir, digest), options_(options) {}

    /// Jobs end in order, so that the same kernel's error is always the one shown. `start` may give no job.
    template <class Missing, class Start, class Finish>
    void side_by_side(const std::vector<Missing>& missing, const Start& start, const Finish& finish) const {
        std::list<std::pair<const Missing*, std::unique_ptr<Job>>> running;
        for (auto next = missing.begin(); next != missing.end() || !running.empty();) {
            if (next == missing.end() || running.size() >= std::max(options_.threads, 3U)) {
                finish(*running.front().first, *running.front().second);
                running.pop_front();
            } else {
                if (std::unique_ptr<Job> job = start(*next)) {
                    running.emplace_back(&*next, std::move(job));
                }
                ++next;
            }
        }
    }

    const EmulatorOptions& options_;
};

}  // namespace sluice::detail::emu
