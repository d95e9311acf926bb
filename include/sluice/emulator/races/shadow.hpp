// Shadow memory: for each stretch of bytes, its last write and the reads since then.
#pragma once

#include <sluice/emulator/races/order.hpp>

#include <algorithm>
#include <iterator>
#include <map>
#include <vector>

namespace sluice::detail::emu::races {

/// Kernels reuse the same pages over and over, so a stretch keeps its bounds and most accesses allocate nothing.
class Shadow {
public:
    struct Cell {
        u64 begin = 0;
        StepRef write;
        std::vector<StepRef> reads;
    };

    Shadow() = default;
    Shadow(const Shadow&) = delete;
    Shadow& operator=(const Shadow&) = delete;
    ~Shadow() = default;

    /// Calls `visit(cell, the part of bytes that it has)` for the cells that meet `bytes`.
    template <class Visit>
    void for_each(Range bytes, const Visit& visit) const {
        for (auto at = cells_.upper_bound(bytes.begin); at != cells_.end() && at->second.begin < bytes.end; ++at) {
            visit(at->second, Range{std::max(at->second.begin, bytes.begin), std::min(at->first, bytes.end)});
        }
    }

    /// The last write to a byte, if there is one, and the bytes from there on that have the same.
    std::pair<Step*, Range> last_write(u64 address) const {
        const auto at = cells_.upper_bound(address);
        if (at == cells_.end() || at->second.begin > address) {
            return {nullptr, {address, at == cells_.end() ? ~u64{0} : at->second.begin}};
        }
        return {at->second.write.get(), {at->second.begin, at->first}};
    }

    /// Notes an access. It calls `clash(earlier step, bytes)` for each one that conflicts and need not precede it.
    template <class Clash>
    void access(Range bytes, const StepRef& step, const Clash& clash) {
        const bool writes = changes_memory(step->act);
        const Step* cleared = nullptr;
        const auto precedes = [&](const StepRef& earlier) {
            // Neighbours mostly share their steps. The transfers of one step are taken to be in order.
            const bool does = earlier == step || earlier.get() == cleared || earlier->precedes(*step);
            cleared = does ? earlier.get() : cleared;
            return does;
        };
        const auto [first, end] = cover(bytes);
        for (auto at = first; at != end; ++at) {
            Cell& cell = at->second;
            if (cell.write && !precedes(cell.write)) {
                clash(*cell.write, Range{cell.begin, at->first});
            }
            if (!writes) {
                std::erase_if(cell.reads, [&](const StepRef& read) {
                    return (read->lane != nullptr && read->lane == step->lane) || precedes(read);
                });
                cell.reads.push_back(step);
                continue;
            }
            for (const StepRef& read : cell.reads) {
                if (!precedes(read)) {
                    clash(*read, Range{cell.begin, at->first});
                }
            }
            cell.reads.clear();
            cell.write = step;
        }
        if (merges_always || bytes.end - bytes.begin < small_bytes ||
            (writes && std::distance(first, end) > most_cells)) {
            merge(first, end);
        }
    }

    bool merges_always = false;  ///< For memory that is mostly written once.

private:
    using Cells = std::map<u64, Cell>;  ///< By where they end.

    static constexpr u64 small_bytes = 32;
    static constexpr std::ptrdiff_t most_cells = 256;

    /// Splits and adds cells, so that those from the first to the end hold exactly `bytes`.
    std::pair<Cells::iterator, Cells::iterator> cover(Range bytes) {
        auto at = next_ != cells_.end() && next_->second.begin == bytes.begin ? next_ : cells_.upper_bound(bytes.begin);
        if (at != cells_.end() && at->second.begin < bytes.begin) {
            cells_.emplace_hint(at, bytes.begin, at->second);
            at->second.begin = bytes.begin;
        }
        auto first = cells_.end();
        for (u64 done = bytes.begin; done < bytes.end; done = at++->first) {
            if (at == cells_.end() || at->second.begin > done) {
                const u64 gap_end = at == cells_.end() ? bytes.end : std::min(bytes.end, at->second.begin);
                at = cells_.emplace_hint(at, gap_end, Cell{done, {}, {}});
            } else if (at->first > bytes.end) {
                const auto rest = std::exchange(at, cells_.emplace_hint(at, bytes.end, at->second));
                rest->second.begin = bytes.end;
            }
            first = done == bytes.begin ? at : first;
        }
        next_ = at;
        return {first, at};
    }

    /// Joins these cells to their neighbours where they are alike.
    void merge(Cells::iterator first, Cells::iterator end) {
        for (auto at = first == cells_.begin() ? first : std::prev(first); at != end;) {
            const auto next = std::next(at);
            if (next != cells_.end() && next->second.begin == at->first && next->second.write == at->second.write &&
                next->second.reads == at->second.reads) {
                next->second.begin = at->second.begin;
                cells_.erase(at);
            }
            at = next;
        }
    }

    Cells cells_;
    Cells::iterator next_ = cells_.end();  ///< The cell after the last access.
};

}  // namespace sluice::detail::emu::races
