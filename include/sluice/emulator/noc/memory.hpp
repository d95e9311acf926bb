// The emulated chip's L1 and DRAM, and who holds which part of them.
#pragma once

#include <sluice/emulator/core/abi.hpp>
#include <sluice/emulator/divisor.hpp>
#include <sluice/emulator/system.hpp>
#include <sluice/host/chip.hpp>
#include <sluice/host/memory_config.hpp>
#include <sluice/kernel/format.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cwchar>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace sluice::detail::emu {

/// A NaN as float32 and as two bfloat16s. It is positive, so that it wins a maximum.
inline constexpr u32 poison_word = 0x7fc17fc1;

/// `at` and `bytes` are multiples of four.
inline void poison(std::byte* at, std::size_t bytes) {
    static_assert(sizeof(wchar_t) == sizeof poison_word);
    std::wmemset(reinterpret_cast<wchar_t*>(at), static_cast<wchar_t>(poison_word), bytes / sizeof poison_word);
}

inline u64 number_of(const volatile void* place) { return reinterpret_cast<std::uintptr_t>(place); }

inline u32 word_in(const std::byte* place) {
    u32 word = 0;
    std::memcpy(&word, place, sizeof word);
    return word;
}

/// Where the first half word with poison's bits lies, whatever its sign, or else `bytes`.
inline u64 find_poison(const std::byte* data, u64 bytes) {
    const auto is_poison = [&](u64 at) {
        std::uint16_t half = 0;
        std::memcpy(&half, data + at, sizeof half);
        return static_cast<std::uint16_t>(half << 1U) == static_cast<std::uint16_t>(poison_word << 1U);
    };
    constexpr u64 chunk = 128;
    u64 at = 0;
    for (; at + chunk <= bytes; at += chunk) {
        std::uint16_t any = 0;  // a loop with no exit is vectorised
#pragma GCC unroll 1
        for (u64 i = 0; i < chunk; i += 2) {
            any |= is_poison(at + i) ? 0xffff : 0;
        }
        if (any != 0) {
            break;
        }
    }
    while (at + 2 <= bytes && !is_poison(at)) {
        at += 2;
    }
    return at + 2 <= bytes ? at : bytes;
}

/// The addresses from `begin` up to `end`.
struct Range {
    u64 begin = 0;
    u64 end = 0;

    bool holds(u64 address, u64 bytes) const { return begin <= address && address + bytes <= end; }
    bool meets(u64 address, u64 bytes) const { return address < end && begin < address + bytes; }
};

/// Hands out the same addresses in every bank of one kind, first fit, from the bottom or from the top.
class Allocator {
public:
    Allocator(Range space, bool from_top) : space_(space), from_top_(from_top) {}

    std::optional<u32> take(u64 bytes) {
        std::optional<u64> found;
        for (const Range gap : gaps()) {
            if (gap.end - gap.begin >= bytes && (from_top_ || !found)) {
                found = from_top_ ? gap.end - bytes : gap.begin;
            }
        }
        if (!found) {
            return std::nullopt;
        }
        taken_[*found] = *found + bytes;
        return static_cast<u32>(*found);
    }

    void give_back(u32 address) { taken_.erase(address); }

    /// The allocation that `address` is in, or an empty range.
    Range find(u64 address) const {
        auto after = taken_.upper_bound(address);
        if (after == taken_.begin() || (--after)->second <= address) {
            return {};
        }
        return {after->first, after->second};
    }

    u64 lowest() const { return taken_.empty() ? space_.end : taken_.begin()->first; }
    Range space() const { return space_; }

    std::vector<Range> gaps() const {
        std::vector<Range> all;
        u64 at = space_.begin;
        for (const auto& [begin, end] : taken_) {
            all.push_back({at, begin});
            at = end;
        }
        all.push_back({at, space_.end});
        return all;
    }

private:
    Range space_;
    bool from_top_;
    std::map<u64, u64> taken_;
};

/// An interleaved tensor: the same addresses in every bank, and its pages in the host's memory, in their own order.
struct DramRegion {
    Range range;
    u32 stride = 1;
    u32 banks = 0;
    std::byte* pages = nullptr;
    Divisor by_stride{stride};
};

/// All banks of DRAM. A tensor's pages lie in a row, so that transfers of one page after another become one copy.
/// Poison is laid chunk by chunk, when one is first read or written in part, so that it costs no pass over memory.
/// The host's address space may be limited, so only what lies below the highest tensor is mapped. The mapping moves
/// as it grows, which never happens during a launch.
class Dram {
public:
    Dram(u32 banks, u64 bank_bytes)
        : banks_(banks), space_(huge_page_bytes), states_(banks * bank_bytes / chunk_bytes) {}

    u32 banks() const { return banks_; }
    u64 mapped_bytes() const { return space_.size(); }

