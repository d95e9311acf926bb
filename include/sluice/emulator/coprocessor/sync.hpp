// How the compute threads wait for each other: semaphores, mutexes, stalls and mailboxes.
#pragma once

#include <sluice/emulator/coprocessor/counters.hpp>
#include <sluice/emulator/core/breach.hpp>

#include <algorithm>
#include <array>

namespace sluice::detail::emu::stock {

/// It counts the halves of DEST that the math thread has committed and the pack thread has not yet released.
inline constexpr u32 dest_semaphore = 1;

inline void post(Semaphore& semaphore) { semaphore.value = std::min(semaphore.value + 1, 15U); }
inline void take(Semaphore& semaphore) { semaphore.value -= semaphore.value != 0 ? 1 : 0; }

template <class Visit>
void for_each_semaphore(const Instruction& in, const Visit& visit) {
    for (u32 rest = in(2, 8); rest != 0; rest &= rest - 1) {
        const auto index = static_cast<u32>(std::countr_zero(rest));
        visit(in.units.semaphores[index], index == dest_semaphore);
    }
}

inline void set_semaphores(const Instruction& in) {
    for_each_semaphore(in, [&](Semaphore& semaphore, bool) { semaphore = {in(16, 4), in(20, 4)}; });
}

inline void post_semaphores(const Instruction& in) {
    for_each_semaphore(in, [&](Semaphore& semaphore, bool guards_dest) {
        if (guards_dest && semaphore.value >= semaphore.most) {
            locate(in.kernel);
            breach(in.kernel, Rule::dest_order,
                   "DEST is committed while the packer has it; call tile_regs_acquire first");
        }
        post(semaphore);
    });
}

inline void take_semaphores(const Instruction& in) {
    for_each_semaphore(in, [&](Semaphore& semaphore, bool guards_dest) {
        if (guards_dest && semaphore.value == 0) {
            locate(in.kernel);
            breach(in.kernel, Rule::dest_order, "DEST is released before it is committed; call tile_regs_wait first");
        }
        take(semaphore);
    });
}

inline void wait_for_semaphores(const Instruction& in) {
    for_each_semaphore(in, [&](Semaphore& semaphore, bool guards_dest) {
        const Rule rule = guards_dest ? Rule::dest_order : Rule::deadlock;
        constexpr const char* other = "another compute thread's semaphore";
        in.stall(semaphore.value, rule, guards_dest ? "tile_regs_commit" : other,
                 [&] { return !in.has(0) || semaphore.value != 0; });
        in.stall(semaphore.value, rule, guards_dest ? "tile_regs_release" : other,
                 [&] { return !in.has(1) || semaphore.value < semaphore.most; });
    });
}

/// A thread that only reads a semaphore again and again is waiting for it.
inline u32 read_semaphore(const Instruction& in, u32 index) {
    constexpr u32 patience = 8;
    const u32& value = in.units.semaphores[index % in.units.semaphores.size()].value;
    if (const u32 seen = value; ++in.thread.idle_reads > patience) {
        in.stall(value, index == dest_semaphore ? Rule::dest_order : Rule::deadlock,
                 index == dest_semaphore ? "tile_regs_release" : "another compute thread's semaphore",
                 [&] { return value != seen; });
        in.thread.idle_reads = 0;
    }
    return value;
}

/// STALLWAIT. Each instruction is done before the next, so only the source registers can be worth waiting for.
inline void wait_for_units(const Instruction& in) {
    const u32 first = in.units.blackhole ? 5 : 8;
    for (u32 which = 0; which < 2; ++which) {
        if (in.has(first + which)) {
            wait_until_free(in, which, in.units.sources[which].written);
        }
        if (in.has(first + 2 + which)) {
            source_to_read(in, which);
        }
    }
}

inline void lock(const Instruction& in) {
    u32& holder = in.units.mutexes[in(0, 3)];
    in.stall(holder, Rule::deadlock, "another compute thread's mutex",
             [&] { return holder == 0 || holder == in.thread_index() + 1; });
    holder = in.thread_index() + 1;
}

inline void unlock(const Instruction& in) { in.units.mutexes[in(0, 3)] = 0; }

/// tt-metal numbers the writer 0, and the compute threads from 1.
inline u32 mail_address(const Instruction& in) {
    if (in.kernel.role == reader_role) {
        in.refuse("a mailbox of the reader's, which the chip lacks too");
    }
    return in.kernel.role == writer_role ? 0 : in.thread_index() + 1;
}

inline void send_mail(const Instruction& in, u32 to, u32 word) {
    constexpr std::size_t room = 4;
    Mailbox& box = in.units.mailboxes[mail_address(in)][to % 4];
    in.stall(box.changes, Rule::deadlock, "room in a mailbox", [&] { return box.words.size() < room; });
    box.words.push_back(word);
    ++box.changes;
}

inline Mailbox& mail_from(const Instruction& in, u32 from) { return in.units.mailboxes[from % 4][mail_address(in)]; }

inline u32 receive_mail(const Instruction& in, u32 from) {
    Mailbox& box = mail_from(in, from);
    in.stall(box.changes, Rule::deadlock, "a word in its mailbox", [&] { return !box.words.empty(); });
    const u32 word = box.words.front();
    box.words.pop_front();
    ++box.changes;
    return word;
}

}  // namespace sluice::detail::emu::stock
