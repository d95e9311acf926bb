// Tensors and their pages as the far ends of NoC transfers.
#pragma once

#include "api/dataflow/noc.h"
#include "api/tensor/tensor_accessor.h"

namespace sluice_emu {

struct PageArgs {
    uint32_t page_id{};
    uint32_t offset_bytes{};
};

}  // namespace sluice_emu

template <class Args>
struct noc_traits_t<TensorAccessor<Args>>
    : sluice_emu::Symmetric<noc_traits_t<TensorAccessor<Args>>, sluice_emu::PageArgs> {
    template <Noc::AddressType Type>
    static uint64_t address(const TensorAccessor<Args>& tensor, const sluice_emu::PageArgs& args) {
        return tensor.get_noc_addr(args.page_id, args.offset_bytes);
    }
};

template <>
struct noc_traits_t<tensor_accessor::Page>
    : sluice_emu::Symmetric<noc_traits_t<tensor_accessor::Page>, sluice_emu::OffsetArgs> {
    template <Noc::AddressType Type>
    static uint64_t address(const tensor_accessor::Page& page, const sluice_emu::OffsetArgs& args) {
        return page.noc_addr() + args.offset_bytes;
    }
};