    /// Comes before these bytes are read, or with `replaced`, written.
    void touch(const std::byte* at, u64 bytes, bool replaced) {
        const auto first = static_cast<u64>(at - space_.data());
        const bool spans_chunks = first % chunk_bytes + bytes > chunk_bytes;
        if (spans_chunks || state(first / chunk_bytes).load(std::memory_order_acquire) != ready) [[unlikely]] {
            touch_each({first, first + bytes}, replaced);
        }
    }

    /// The tensor that has `address`, or one with an empty range.
    DramRegion find(u64 address) const {
        const auto after = regions_.upper_bound(address);
        if (after == regions_.begin() || !std::prev(after)->second.range.meets(address, 1)) {
            return {};
        }
        DramRegion region = std::prev(after)->second;
        region.pages = pages_at(region.range.begin);
        return region;
    }

    std::byte* pages_at(u64 address) const { return space_.data() + address * banks_; }

    void claim(Range range, u32 stride) {
        const Range all{range.begin * banks_, range.end * banks_};
        grow_to(all.end);
        const Range whole = whole_chunks(all);
        poison(space_.data() + all.begin, whole.begin - all.begin);
        poison(space_.data() + whole.end, all.end - whole.end);
        mark(whole, owed);
        regions_[range.begin] = {range, stride, banks_};
    }

    /// For a host that does not say where its tensors lie: each bank is one page, and starts as zeros.
    void claim_everything(u32 bank_bytes) {
        grow_to(u64{bank_bytes} * banks_);
        regions_[0] = {{0, bank_bytes}, bank_bytes, banks_};
    }

    /// Small tensors keep their memory for the next one, which saves its page faults.
    void release(Range range) {
        const Range whole = whole_chunks({range.begin * banks_, range.end * banks_});
        regions_.erase(range.begin);
        mark(whole, ready);
        if (whole.end - whole.begin > kept_bytes) {
            madvise(space_.data() + whole.begin, whole.end - whole.begin, MADV_DONTNEED);
        }
        const u64 used = regions_.empty() ? 0 : regions_.rbegin()->second.range.end * banks_;
        if (const u64 enough = round_up(used + kept_bytes, huge_page_bytes); enough < space_.size()) {
            space_.resize(enough);
        }
    }

private:
    static constexpr u64 chunk_bytes = 4096;
    static constexpr u64 huge_page_bytes = u64{2} << 20U;
    static constexpr u64 kept_bytes = u64{512} << 20U;
    static constexpr u8 ready = 0;
    static constexpr u8 owed = 1;
    static constexpr u8 busy = 2;

    void grow_to(u64 bytes) {
        if (bytes > space_.size()) {
            space_.resize(round_up(bytes, huge_page_bytes));
            madvise(space_.data(), space_.size(), MADV_HUGEPAGE);
        }
    }

    static Range whole_chunks(Range range) {
        const u64 begin = std::min(round_up(range.begin, chunk_bytes), range.end);
        return {begin, std::max(begin, range.end / chunk_bytes * chunk_bytes)};
    }

    std::atomic_ref<u8> state(u64 chunk) const {
        return std::atomic_ref<u8>(reinterpret_cast<u8*>(states_.data())[chunk]);
    }

    void mark(Range whole, u8 value) {
        std::fill_n(states_.data() + whole.begin / chunk_bytes, (whole.end - whole.begin) / chunk_bytes,
                    std::byte{value});
    }

    [[gnu::noinline]] void touch_each(Range range, bool replaced) {
        for (u64 chunk = range.begin / chunk_bytes; chunk * chunk_bytes < range.end; ++chunk) {
            if (state(chunk).load(std::memory_order_acquire) != ready) {
                settle(chunk, replaced && range.holds(chunk * chunk_bytes, chunk_bytes));
            }
        }
    }

    void settle(u64 chunk, bool replaced) {
        u8 expected = owed;
        if (state(chunk).compare_exchange_strong(expected, busy, std::memory_order_acquire)) {
            poison(space_.data() + chunk * chunk_bytes, replaced ? 0 : chunk_bytes);
            state(chunk).store(ready, std::memory_order_release);
        }
        while (state(chunk).load(std::memory_order_acquire) != ready) {
            std::this_thread::yield();
        }
    }

    u32 banks_;
    Mapping space_;
    Mapping states_;
    std::map<u64, DramRegion> regions_;
};

