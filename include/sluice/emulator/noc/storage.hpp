// One tensor's pages, placed in the banks as tt-metal places them.
#pragma once

#include <sluice/emulator/noc/memory.hpp>
#include <sluice/host/backend.hpp>

#include <algorithm>
#include <cstring>
#include <span>

namespace sluice::detail::emu {

class TensorStorage final : public Storage {
public:
    /// With `traces_poison` it looks for poison's bits in what the host writes.
    TensorStorage(Memory& memory, const TensorSpec& spec, bool traces_poison)
        : memory_(memory),
          traces_poison_(traces_poison),
          spec_(spec),
          paging_(spec.paging()),
          stride_(page_stride(paging_, spec.memory.buffer_type, memory.chip)),
          banks_(in_l1() ? memory.cores() : memory.dram.banks()),
          bank_bytes_(bank_bytes(spec, banks_, memory.chip)) {
        const std::optional<u32> address = memory.tensors(spec.memory.buffer_type).take(bank_bytes_);
        if (!address) {
            refuse();
        }
        address_ = *address;
        if (!in_l1()) {
            try {
                memory.dram.claim(range(), stride_);
            } catch (const DeviceError&) {
                memory.dram_tensors.give_back(address_);
                throw;
            }
        } else if (spec.memory.is_sharded()) {
            for (const CoreCoord core : spec.memory.shard.cores.cores()) {
                poison(memory.l1.at(memory.index_of(core), address_), bank_bytes_);
            }
        } else {
            for (u32 core = 0; core < std::min(banks_, paging_.pages()); ++core) {
                poison(memory.l1.at(core, address_), bank_bytes_);
            }
        }
    }
    TensorStorage(const TensorStorage&) = delete;
    TensorStorage& operator=(const TensorStorage&) = delete;
    ~TensorStorage() override {
        if (!in_l1()) {
            memory_.dram.release(range());
        }
        memory_.tensors(spec_.memory.buffer_type).give_back(address_);
    }

    u32 address() const override { return address_; }

    void write(std::span<const std::byte> pages) override {
        touch(stride_ == paging_.page_bytes);
        may_hold_look_alikes = traces_poison_ && has_look_alike(pages);
        has_no_poison = traces_poison_ && !may_hold_look_alikes && !spec_.memory.is_sharded();
        for (u32 page = 0; page < paging_.pages(); ++page) {
            std::memcpy(place_of(page), &pages[u64{page} * paging_.page_bytes], paging_.page_bytes);
        }
    }

    void read(std::span<std::byte> pages) override {
        touch(false);
        for (u32 page = 0; page < paging_.pages(); ++page) {
            std::memcpy(&pages[u64{page} * paging_.page_bytes], place_of(page), paging_.page_bytes);
        }
    }

    const TensorSpec& spec() const { return spec_; }
    const Paging& paging() const { return paging_; }
    u32 stride() const { return stride_; }
    u64 shard_bytes() const { return detail::shard_bytes(paging_); }
    bool in_l1() const { return spec_.memory.buffer_type == BufferType::l1; }
    Range range() const { return {address_, address_ + bank_bytes_}; }

    /// The host's memory that holds a tensor in DRAM. Shards may leave gaps in it.
    std::span<std::byte> in_dram() const {
        const u64 pages = spec_.memory.is_sharded() ? bank_bytes_ / stride_ * banks_ : paging_.pages();
        return {memory_.dram.pages_at(address_), pages * stride_};
    }

    std::byte* place_of(u32 page) const {
        if (spec_.memory.is_sharded()) {
            const u32 row = page / paging_.columns;
            const u32 column = page % paging_.columns;
            const u32 shard = row / paging_.shard_rows * paging_.shards_across() + column / paging_.shard_columns;
            const u64 slot = u64{row % paging_.shard_rows} * paging_.shard_columns + column % paging_.shard_columns;
            const CoreCoord core = paging_.shard_cores[shard];
            return in_l1() ? memory_.l1.at(memory_.index_of(core), address_ + slot * stride_)
                           : in_dram().data() + (slot * banks_ + core.x) * stride_;
        }
        return in_l1() ? memory_.l1.at(page % banks_, address_ + u64{page / banks_} * stride_)
                       : in_dram().data() + u64{page} * stride_;
    }

    /// The host gave it, or a tensor that it was made from, an element with poison's bits.
    mutable bool may_hold_look_alikes = false;
    mutable bool has_no_poison = false;  ///< It is in DRAM, the host has filled it, and no launch has written to it.

private:
    bool has_look_alike(std::span<const std::byte> pages) const {
        const DataTypeFormat format = format_of(spec_.dtype);
        const u64 size = format.is_float && !format.shares_exponent ? element_bytes(spec_.dtype) : 2;
        for (u64 at = size - 2; at + 2 <= pages.size(); at += size) {
            if (find_poison(&pages[at], 2) == 0) {
                return true;
            }
        }
        return false;
    }

    void touch(bool replaced) {
        if (!in_l1()) {
            memory_.dram.touch(in_dram().data(), in_dram().size(), replaced && !spec_.memory.is_sharded());
        }
    }

    [[noreturn]] void refuse() const {
        u64 free = 0;
        u64 largest = 0;
        for (const Range gap : memory_.tensors(spec_.memory.buffer_type).gaps()) {
            free += gap.end - gap.begin;
            largest = std::max(largest, gap.end - gap.begin);
        }
        throw DeviceError(concat("out of ", in_l1() ? "L1" : "DRAM", ": the tensor ", spec_, " needs ", bank_bytes_,
                                 " bytes of each ", in_l1() ? "core" : "bank", ", which has ", free,
                                 " free, the largest block being ", largest));
    }

    Memory& memory_;
    bool traces_poison_;
    TensorSpec spec_;
    Paging paging_;
    u32 stride_;
    u32 banks_;
    u64 bank_bytes_;
    u32 address_ = 0;
};

}  // namespace sluice::detail::emu
