// Shadow memory: for each stretch of bytes, its last write and the reads since then.
#pragma once

#include <sluice/emulator/races/order.hpp>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sluice::detail::emu::races {

/// Kernels reuse the same pages over and over, so a stretch keeps its bounds and most accesses allocate nothing.
class Shadow {
public:
    /// A stretch of one block.
    struct Cell {
        u32 begin = 0;
        u32 end = 0;
        StepRef write{};
        StepRef read{};                      ///< The last.
        std::vector<StepRef> other_reads{};  ///< Those that need not precede it.
    };

    /// Calls `visit(cell, the part of bytes that it has)` for the cells that meet `bytes`.
    template <class Visit>
    void for_each(Range bytes, const Visit& visit) {
        for_each_block(bytes, [&](Cells& cells, u64 base, u32 begin, u32 end) {
            for (auto at = first_from(cells, begin); at != cells.end() && at->begin < end; ++at) {
                visit(*at, Range{base + std::max(at->begin, begin), base + std::min(at->end, end)});
            }
        });
    }

    Step* last_write(u64 address) {
        Step* write = nullptr;
        for_each({address, address + 1}, [&](const Cell& cell, Range) { write = cell.write.get(); });
        return write;
    }

    /// Notes an access. It calls `clash(earlier step, bytes)` for each one that conflicts and need not precede it.
    /// It says whether the bytes may hold poison: some were never written, or by a step that had read some.
    template <class Clash>
    bool access(Range bytes, const StepRef& step, const Clash& clash) {
        const bool writes = changes_memory(step->act);
        // Neighbours mostly share their steps. The transfers of one step are taken to be in order.
        std::array<const Step*, 2> cleared{step.get(), step.get()};
        const auto precedes = [&](const StepRef& earlier) {
            const Step*& last = cleared[changes_memory(earlier->act) ? 1 : 0];
            const bool does = earlier.get() == last || earlier == step || earlier->precedes(*step);
            last = does ? earlier.get() : last;
            return does;
        };
        const auto is_outdone = [&](const StepRef& read) {
            return (read->lane != nullptr && read->lane == step->lane) || precedes(read);
        };
        bool may_hold_poison = false;
        for_each_block(bytes, [&](Cells& cells, u64 base, u32 begin, u32 end) {
            const auto [first, last] = cover(cells, begin, end);
            for (std::size_t i = first; i < last; ++i) {
                Cell& cell = cells[i];
                const auto check = [&](const StepRef& earlier) {
                    if (earlier && !precedes(earlier)) [[unlikely]] {
                        clash(*earlier, Range{base + cell.begin, base + cell.end});
                    }
                };
                check(cell.write);
                may_hold_poison = may_hold_poison || !cell.write || cell.write->poison != 0;
                if (writes) {
                    check(cell.read);
                    std::ranges::for_each(cell.other_reads, check);
                    cell.other_reads.clear();
                    cell.read.reset();
                    cell.write = step;
                } else if (cell.read != step) {
                    std::erase_if(cell.other_reads, is_outdone);
                    if (cell.read && !is_outdone(cell.read)) {
                        cell.other_reads.push_back(cell.read);
                    }
                    cell.read = step;
                }
            }
            if (merges_always || end - begin < small_bytes || (writes && last - first > most_cells)) {
                merge(cells, first == 0 ? 0 : first - 1, std::min(last + 1, cells.size()));
            }
        });
        return may_hold_poison;
    }

    bool merges_always = false;  ///< For memory that is mostly written once.

private:
    using Cells = std::vector<Cell>;

    static constexpr u64 block_bytes = 4096;
    static constexpr u32 small_bytes = 32;
    static constexpr std::size_t most_cells = 64;

    template <class Visit>
    [[gnu::always_inline]] void for_each_block(Range bytes, const Visit& visit) {
        for (u64 base = bytes.begin / block_bytes * block_bytes; base < bytes.end; base += block_bytes) {
            auto& [known_base, cells] = recent_[base / block_bytes % recent_.size()];
            if (cells == nullptr || known_base != base) {
                known_base = base;
                cells = &blocks_[base];
                cells->reserve(8);
            }
            visit(*cells, base, static_cast<u32>(std::max(bytes.begin, base) - base),
                  static_cast<u32>(std::min(bytes.end - base, block_bytes)));
        }
    }

    static Cells::iterator first_from(Cells& cells, u32 begin) {
        // Cells of one size are the rule, and then the place is known.
        if (const std::size_t guess = begin * cells.size() / block_bytes;
            guess < cells.size() && cells[guess].begin <= begin && begin < cells[guess].end) {
            return cells.begin() + static_cast<std::ptrdiff_t>(guess);
        }
        return std::ranges::upper_bound(cells, begin, {}, &Cell::end);
    }

    /// Splits and adds cells, so that those in the range that it gives hold exactly these bytes.
    [[gnu::always_inline]] static std::pair<std::size_t, std::size_t> cover(Cells& cells, u32 begin, u32 end) {
        // Bytes are mostly written from the bottom up.
        auto at = cells.empty() || cells.back().end <= begin ? cells.end() : first_from(cells, begin);
        if (at != cells.end() && at->begin < begin) {
            at = split(cells, at, begin) + 1;
        }
        const auto first = static_cast<std::size_t>(at - cells.begin());
        for (u32 done = begin; done < end; done = at++->end) {
            if (at == cells.end() || at->begin > done) [[unlikely]] {
                at = cells.insert(at, {done, at == cells.end() ? end : std::min(end, at->begin)});
            } else if (at->end > end) [[unlikely]] {
                at = split(cells, at, end);
            }
        }
        return {first, static_cast<std::size_t>(at - cells.begin())};
    }

    /// Gives the first of the two parts.
    [[gnu::noinline]] static Cells::iterator split(Cells& cells, Cells::iterator whole, u32 border) {
        const auto first = cells.insert(whole, Cell(*whole));
        first->end = (first + 1)->begin = border;
        return first;
    }

    /// Joins those of these cells that are alike.
    static void merge(Cells& cells, std::size_t first, std::size_t last) {
        std::size_t kept = first;
        for (std::size_t i = first + 1; i < last; ++i) {
            const Cell& before = cells[kept];
            if (cells[i].begin == before.end && cells[i].write == before.write && cells[i].read == before.read &&
                cells[i].other_reads == before.other_reads) {
                cells[kept].end = cells[i].end;
            } else if (++kept != i) {
                cells[kept] = std::move(cells[i]);
            }
        }
        cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(kept + 1),
                    cells.begin() + static_cast<std::ptrdiff_t>(last));
    }

    std::unordered_map<u64, Cells> blocks_;  ///< By their first address.
    std::array<std::pair<u64, Cells*>, 128> recent_{};
};

}  // namespace sluice::detail::emu::races
