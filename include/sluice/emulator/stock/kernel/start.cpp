// Wraps one processor's kernel, as tt-metal's firmware and its entry files do on the chip.

// The headers count on this order.
// clang-format off
#ifdef COMPILE_FOR_TRISC
#include "defines_generated.h"
#include "internal/firmware_common.h"
#include "api/compile_time_args.h"
#include "chlkc_list.h"
#include "api/debug/kernel_profiler.hpp"
#else
#include "risc_common.h"
#include "tensix.h"
#include "tensix_types.h"
#include "noc.h"
#include "noc_overlay_parameters.h"
#include "ckernel_structs.h"
#include "stream_io_map.h"
#include "noc_nonblocking_api.h"
#include "internal/firmware_common.h"
#include "api/dataflow/dataflow_api.h"
#include "api/debug/kernel_profiler.hpp"
#include <kernel_includes.hpp>

#include "niu.h"
#endif
#include "internal/circular_buffer_interface.h"
// clang-format on

// What tt-metal's headers expect the firmware to define.
CBInterface cb_interface[NUM_CIRCULAR_BUFFERS];
uint32_t* rta_l1_base;
uint32_t* crta_l1_base;
uint32_t* sem_l1_base[ProgrammableCoreType::COUNT];
uint8_t my_x[NUM_NOCS], my_y[NUM_NOCS];
uint8_t my_logical_x_, my_logical_y_, my_relative_x_, my_relative_y_;
uint8_t worker_logical_col_to_virtual_col[round_up_to_mult_of_4(noc_size_x)];
uint8_t worker_logical_row_to_virtual_row[round_up_to_mult_of_4(noc_size_y)];
#ifdef COMPILE_FOR_TRISC
uint32_t unp_cfg_context, pack_sync_tile_dst_ptr, math_sync_tile_dst_index, gl_alu_format_spec_reg, op_info_offset;
namespace ckernel {
volatile uint32_t* regfile;
uint32_t cfg_state_id, dest_offset_id;
}  // namespace ckernel
#else
uint32_t noc_reads_num_issued[NUM_NOCS], noc_posted_writes_num_issued[NUM_NOCS];
uint32_t noc_nonposted_writes_num_issued[NUM_NOCS], noc_nonposted_writes_acked[NUM_NOCS];
uint32_t noc_nonposted_atomics_acked[NUM_NOCS];
bank_noc_xy_t dram_bank_to_noc_xy[NUM_NOCS][NUM_DRAM_BANKS], l1_bank_to_noc_xy[NUM_NOCS][NUM_L1_BANKS];
int32_t bank_to_dram_offset[NUM_DRAM_BANKS], bank_to_l1_offset[NUM_L1_BANKS];
#endif

