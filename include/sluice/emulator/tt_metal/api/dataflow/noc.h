// The NoC as an object. What can be an end of a transfer says so through `noc_traits_t`.
#pragma once

#include "api/dataflow/dataflow_api.h"

template <class Endpoint>
struct noc_traits_t {
    static_assert(sizeof(Endpoint) == 0, "this type cannot be an end of a NoC transfer; is its header included?");
};

enum class NocOptions : uint32_t {
    DEFAULT = 0,
    TXN_ID = 1,
    POSTED = 2,
    CUSTOM_VC = 4,
    MCAST_INCL_SRC = 8,
    INLINE_L1 = 16
};

constexpr NocOptions operator|(NocOptions a, NocOptions b) {
    return static_cast<NocOptions>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));
}
constexpr bool has_flag(NocOptions options, NocOptions flag) { return (options | flag) == options; }

struct NocOptVals {
    uint32_t vc = NOC_UNICAST_WRITE_VC;
    uint32_t trid = 0;
};

class Noc {
    template <class T>
    using SrcArgs = typename noc_traits_t<T>::src_args_type;
    template <class T>
    using DstArgs = typename noc_traits_t<T>::dst_args_type;

    static constexpr uint32_t any_size = NOC_MAX_BURST_SIZE + 1;

public:
    enum class AddressType { NOC, LOCAL_L1 };

    Noc() = default;
    explicit Noc(uint8_t id) : id_(id) {}

