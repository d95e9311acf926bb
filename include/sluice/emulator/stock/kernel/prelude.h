// What comes before tt-metal's headers in a kernel. `sluice run` edits a few of their functions to call these.
#pragma once

#include <sluice/emulator/stock/abi.hpp>

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

// Two instructions that kernels give in assembly. The host needs no fence, as one thread runs a whole core.
#ifdef __x86_64__
asm(".macro fence kinds:vararg\n.endm\n.macro ebreak\nud2\n.endm");
#endif

// Before release 13, g++ fails at static_assert(false) even in a template that is never used.
#if __GNUC__ < 13
#define static_assert(...) static_assert(__builtin_strncmp(#__VA_ARGS__, "false,", 6) == 0 || __VA_ARGS__)
#endif

namespace sluice_host {

using namespace ::sluice::detail::emu;
using namespace ::sluice::detail::emu::stock;

inline Start start;

#define SLUICE_CALL(name, ...) ::sluice_host::start.calls->name(*::sluice_host::start.self __VA_OPT__(, ) __VA_ARGS__)

/// Where an offset in this core's L1 lies on the host.
inline std::uintptr_t in_window(std::uintptr_t address) {
    return address < window_bytes ? start.window + address : address;
}

inline volatile u32* count_of(int cb, u32 popped) {
    return reinterpret_cast<u32*>(in_window(counts_offset)) + 2 * (cb % buffer_slots) + popped;
}

/// The first 64 bytes are for words that are on their way out, and the others for counts of transfers.
inline u32 scratch() { return in_window(scratch_offset + start.role * scratch_bytes); }

/// Each processor has its NoCs to itself here, so it finds the other one's counts at zero.
inline u32 shared_count(u32 noc, u32 processor, u32 kind) {
    return scratch() + 64 + ((noc * 2 + processor) * 8 + kind) * 4;
}

/// In place of the word by which a hot chip slows its matmuls down.
inline u32 no_throttle = 0;

inline u32 idle_rounds = 0;

/// A loop that polls L1 must invalidate the cache, but so does each barrier. Only the first comes round many times.
inline void invalidate() {
    if (++idle_rounds > 16) {
        SLUICE_CALL(poll);
    } else if (start.is_watched) {
        SLUICE_CALL(invalidate);
    }
    asm volatile("" ::: "memory");
}

inline void use_buffer(Verb verb, u32 cb, u32 pages) {
    idle_rounds = 0;
    SLUICE_CALL(use_buffer, verb, cb, pages);
}

inline bool peek(Verb verb, u32 cb, u32 pages) { return SLUICE_CALL(peek, verb, cb, pages); }

inline void wait_for_word(const volatile u32* word, u32 value, bool at_least) {
    idle_rounds = 0;
    SLUICE_CALL(wait_for_word, word, value, at_least);
}

inline void set_word(volatile u32* word, u32 value) { SLUICE_CALL(set_word, word, value); }

[[gnu::noinline]] inline void issue(u32 instruction) { SLUICE_CALL(issue, instruction); }

// niu.h defines these.
void write_niu(u32 noc, u32 buffer, u32 address, u32 value);
u32 read_niu(u32 noc, u32 buffer, u32 address);
u32 read_niu_status(u32 noc, u32 status);
void prepare_niu(u32 noc, u32 buffer, u64 address, u32 bytes);
void check_prepared(u32 noc, u32 buffer, bool reads, bool takes_size);

}  // namespace sluice_host
