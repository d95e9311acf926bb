// The NoC addresses of a tensor's pages, interleaved or sharded.
#pragma once

#include "api/dataflow/addresses.h"
#include "api/tensor/tensor_accessor_args.h"

namespace tensor_accessor {

class Page {
public:
    Page(uint64_t address, uint32_t id) : address_(address), id_(id) {}

    uint64_t noc_addr() const { return address_; }
    uint32_t page_id() const { return id_; }

private:
    uint64_t address_;
    uint32_t id_;
};

/// A range of pages, and its own iterator.
template <class Accessor>
class Pages {
public:
    Pages(const Accessor& accessor, uint32_t first, uint32_t end) : accessor_(accessor), id_(first), end_(end) {}

    Pages begin() const { return *this; }
    Pages end() const { return {accessor_, end_, end_}; }
    Page operator*() const { return {accessor_.get_noc_addr(id_), id_}; }
    Pages& operator++() {
        ++id_;
        return *this;
    }
    bool operator!=(const Pages& other) const { return id_ != other.id_; }

private:
    const Accessor& accessor_;
    uint32_t id_;
    uint32_t end_;
};

}  // namespace tensor_accessor

template <class Args>
class TensorAccessor {
public:
    using DSpec = Args;
    static constexpr bool is_dram = Args::is_dram;

    TensorAccessor(const Args&, uint32_t address, uint32_t page_bytes = Args::AlignedPageSize)
        : bank_base_address(address), page_size(page_bytes) {}

    template <uint32_t Offset, uint32_t AddressByteOffset>
    explicit TensorAccessor(tensor_accessor::TensorBindingToken<Offset, AddressByteOffset>, SLUICE_SITE)
        : TensorAccessor(Args{}, get_arg_val<uint32_t>(AddressByteOffset / 4, site)) {}

    uint32_t get_aligned_page_size() const { return page_size; }
    uint32_t get_bank_base_address() const { return bank_base_address; }

    uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t = noc_index) const {
        if constexpr (Args::is_sharded) {
            uint32_t shard = 0;
            uint32_t inside = 0;
            uint32_t shard_step = 1;
            uint32_t inside_step = 1;
            for (uint32_t i = Args::RankCT; i-- > 0; page /= Args::tensor_side(i)) {
                // The outermost coordinate is not wrapped, so that a page past the end is out of bounds.
                const uint32_t coordinate = i == 0 ? page : page % Args::tensor_side(i);
                shard += coordinate / Args::shard_side(i) * shard_step;
                inside += coordinate % Args::shard_side(i) * inside_step;
                shard_step *= (Args::tensor_side(i) + Args::shard_side(i) - 1) / Args::shard_side(i);
                inside_step *= Args::shard_side(i);
            }
            return get_shard_noc_addr(shard, inside * page_size + offset);
        } else {
            return sluice_emu::interleaved_address<is_dram>(
                bank_base_address, align(page_size, sluice_emu::alignment<is_dram>), page, offset);
        }
    }

    uint64_t get_shard_noc_addr(uint32_t shard, uint32_t offset = 0, uint8_t = noc_index) const {
        static_assert(Args::is_sharded && !is_dram, "only a tensor that is sharded in L1 has shards here");
        uint32_t shard_bytes = page_size;
        for (uint32_t i = 0; i < Args::RankCT; ++i) {
            shard_bytes *= Args::shard_side(i);
        }
        const uint32_t xy = Args::bank_xy(shard % Args::NumBanksCT);
        return ::get_noc_addr(xy >> 8U, xy & 0xffU,
                              bank_base_address + shard / Args::NumBanksCT * shard_bytes + offset);
    }

    bool is_local_addr(uint64_t address, uint8_t = noc_index) const {
        return (address ^ ::get_noc_addr(0)) >> sluice_emu::noc_offset_bits == 0;
    }
    bool is_local_page(uint32_t page, uint8_t = noc_index) const { return is_local_addr(get_noc_addr(page)); }
    bool is_local_shard(uint32_t shard, uint8_t = noc_index) const { return is_local_addr(get_shard_noc_addr(shard)); }

    tensor_accessor::Pages<TensorAccessor> pages(uint32_t first, uint32_t end, uint8_t = noc_index) const {
        return {*this, first, end};
    }

    uint32_t bank_base_address;
    uint32_t page_size;
};

template <uint32_t Offset, uint32_t AddressByteOffset>
TensorAccessor(tensor_accessor::TensorBindingToken<Offset, AddressByteOffset>)
    -> TensorAccessor<TensorAccessorArgs<Offset>>;