    uint8_t get_noc_id() const { return id_; }
    bool is_local_bank(uint32_t x, uint32_t y) const { return x == my_x[0] && y == my_y[0]; }
    bool is_local_addr(uint64_t address) const {
        return (address ^ get_noc_addr(0)) >> sluice_emu::noc_offset_bits == 0;
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MaxBytes = any_size, bool Traced = true, class Src,
              class Dst>
    void async_read(const Src& src, const Dst& dst, uint32_t bytes, const SrcArgs<Src>& from, const DstArgs<Dst>& to,
                    const NocOptVals& values = {}, SLUICE_SITE) const {
        noc_async_read<MaxBytes>(source<AddressType::NOC>(src, from), target<AddressType::LOCAL_L1>(dst, to), bytes,
                                 id_, channel<Options>(values, site, sluice_emu::read_registers), site);
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MaxBytes = any_size, class Src>
    void set_async_read_state(const Src& src, uint32_t bytes, const SrcArgs<Src>& from, const NocOptVals& = {},
                              SLUICE_SITE) const {
        noc_async_read_one_packet_set_state(source<AddressType::NOC>(src, from), bytes, 0, id_, site);
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MaxBytes = any_size, class Src, class Dst>
    void async_read_with_state(const Src& src, const Dst& dst, uint32_t bytes, const SrcArgs<Src>& from,
                               const DstArgs<Dst>& to, const NocOptVals& values = {}, SLUICE_SITE) const {
        const sluice_emu::Registers& state = sluice_emu::read_registers[id_];
        noc_async_read<MaxBytes>(state.at(source<AddressType::NOC>(src, from), MaxBytes < any_size, site),
                                 target<AddressType::LOCAL_L1>(dst, to), MaxBytes < any_size ? state.bytes : bytes, id_,
                                 channel<Options>(values, site, sluice_emu::read_registers), site);
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MaxBytes = any_size, bool Traced = true, class Src,
              class Dst>
    void async_write(const Src& src, const Dst& dst, uint32_t bytes, const SrcArgs<Src>& from, const DstArgs<Dst>& to,
                     const NocOptVals& values = {}, SLUICE_SITE) const {
        noc_async_write<MaxBytes, Traced, has_flag(Options, NocOptions::POSTED)>(
            source<AddressType::LOCAL_L1>(src, from), target<AddressType::NOC>(dst, to), bytes, id_,
            channel<Options>(values, site), site);
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MaxBytes = any_size, class Dst>
    void set_async_write_state(const Dst& dst, uint32_t bytes, const DstArgs<Dst>& to, const NocOptVals& = {},
                               SLUICE_SITE) const {
        noc_async_write_one_packet_set_state(target<AddressType::NOC>(dst, to), bytes, id_, NOC_UNICAST_WRITE_VC, site);
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MaxBytes = any_size, class Src, class Dst>
    void async_write_with_state(const Src& src, const Dst& dst, uint32_t bytes, const SrcArgs<Src>& from,
                                const DstArgs<Dst>& to, const NocOptVals& values = {}, SLUICE_SITE) const {
        const sluice_emu::Registers& state = sluice_emu::write_registers[id_];
        noc_async_write<MaxBytes, true, has_flag(Options, NocOptions::POSTED)>(
            source<AddressType::LOCAL_L1>(src, from),
            state.at(target<AddressType::NOC>(dst, to), MaxBytes < any_size, site),
            MaxBytes < any_size ? state.bytes : bytes, id_, channel<Options>(values, site), site);
    }

    template <NocOptions Options = NocOptions::DEFAULT, uint32_t MaxBytes = any_size, bool Traced = true, class Src,
              class Dst>
    void async_write_multicast(const Src& src, const Dst& dst, uint32_t bytes, uint32_t destinations,
                               const SrcArgs<Src>& from, const typename noc_traits_t<Dst>::dst_args_mcast_type& to,
                               bool = false, SLUICE_SITE) const {
        sluice_emu::write_data(source<AddressType::LOCAL_L1>(src, from),
                               noc_traits_t<Dst>::template dst_addr_mcast<AddressType::NOC>(dst, *this, to), bytes,
                               sluice_emu::multicast(id_, NOC_MULTICAST_WRITE_VC, destinations,
                                                     has_flag(Options, NocOptions::MCAST_INCL_SRC)),
                               site);
    }

    template <NocOptions Options = NocOptions::DEFAULT, class Dst>
    void inline_dw_write(const Dst& dst, uint32_t value, const DstArgs<Dst>& to, uint8_t byte_mask = 0xf,
                         const NocOptVals& values = {}, SLUICE_SITE) const {
        noc_inline_dw_write<InlineWriteDst::DEFAULT, has_flag(Options, NocOptions::POSTED)>(
            target<AddressType::NOC>(dst, to), value, byte_mask, id_, channel<Options>(values, site), 0, site);
    }

    template <class Dst>
    void async_write_zeros(const Dst& dst, uint32_t bytes, const DstArgs<Dst>& to = {}, SLUICE_SITE) const {
        for (uint32_t done = 0; done < bytes; done += MEM_ZEROS_SIZE) {
            noc_async_read(get_noc_addr(MEM_ZEROS_BASE), target<AddressType::LOCAL_L1>(dst, to) + done,
                           bytes - done < MEM_ZEROS_SIZE ? bytes - done : MEM_ZEROS_SIZE, id_, 0, site);
        }
    }

    void write_zeros_l1_barrier(SLUICE_SITE) const { noc_async_read_barrier(id_, site); }

    template <NocOptions Options = NocOptions::DEFAULT>
    void async_read_barrier(const NocOptVals& values = {}, SLUICE_SITE) const {
        SLUICE_CALL(barrier, sluice_emu::Barrier::reads, id_,
                    has_flag(Options, NocOptions::TXN_ID) ? values.trid : sluice_emu::any_id);
    }

    template <NocOptions Options = NocOptions::DEFAULT>
    void async_write_barrier(const NocOptVals& values = {}, SLUICE_SITE) const {
        SLUICE_CALL(barrier, sluice_emu::Barrier::writes, id_,
                    has_flag(Options, NocOptions::TXN_ID) ? values.trid : sluice_emu::any_id);
    }

    template <NocOptions Options = NocOptions::DEFAULT>
    void async_writes_flushed(const NocOptVals& values = {}, SLUICE_SITE) const {
        SLUICE_CALL(
            barrier,
            has_flag(Options, NocOptions::POSTED) ? sluice_emu::Barrier::posted_flush : sluice_emu::Barrier::flush, id_,
            has_flag(Options, NocOptions::TXN_ID) ? values.trid : sluice_emu::any_id);
    }

    void async_atomic_barrier(SLUICE_SITE) const { noc_async_atomic_barrier(id_, site); }
    void async_full_barrier(SLUICE_SITE) const { noc_async_full_barrier(id_, site); }

private:
    /// Sets the transaction id in `state` if there is one, and returns the channel.
    template <NocOptions Options>
    uint32_t channel(const NocOptVals& values, sluice_emu::Site site,
                     sluice_emu::Registers* state = sluice_emu::write_registers) const {
        if constexpr (has_flag(Options, NocOptions::TXN_ID)) {
            state[id_].set_id(values.trid, site);
        }
        return has_flag(Options, NocOptions::CUSTOM_VC) ? values.vc : NOC_UNICAST_WRITE_VC;
    }

    template <AddressType Type, class Src>
    uint64_t source(const Src& src, const SrcArgs<Src>& args) const {
        return noc_traits_t<Src>::template src_addr<Type>(src, *this, args);
    }

    template <AddressType Type, class Dst>
    uint64_t target(const Dst& dst, const DstArgs<Dst>& args) const {
        return noc_traits_t<Dst>::template dst_addr<Type>(dst, *this, args);
    }

    uint8_t id_ = noc_index;
};

namespace sluice_emu {

/// The traits of an endpoint whose one function `Traits::address<Type>(endpoint, args)` serves both directions.
template <class Traits, class Args>
struct Symmetric {
    using src_args_type = Args;
    using dst_args_type = Args;

    template <::Noc::AddressType Type, class Endpoint>
    static uint64_t src_addr(const Endpoint& endpoint, const ::Noc&, const Args& args) {
        return Traits::template address<Type>(endpoint, args);
    }

    template <::Noc::AddressType Type, class Endpoint>
    static uint64_t dst_addr(const Endpoint& endpoint, const ::Noc&, const Args& args) {
        return Traits::template address<Type>(endpoint, args);
    }
};

struct OffsetArgs {
    uint32_t offset_bytes{};
};

/// The traits of memory in this core's L1, which `Traits::start(endpoint, as_source)` locates.
template <class Traits>
struct Local {
    using src_args_type = OffsetArgs;
    using dst_args_type = OffsetArgs;
    struct dst_args_mcast_type {
        uint32_t noc_x_start{};
        uint32_t noc_y_start{};
        uint32_t noc_x_end{};
        uint32_t noc_y_end{};
        uint32_t offset_bytes{};
    };

    template <::Noc::AddressType Type, class Endpoint>
    static uint32_t src_addr(const Endpoint& endpoint, const ::Noc&, const OffsetArgs& args) {
        static_assert(Type == ::Noc::AddressType::LOCAL_L1, "local memory cannot be the far end of a transfer");
        return Traits::start(endpoint, true) + args.offset_bytes;
    }

    template <::Noc::AddressType Type, class Endpoint>
    static uint32_t dst_addr(const Endpoint& endpoint, const ::Noc&, const OffsetArgs& args) {
        static_assert(Type == ::Noc::AddressType::LOCAL_L1, "local memory cannot be the far end of a transfer");
        return Traits::start(endpoint, false) + args.offset_bytes;
    }

    template <::Noc::AddressType Type, class Endpoint>
    static uint64_t dst_addr_mcast(const Endpoint& endpoint, const ::Noc&, const dst_args_mcast_type& args) {
        return get_noc_multicast_addr(args.noc_x_start, args.noc_y_start, args.noc_x_end, args.noc_y_end,
                                      Traits::start(endpoint, false) + args.offset_bytes);
    }
};

}  // namespace sluice_emu

using DataflowBufferArgs = sluice_emu::OffsetArgs;
