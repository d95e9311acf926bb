// The race check's view of DRAM. Nearly all of it is only read, or written once, and neither can race.
//
// So transfers are only listed, beside a bit for each 16 bytes that are written. They go into the shadow once two meet.
#pragma once

#include <sluice/emulator/races/gate.hpp>
#include <sluice/emulator/races/shadow.hpp>

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

namespace sluice::detail::emu::races {

class DramAccesses {
public:
    DramAccesses(const Dram& dram, Gate& gate, unsigned workers)
        : gate_(gate),
          start_(number_of(dram.pages_at(0))),
          written_(dram.mapped_bytes() / unit / 8 + sizeof(u64)),
          lists_(workers) {
        shadow_.merges_always = true;
    }

    /// Lists an access, or gives false if it meets a write and so belongs in the shadow.
    template <class Clash>
    [[gnu::always_inline]] bool list(Range bytes, const StepRef& step, const Clash& clash) {
        const bool writes = changes_memory(step->act);
        if (meets_a_write(bytes, writes)) {
            return false;
        }
        Lists& own = lists_[Gate::worker()];
        Listed& listed = writes ? own.writes : own.reads;
        if (!listed.empty() && listed.back().first == step && listed.back().second.end == bytes.begin) {
            listed.back().second.end = bytes.end;
            return true;
        }
        auto& entry = listed.emplace_back();  // one that is built and then copied stalls the CPU's loads
        entry.first = step;
        entry.second.begin = bytes.begin;
        entry.second.end = bytes.end;
        if (own.reads.size() > most_reads) {
            check_reads(own.reads, clash);
        } else if (own.writes.size() > most_writes) {
            shadow();
        }
        return true;
    }

    /// It has all the writes so far.
    [[gnu::noinline]] Shadow& shadow() {
        gate_.be_alone();
        for (Lists& lists : lists_) {
            for (const auto& [step, bytes] : lists.writes) {
                shadow_.access(bytes, step, [](Step&, Range) {});
            }
            lists.writes.clear();
        }
        return shadow_;
    }

    template <class Clash>
    void check_all_reads(const Clash& clash) {
        for (Lists& lists : lists_) {
            check_reads(lists.reads, clash);
        }
    }

    /// With `marks` the bytes count as written from then on.
    bool meets_a_write(Range bytes, bool marks) {
        const u64 end = ceil_div(bytes.end - start_, unit);
        u64 met = 0;
        for (u64 at = (bytes.begin - start_) / unit; at < end; at = (at / 64 + 1) * 64) {
            const u64 bits = ~u64{0} >> (64 - std::min(end - at, u64{64})) << at % 64;
            const std::atomic_ref<u64> word(reinterpret_cast<u64*>(written_.data())[at / 64]);
            met |=
                (marks ? word.fetch_or(bits, std::memory_order_relaxed) : word.load(std::memory_order_relaxed)) & bits;
        }
        return met != 0;
    }

private:
    using Listed = std::vector<std::pair<StepRef, Range>>;

    /// One thread's.
    struct alignas(64) Lists {
        Listed reads;
        Listed writes;
    };

    static constexpr u64 unit = 16;
    static constexpr std::size_t most_reads = std::size_t{1} << 17U;
    static constexpr std::size_t most_writes = std::size_t{1} << 20U;

    /// Holds listed reads against the writes that have come since, and forgets them.
    template <class Clash>
    [[gnu::noinline]] void check_reads(Listed& reads, const Clash& clash) {
        for (const std::pair<StepRef, Range>& read : reads) {
            if (meets_a_write(read.second, false)) {
                shadow().for_each(read.second, [&](const Shadow::Cell& cell, Range bytes) {
                    if (cell.write && !read.first->precedes(*cell.write)) {
                        clash(*read.first, *cell.write, bytes);
                    }
                });
            }
        }
        reads.clear();
    }

    Gate& gate_;
    u64 start_;
    Mapping written_;
    std::vector<Lists> lists_;
    Shadow shadow_;
};

}  // namespace sluice::detail::emu::races