namespace sluice_host {

static_assert(sizeof(CBInterface) == sizeof(Interface) &&
              offsetof(LocalCBInterface, fifo_rd_ptr) == offsetof(Interface, read) &&
              offsetof(LocalCBInterface, tiles_received) == offsetof(Interface, pushed));

template <class Thing>
Thing* thing_at(std::uintptr_t address) {
    return reinterpret_cast<Thing*>(in_window(address));
}

void tell(Facts& facts) {
#if defined(UCK_CHLKC_PACK)
    __builtin_memcpy(facts.formats, pack_dst_format, sizeof pack_dst_format);
    facts.has_formats = true;
#elif __has_include("chlkc_descriptors.h")
    __builtin_memcpy(facts.formats, unpack_src_format, sizeof unpack_src_format);
    facts.has_formats = true;
#endif
#ifdef COMPILE_FOR_TRISC
    facts.fp32_dest = DST_ACCUM_MODE;
    facts.full_sync = DST_SYNC_MODE == DstSync::SyncFull;
#endif
#if defined(UCK_CHLKC_MATH) || defined(UCK_CHLKC_PACK)
    facts.phases = static_cast<u8>(MATH_FIDELITY);
#endif
}

/// As on the chip, a compute thread gets only the pointer of its own end.
void set_up_buffers(const kernel_config_msg_t& config, u32 base) {
#ifdef COMPILE_FOR_TRISC
    constexpr bool reads = COMPILE_FOR_TRISC == 0;
    constexpr bool writes = COMPILE_FOR_TRISC == 2;
#else
    constexpr bool reads = true;
    constexpr bool writes = true;
#endif
    for (u64 rest = config.local_cb_mask; rest != 0; rest &= rest - 1) {
        const int index = __builtin_ctzll(rest);
        const u32* words = thing_at<u32>(base + config.local_cb_offset) + 4 * index;
        const u32 first = in_window(words[0]) >> cb_addr_shift;
        LocalCBInterface& buffer = get_local_cb_interface(index);
        buffer.fifo_size = words[1] >> cb_addr_shift;
        buffer.fifo_limit = first + buffer.fifo_size;
        buffer.fifo_page_size = words[3] >> cb_addr_shift;
        buffer.fifo_num_pages = writes ? words[2] : 0;
        buffer.fifo_rd_ptr = reads ? first : 0;
        buffer.fifo_wr_ptr = writes ? first : 0;
    }
    *start.interfaces = reinterpret_cast<const Interface*>(cb_interface);
}

/// Copies tables that the host has left one after the other.
template <class... Tables>
void copy_tables(u32 address, Tables&... tables) {
    ((start.calls->move_bytes(&tables, thing_at<void>(address), sizeof tables), address += sizeof tables), ...);
}

void set_up() {
    const mailboxes_t& mailbox = *thing_at<mailboxes_t>(MEM_MAILBOX_BASE);
    const kernel_config_msg_t& config = mailbox.launch[mailbox.launch_msg_rd_ptr].kernel_config;
    const u32 base = config.kernel_config_base[ProgrammableCoreType::TENSIX];
    rta_l1_base = thing_at<u32>(base + config.rta_offset[PROCESSOR_INDEX].rta_offset);
    crta_l1_base = thing_at<u32>(base + config.rta_offset[PROCESSOR_INDEX].crta_offset);
    sem_l1_base[ProgrammableCoreType::TENSIX] = thing_at<u32>(base + config.sem_offset[ProgrammableCoreType::TENSIX]);
    my_logical_x_ = mailbox.core_info.absolute_logical_x;
    my_logical_y_ = mailbox.core_info.absolute_logical_y;
    my_relative_x_ = my_logical_x_ - config.sub_device_origin_x;
    my_relative_y_ = my_logical_y_ - config.sub_device_origin_y;
    copy_tables(MEM_LOGICAL_TO_VIRTUAL_SCRATCH, worker_logical_col_to_virtual_col, worker_logical_row_to_virtual_row);
    set_up_buffers(config, base);
#ifdef COMPILE_FOR_TRISC
    ckernel::regfile = start.registers->general[COMPILE_FOR_TRISC];
#else
    copy_tables(MEM_BANK_TO_NOC_SCRATCH, dram_bank_to_noc_xy, l1_bank_to_noc_xy, bank_to_dram_offset,
                bank_to_l1_offset);
    risc_init();
    NOC_MODE == DM_DYNAMIC_NOC ? dynamic_noc_init() : noc_init(MEM_NOC_ATOMIC_RET_VAL_ADDR);
#endif
}

}  // namespace sluice_host

#ifdef SLUICE_DETAIL_WATCHED
#include <sluice/emulator/races/hooks.h>

inline void sluice_touch(uintptr_t address, size_t bytes, bool is_store, const void* instruction) {
    using namespace sluice_host;
    if (address - start.window < window_bytes || address < window_bytes) {
        start.calls->touch(*start.self, address, bytes, is_store, instruction);
    }
}
#else
#define SLUICE_TOUCH(...)
#define SLUICE_UNWATCHED
#endif

// The C library's would not know an address that lies outside the window.
asm(".hidden memcpy, memmove, memset");
extern "C" {
SLUICE_UNWATCHED void* memmove(void* to, const void* from, size_t bytes) noexcept {
    using sluice_host::thing_at;
    SLUICE_TOUCH(from, bytes, false);
    SLUICE_TOUCH(to, bytes, true);
    sluice_host::start.calls->move_bytes(thing_at<void>(reinterpret_cast<uintptr_t>(to)),
                                         thing_at<void>(reinterpret_cast<uintptr_t>(from)), bytes);
    return to;
}
[[gnu::alias("memmove")]] void* memcpy(void* to, const void* from, size_t bytes) noexcept;
SLUICE_UNWATCHED void* memset(void* to, int value, size_t bytes) noexcept {
    SLUICE_TOUCH(to, bytes, true);
    sluice_host::start.calls->fill_bytes(sluice_host::thing_at<void>(reinterpret_cast<uintptr_t>(to)), value, bytes);
    return to;
}

[[gnu::visibility("default")]] void sluice_enter(const sluice_host::Start* given) {
    sluice_host::start = *given;
    if (given->facts != nullptr) {
        return sluice_host::tell(*given->facts);
    }
    sluice_host::set_up();
#ifdef COMPILE_FOR_TRISC
    run_kernel();
#else
    kernel_main();
    if (NOC_MODE == DM_DEDICATED_NOC && !ncrisc_noc_packet_tags_cleared(NOC_INDEX)) {
        SLUICE_CALL(id_left_set, sluice_host::nius[NOC_INDEX].id_site);
    }
#endif
}
}
