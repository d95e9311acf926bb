// The compiled programs of the calls that a device has seen.
#pragma once

#include <sluice/host/backend.hpp>
#include <sluice/host/tensor_spec.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace sluice::detail {

/// What one call of an op comes to: the tensors to allocate after its inputs, and the programs to launch on them all.
struct CompiledCall {
    std::vector<TensorSpec> tensors;
    std::vector<std::uint32_t> results;  ///< Positions among the inputs and `tensors`.
    std::vector<std::unique_ptr<Executable>> programs;
    std::string warning;
};

/// The cache compares whole keys, since two calls with the same hash would otherwise be confused. When it is full,
/// the calls that were used longest ago give way. One call may have many programs, so both are counted.
class ProgramCache {
public:
    static constexpr std::size_t capacity = 256;
    static constexpr std::size_t program_capacity = 1024;

    template <class Compile>
    const CompiledCall& get(const std::string& key, const Compile& compile) {
        auto found = entries_.find(key);
        if (found == entries_.end()) {
            CompiledCall call = compile();
            programs_ += call.programs.size();
            while (!entries_.empty() && (entries_.size() == capacity || programs_ > program_capacity)) {
                const auto oldest = std::ranges::min_element(
                    entries_, [](const auto& a, const auto& b) { return a.second.last_use < b.second.last_use; });
                programs_ -= oldest->second.call.programs.size();
                entries_.erase(oldest);
            }
            found = entries_.emplace(key, Entry{std::move(call), 0}).first;
        }
        found->second.last_use = ++clock_;
        return found->second.call;
    }

    std::size_t size() const { return entries_.size(); }

private:
    struct Entry {
        CompiledCall call;
        std::uint64_t last_use;
    };

    std::unordered_map<std::string, Entry> entries_;
    std::size_t programs_ = 0;
    std::uint64_t clock_ = 0;
};

}  // namespace sluice::detail
