// The race check's view of DRAM. Nearly all of it is only read, or written once, and neither can race.
//
// So transfers are only listed, beside a bit for each 16 bytes that are written. They go into the shadow once two meet.
#pragma once

#include <sluice/emulator/races/shadow.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace sluice::detail::emu::races {

class DramAccesses {
public:
    explicit DramAccesses(const Dram& dram)
        : start_(number_of(dram.pages_at(0))), written_(dram.mapped_bytes() / unit / 8 + sizeof(u64)) {
        shadow_.merges_always = true;
    }

    /// Lists an access, or gives false if it meets a write and so belongs in the shadow.
    template <class Clash>
    [[gnu::always_inline]] bool list(Range bytes, const StepRef& step, const Clash& clash) {
        const bool writes = changes_memory(step->act);
        if (meets_a_write(bytes, writes)) {
            return false;
        }
        Listed& listed = writes ? writes_ : reads_;
        if (!listed.empty() && listed.back().first == step && listed.back().second.end == bytes.begin) {
            listed.back().second.end = bytes.end;
            return true;
        }
        auto& entry = listed.emplace_back();
        entry.first = step;
        entry.second.begin = bytes.begin;
        entry.second.end = bytes.end;
        if (reads_.size() > most_reads) {
            check_reads(clash);
        } else if (writes_.size() > most_writes) {
            shadow();
        }
        return true;
    }

    /// It has all the writes so far.
    [[gnu::noinline]] Shadow& shadow() {
        for (const auto& [step, bytes] : writes_) {
            shadow_.access(bytes, step, [](Step&, Range) {});
        }
        writes_.clear();
        return shadow_;
    }

    /// Holds the listed reads against the writes that have come since, and forgets them.
    template <class Clash>
    [[gnu::noinline]] void check_reads(const Clash& clash) {
        for (const std::pair<StepRef, Range>& read : reads_) {
            if (meets_a_write(read.second, false)) {
                shadow().for_each(read.second, [&](const Shadow::Cell& cell, Range bytes) {
                    if (cell.write && !read.first->precedes(*cell.write)) {
                        clash(*read.first, *cell.write, bytes);
                    }
                });
            }
        }
        reads_.clear();
    }

    /// With `marks` the bytes count as written from then on.
    bool meets_a_write(Range bytes, bool marks) {
        auto* words = reinterpret_cast<u64*>(written_.data());
        const u64 end = ceil_div(bytes.end - start_, unit);
        u64 met = 0;
        for (u64 at = (bytes.begin - start_) / unit; at < end; at = (at / 64 + 1) * 64) {
            const u64 bits = ~u64{0} >> (64 - std::min(end - at, u64{64})) << at % 64;
            met |= words[at / 64] & bits;
            if (marks) {
                words[at / 64] |= bits;
            }
        }
        return met != 0;
    }

private:
    using Listed = std::vector<std::pair<StepRef, Range>>;

    static constexpr u64 unit = 16;
    static constexpr std::size_t most_reads = std::size_t{1} << 17U;
    static constexpr std::size_t most_writes = std::size_t{1} << 20U;

    u64 start_;
    Mapping written_;
    Listed reads_;
    Listed writes_;
    Shadow shadow_;
};

}  // namespace sluice::detail::emu::races