/// A window for each core, in the low 4 GiB. A poisoned one is a private view of one file, and so free until
/// it is written.
class L1 {
public:
    L1(u32 cores, bool poisoned) {
        const u64 bytes = u64{cores} * window_bytes;
        // Addresses under 2 GiB come first, since they also survive a kernel's `int`.
        constexpr u64 step = u64{16} << 20U;
        constexpr u64 half = u64{1} << 31U;
        for (u64 at = (half - bytes) / step * step - step; at >= 4 * step && base_ == 0; at -= step) {
            try_at(at, bytes);
        }
        for (u64 at = half; at + bytes < 2 * half && base_ == 0; at += step) {
            try_at(at, bytes);
        }
        if (base_ == 0) {
            const Mapping anywhere(bytes);  // if there is no room at all, this says so
            throw DeviceError("too many emulators are open: the low 4 GiB have no room for another chip's L1");
        }
        if (!poisoned) {
            return;
        }
        std::string image(window_bytes, '\0');
        poison(reinterpret_cast<std::byte*>(image.data()), image.size());
        std::fill_n(&image[zeros_offset], zeros_bytes, '\0');
        const MemoryFile file("sluice-l1", image);
        for (u32 core = 0; core < cores; ++core) {
            if (mmap(at(core, 0), window_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
                     file.descriptor(), 0) == MAP_FAILED) {
                fail_system("map L1");
            }
        }
    }

    u32 window(u32 core) const { return base_ + core * window_bytes; }
    std::byte* at(u32 core, u64 offset) const { return space_.data() + u64{core} * window_bytes + offset; }

    /// An address in any core's window means the same offset. Any other number stays as it is.
    u64 offset_of(u64 address) const { return address - base_ < space_.size() ? address % window_bytes : address; }

private:
    void try_at(u64 address, u64 bytes) {
        space_ = Mapping(reinterpret_cast<void*>(address), bytes);  // NOLINT(performance-no-int-to-ptr)
        base_ = space_.data() != nullptr ? static_cast<u32>(address) : 0;
    }

    Mapping space_;
    u32 base_ = 0;
};

/// Where a chip's cores and banks of DRAM lie on the NoC.
struct Floor {
    Chip chip;
    std::vector<std::vector<CoreCoord>> banks;  ///< A bank may answer in several places.
    u64 bank_bytes = 0;
};

/// The chip that a `Program` runs on.
inline Floor floor_of(Arch arch) {
    const bool blackhole = arch == Arch::blackhole;
    Floor floor{{.arch = arch, .noc_x = {}, .noc_y = {}}, {}, blackhole ? 4'278'190'080U : 1'073'741'824U};
    for (u32 x = 0; x < grid_width(blackhole); ++x) {
        floor.chip.noc_x.push_back(noc_x_of(blackhole, x));
    }
    for (u32 y = 0; y < grid_height(blackhole); ++y) {
        floor.chip.noc_y.push_back(noc_y_of(blackhole, y));
    }
    for (u32 bank = 0; bank < dram_banks(blackhole); ++bank) {
        floor.banks.push_back({{first_dram_x + bank, 0}});
    }
    return floor;
}

/// Sizes are those of tt-metal's SoC descriptors. The firmware's share of L1 is rounded up.
struct Memory {
    Memory(Arch arch, bool poisoned) : Memory(floor_of(arch), poisoned) {}

    Memory(const Floor& floor, bool poisoned)
        : blackhole(floor.chip.arch == Arch::blackhole),
          chip(floor.chip),
          l1_tensors({blackhole ? 114'688U : 106'496U, blackhole ? 1'572'864U : 1'499'136U}, true),
          dram_tensors({4096, floor.bank_bytes}, false),
          l1(cores(), poisoned),
          dram(static_cast<u32>(floor.banks.size()), floor.bank_bytes) {
        chip.l1_bytes = static_cast<u32>(l1_tensors.space().end - l1_tensors.space().begin);
        nodes.assign(1U << (2 * noc_side_bits), nothing);
        for (u32 core = 0; core < cores(); ++core) {
            nodes[chip.noc_y[coord_of(core).y] << noc_side_bits | chip.noc_x[coord_of(core).x]] = static_cast<u8>(core);
        }
        for (u32 bank = 0; bank < dram.banks(); ++bank) {
            for (const CoreCoord place : floor.banks[bank]) {
                nodes[place.y << noc_side_bits | place.x] = static_cast<u8>(first_bank + bank);
            }
        }
    }

    u32 width() const { return static_cast<u32>(chip.noc_x.size()); }
    u32 cores() const { return width() * static_cast<u32>(chip.noc_y.size()); }
    u32 index_of(CoreCoord core) const { return core.y * width() + core.x; }
    CoreCoord coord_of(u32 core) const { return {core % width(), core / width()}; }
    Allocator& tensors(BufferType type) { return type == BufferType::dram ? dram_tensors : l1_tensors; }

    static constexpr u8 first_bank = 200;
    static constexpr u8 nothing = 255;

    bool blackhole;
    Chip chip;
    Allocator l1_tensors;
    Allocator dram_tensors;
    L1 l1;
    Dram dram;
    std::vector<u8> nodes;  ///< By NoC coordinates: a core's index, `first_bank` plus a DRAM bank, or `nothing`.
};

}  // namespace sluice::detail::emu
