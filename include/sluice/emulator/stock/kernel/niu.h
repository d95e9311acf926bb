// A processor's interface to the two NoCs: tt-metal fills in registers, and the last write sends a command.
// It comes after tt-metal's headers, which name the registers.
#pragma once

namespace sluice_host {

/// What a `set_state` call has put in the registers.
struct Prepared {
    u32 node;
    u32 bytes;
    Site site;
};

struct Niu {
    u32 registers[4][NOC_CMD_CTRL % 256 / 4];
    Prepared prepared[4];
    Site id_site;
    u32 reads;
    u32 writes;
    u32 posted_writes;
    u32 acknowledged;
    u32 additions;
    u32 vain_polls;
};

inline Niu nius[NUM_NOCS];

[[gnu::noinline]] inline void send(u32 noc, u32 buffer) {
    Niu& niu = nius[noc];
    const auto field = [&](u32 address) { return niu.registers[buffer][address % 256 / 4]; };
    const auto node = [&](u32 address) { return field(address) >> NOC_COORD_REG_OFFSET & 0xffffff; };
    const u32 control = field(NOC_CTRL);
    const bool is_inline = (control & NOC_CMD_WR_INLINE) != 0;
    const bool adds = (control & NOC_CMD_AT) != 0;
    // A plain write goes from the "target" to the "return" address, as a read does.
    const bool copies_out = (control & NOC_CMD_WR) != 0 && !is_inline && !adds;
    const bool reads = (control & NOC_CMD_WR) == 0 && !adds;
    const u64 far = u64{node(copies_out ? NOC_RET_ADDR_COORDINATE : NOC_TARG_ADDR_COORDINATE)} << noc_offset_bits |
                    field(copies_out ? NOC_RET_ADDR_LO : NOC_TARG_ADDR_LO);
    const u32 length = field(NOC_AT_LEN_BE);
    const bool is_posted = (control & NOC_CMD_RESP_MARKED) == 0;
    const Route route{static_cast<u8>(noc),
                      static_cast<u8>(control / NOC_CMD_STATIC_VC(1) % 8),
                      (control & NOC_CMD_BRCST_PACKET) == 0        ? Cast::one
                      : (control & NOC_CMD_BRCST_SRC_INCLUDE) == 0 ? Cast::others
                                                                   : Cast::all,
                      false,
                      is_posted,
                      static_cast<u8>(field(NOC_PACKET_TAG) / NOC_PACKET_TAG_TRANSACTION_ID(1) % 16)};
    idle_rounds = 0;
    if ((control & NOC_CMD_WR_BE) != 0 ||
        (adds && length >> 2U != (NOC_AT_INS(NOC_AT_INS_INCR_GET) | NOC_AT_WRAP(31)) >> 2U) ||
        (is_inline && __builtin_popcount(length) != 4) || (reads && node(NOC_RET_ADDR_COORDINATE) != start.node)) {
        SLUICE_CALL(not_covered, "NoC commands other than reads, writes of whole words and 32-bit increments");
    }
#ifdef NOC_BRCST_EXCLUDE
    if (route.cast != Cast::one && field(NOC_BRCST_EXCLUDE) != 0) {
        SLUICE_CALL(not_covered, "a multicast that leaves out a corner");
    }
#endif
    if (reads) {
        niu.reads += length / NOC_MAX_BURST_SIZE + (length % NOC_MAX_BURST_SIZE != 0 || length == 0 ? 1 : 0);
        SLUICE_CALL(transfer, Transfer::read, far, field(NOC_RET_ADDR_LO), length, route);
    } else if (adds) {
        const u32 reached = SLUICE_CALL(transfer, Transfer::add, far, field(NOC_AT_DATA), 4, route);
        niu.additions += is_posted ? 0 : reached;
    } else {
        const u32 packets = is_inline || length == 0 ? 1 : (length + NOC_MAX_BURST_SIZE - 1) / NOC_MAX_BURST_SIZE;
        const u32 reached = is_inline
                                ? SLUICE_CALL(transfer, Transfer::set, far, field(NOC_AT_DATA), 4, route)
                                : SLUICE_CALL(transfer, Transfer::write, far, field(NOC_TARG_ADDR_LO), length, route);
        (is_posted ? niu.posted_writes : niu.writes) += packets;
        niu.acknowledged += is_posted ? 0 : packets * reached;
    }
}

[[gnu::always_inline]] inline void write_niu(u32 noc, u32 buffer, u32 address, u32 value) {
    if (address == NOC_CMD_CTRL) {
        send(noc % NUM_NOCS, buffer % 4);
    } else if (address - NOC_REGS_START_ADDR < sizeof nius->registers[0]) {
        nius[noc % NUM_NOCS].registers[buffer % 4][address % 256 / 4] = value;
        if (address == NOC_PACKET_TAG && value != 0 && buffer != read_cmd_buf) {
            nius[noc % NUM_NOCS].id_site = SLUICE_CALL(site);
        }
    } else {
        SLUICE_CALL(not_covered, "a change to the configuration of a NoC");
    }
}

[[gnu::always_inline]] inline u32 read_niu(u32 noc, u32 buffer, u32 address) {
    if (address - NOC_REGS_START_ADDR < sizeof nius->registers[0]) {
        return nius[noc % NUM_NOCS].registers[buffer % 4][address % 256 / 4];
    }
    return address == NOC_NODE_ID || address == NOC_CFG(NOC_ID_LOGICAL) ? start.node : 0;
}

inline void prepare_niu(u32 noc, u32 buffer, u64 address, u32 bytes) {
    nius[noc % NUM_NOCS].prepared[buffer % 4] = {static_cast<u32>(address >> NOC_ADDR_COORD_SHIFT), bytes,
                                                 SLUICE_CALL(site)};
}

inline void check_prepared(u32 noc, u32 buffer, bool reads, bool takes_size) {
    const Prepared& state = nius[noc % NUM_NOCS].prepared[buffer % 4];
    const u32 node = read_niu(noc, buffer, reads ? NOC_TARG_ADDR_COORDINATE : NOC_RET_ADDR_COORDINATE);
    if (state.site.file != nullptr && (((node ^ state.node) & NOC_COORDINATE_MASK) != 0 ||
                                       (takes_size && read_niu(noc, buffer, NOC_AT_LEN_BE) != state.bytes))) {
        SLUICE_CALL(undone_state, state.site);
    }
}

/// A barrier that still finds too few answers when all have come, or too many, never ends.
inline u32 answers_for(u32 noc, u32 answers, u32 expected, NocBarrierType kind) {
    if (NOC_MODE == DM_DYNAMIC_NOC) {
        expected = *reinterpret_cast<u32*>(std::uintptr_t{shared_count(noc, PROCESSOR_INDEX, static_cast<u32>(kind))});
    }
    nius[noc].vain_polls = answers == expected ? 0 : nius[noc].vain_polls + 1;
    if (nius[noc].vain_polls > 1000) {
        SLUICE_CALL(miscounted, answers, expected);
    }
    return answers;
}

/// Kernels read a count only to wait for it. So transfers stay in flight until then, and the first read finds them
/// done.
[[gnu::noinline]] inline u32 read_niu_status(u32 noc, u32 status) {
    const Niu& niu = nius[noc % NUM_NOCS];
    idle_rounds = 0;
    switch (status) {
        case NIU_MST_RD_RESP_RECEIVED: SLUICE_CALL(barrier, Barrier::reads, noc, any_id); return niu.reads;
        case NIU_MST_NONPOSTED_WR_REQ_SENT: SLUICE_CALL(barrier, Barrier::flush, noc, any_id); return niu.writes;
        case NIU_MST_POSTED_WR_REQ_SENT:
            SLUICE_CALL(barrier, Barrier::posted_flush, noc, any_id);
            return niu.posted_writes;
        case NIU_MST_WR_ACK_RECEIVED:
            SLUICE_CALL(barrier, Barrier::writes, noc, any_id);
            return answers_for(noc, niu.acknowledged, noc_nonposted_writes_acked[noc],
                               NocBarrierType::NONPOSTED_WRITES_ACKED);
        case NIU_MST_ATOMIC_RESP_RECEIVED:
            SLUICE_CALL(barrier, Barrier::atomics, noc, any_id);
            return answers_for(noc, niu.additions, noc_nonposted_atomics_acked[noc],
                               NocBarrierType::NONPOSTED_ATOMICS_ACKED);
        default: break;
    }
    if (const u32 id = status - NIU_MST_REQS_OUTSTANDING_ID(0); id < 16) {
        SLUICE_CALL(barrier, Barrier::reads, noc, id);
        SLUICE_CALL(barrier, Barrier::writes, noc, id);
    } else if (const u32 id = status - NIU_MST_WRITE_REQS_OUTGOING_ID(0); id < 16) {
        SLUICE_CALL(barrier, Barrier::flush, noc, id);
        SLUICE_CALL(barrier, Barrier::posted_flush, noc, id);
    } else {
        SLUICE_CALL(not_covered, "this counter of the NoC");
    }
    return 0;
}

}  // namespace sluice_host
