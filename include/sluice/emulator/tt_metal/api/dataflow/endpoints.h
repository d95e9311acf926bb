// The far ends of NoC transfers that are named by coordinates or by bank.
#pragma once

#include "api/dataflow/noc.h"

struct UnicastEndpoint {
    uint64_t get_noc_unicast_addr(uint32_t x, uint32_t y, uint32_t address, uint8_t) const {
        return get_noc_addr(x, y, address);
    }
};

struct PrecomposedUnicastEndpoint {};

struct MulticastEndpoint {};

enum class AllocatorBankType { L1, DRAM };

template <AllocatorBankType Type>
struct AllocatorBank {
    uint64_t get_noc_addr_from_bank_id(uint32_t bank, uint32_t address, uint8_t) const {
        return ::get_noc_addr_from_bank_id<Type == AllocatorBankType::DRAM>(bank, address);
    }
};

namespace sluice_emu {

struct UnicastArgs {
    uint32_t noc_x{};
    uint32_t noc_y{};
    uint32_t addr{};
};

struct PrecomposedArgs {
    uint64_t noc_addr{};
};

struct BankArgs {
    uint32_t bank_id{};
    uint32_t addr{};
};

}  // namespace sluice_emu

template <>
struct noc_traits_t<UnicastEndpoint> : sluice_emu::Symmetric<noc_traits_t<UnicastEndpoint>, sluice_emu::UnicastArgs> {
    template <Noc::AddressType Type>
    static uint64_t address(const UnicastEndpoint&, const sluice_emu::UnicastArgs& args) {
        return Type == Noc::AddressType::NOC ? get_noc_addr(args.noc_x, args.noc_y, args.addr) : args.addr;
    }
};

template <>
struct noc_traits_t<PrecomposedUnicastEndpoint>
    : sluice_emu::Symmetric<noc_traits_t<PrecomposedUnicastEndpoint>, sluice_emu::PrecomposedArgs> {
    template <Noc::AddressType Type>
    static uint64_t address(const PrecomposedUnicastEndpoint&, const sluice_emu::PrecomposedArgs& args) {
        return args.noc_addr;
    }
};

template <AllocatorBankType Kind>
struct noc_traits_t<AllocatorBank<Kind>>
    : sluice_emu::Symmetric<noc_traits_t<AllocatorBank<Kind>>, sluice_emu::BankArgs> {
    template <Noc::AddressType Type>
    static uint64_t address(const AllocatorBank<Kind>& bank, const sluice_emu::BankArgs& args) {
        return bank.get_noc_addr_from_bank_id(args.bank_id, args.addr, 0);
    }
};

template <>
struct noc_traits_t<MulticastEndpoint> {
    struct dst_args_mcast_type {
        uint32_t noc_x_start{};
        uint32_t noc_y_start{};
        uint32_t noc_x_end{};
        uint32_t noc_y_end{};
        uint32_t addr{};
    };

    template <Noc::AddressType Type>
    static uint64_t dst_addr_mcast(const MulticastEndpoint&, const Noc&, const dst_args_mcast_type& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end, args.addr);
    }
};
