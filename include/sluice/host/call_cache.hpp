// The plans of the calls that a device has seen.
#pragma once

#include <sluice/host/call_key.hpp>
#include <sluice/host/process.hpp>
#include <sluice/host/run_options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sluice::detail {

/// The cache compares whole keys, since two calls with the same hash would otherwise be confused. When it is full,
/// the calls that were used longest ago give way. One call may have many programs, so both are counted.
///
/// `Planned` is a plan in the form in which its runtime launches it. A call gains a further, leaner one only when L1
/// has room for none of those that it has.
template <class Planned>
class CallCache {
public:
    static constexpr std::size_t capacity = 256;
    static constexpr std::size_t program_capacity = 1024;

    /// The call's roomiest plan whose buffers fit `free_l1`, or null.
    std::shared_ptr<Planned> find(const CallKey& key, std::uint32_t free_l1) {
        if (const auto found = entries_.find(key.text); found != entries_.end()) {
            found->second.last_use = ++clock_;
            for (const auto& [l1_bytes, planned] : found->second.plans) {
                if (l1_bytes <= free_l1) {
                    return planned;
                }
            }
        }
        return nullptr;
    }

    /// What a new plan of this call must allow for.
    Circumstances circumstances(const CallKey& key, std::uint32_t free_l1) const { return {free_l1, varying(key)}; }

    /// The plan has so many `programs`, whose buffers take `l1_bytes` at most.
    void add(const CallKey& key, std::uint32_t l1_bytes, std::size_t programs, std::shared_ptr<Planned> planned) {
        Entry& entry = entries_.try_emplace(key.text, Entry{key, varying(key)}).first->second;
        entry.plans.emplace_back(l1_bytes, std::move(planned));
        entry.programs += programs;
        entry.last_use = ++clock_;
        programs_ += programs;
        while (entries_.size() > capacity || (entries_.size() > 1 && programs_ > program_capacity)) {
            const auto oldest =
                std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.last_use; });
            drop(oldest->second.key);
        }
    }

    void drop(const CallKey& key) {
        if (const auto found = entries_.find(key.text); found != entries_.end()) {
            programs_ -= found->second.programs;
            entries_.erase(found);
        }
    }

    std::size_t size() const { return entries_.size(); }

private:
    struct Entry {
        CallKey key;
        std::set<TensorAxis> varying;
        std::vector<std::pair<std::uint32_t, std::shared_ptr<Planned>>> plans{};
        std::size_t programs = 0;
        std::uint64_t last_use = 0;
    };

    std::set<TensorAxis> varying(const CallKey& key) const {
        if (const auto found = entries_.find(key.text); found != entries_.end()) {
            return found->second.varying;
        }
        std::set<TensorAxis> axes;
        if (environment("SLUICE_FIXED_WIDTHS").empty()) {
            for (const auto& each : entries_) {
                axes.merge(varying_axes(each.second.key, key));
            }
        }
        return axes;
    }

    std::unordered_map<std::string, Entry> entries_;
    std::size_t programs_ = 0;
    std::uint64_t clock_ = 0;
};

}  // namespace sluice::detail
