// The runtime's entry points for kernels that are built on tt-metal's own headers.
#pragma once

#include <sluice/emulator/coprocessor/issue.hpp>
#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/entry.hpp>

#include <cstring>

namespace sluice::detail::emu::stock {

inline void not_covered(Kernel& kernel, const char* what) {
    fault(kernel, Rule::not_covered, "the emulator does not cover ", what);
}

inline u32 transfer(Kernel& kernel, Transfer kind, u64 far, u32 near, u32 bytes, Route route) {
    if (kind == Transfer::read) {
        read(kernel, far, near, {bytes, route.noc, route.id});
        return 1;
    }
    const bool is_multicast = route.cast != Cast::one;
    const u32 reached = is_multicast ? for_each_reached(kernel, far, route, [](u32) {}) : 1;
    route.destinations = static_cast<std::uint16_t>(reached);
    // One word for another core is most likely a semaphore's value, which its sender may change at once.
    if (kind == Transfer::write && bytes == sizeof(u32) && (far | near) % sizeof(u32) == 0 && (far ^ near) % 16 == 0 &&
        (is_multicast || node_of(kernel, far) < Memory::first_bank)) {
        const std::byte* word = kernel.core->l1 + near % window_bytes;
        check_source(kernel, word, bytes);
        if (route.signal = true; kernel.core->races != nullptr) {
            kernel.core->races->send(kernel, word, bytes, route);
        }
        kind = Transfer::set;
        near = word_in(word);
    }
    if (kind != Transfer::write && !is_multicast) {
        check_signal_follows_data(kernel, far, route);
    }
    kind == Transfer::write ? write(kernel, near, far, bytes, route)
                            : write_word(kernel, far, near, kind == Transfer::add, route);
    return reached;
}

inline void miscounted(Kernel& kernel, u32 answers, u32 expected) {
    fault(kernel, Rule::deadlock, "this barrier waits for ", expected, " answers, but the kernel's transfers bring ",
          answers, "; check num_dests of each multicast, in which the sender counts only with loopback");
}

inline void wait_a_little(Kernel& kernel) {
    let_writes_land(kernel);
    poll_l1(kernel);
}

/// Run-time arguments hold addresses in L1 as the chip has them, outside any window.
inline u32* in_window(const Kernel& kernel, const volatile u32* word) {
    return number_of(word) < window_bytes ? reinterpret_cast<u32*>(kernel.core->l1 + number_of(word))
                                          : const_cast<u32*>(word);
}

inline void watch_word(Kernel& kernel, const volatile u32* word, u32 value, bool at_least) {
    let_writes_land(kernel);
    wait_for_word(kernel, in_window(kernel, word), value, at_least);
}

inline void set_own_word(Kernel& kernel, volatile u32* word, u32 value) {
    set_word(kernel, in_window(kernel, word), value);
}

/// The emulator runs SFPI as C++, and so has no instructions of it to record.
inline Instruction from_sfpi(Kernel& kernel, u32 word) {
    const Instruction in = instruction_of(kernel, word);
    if (in.thread.to_record != 0) {
        in.refuse("SFPI code in a replay buffer");
    }
    return in;
}

inline void load(Kernel& kernel, u32 word, Lanes& to) { load_vector(from_sfpi(kernel, word), to); }
inline void store(Kernel& kernel, u32 word, const Lanes& from) { store_vector(from_sfpi(kernel, word), from); }
inline void seed(Kernel& kernel, u32 value) { seed_generator(kernel.core->units->registers, value); }
inline u32 semaphore_value(Kernel& kernel, u32 index) { return read_semaphore(instruction_of(kernel, 0), index); }

inline void change_semaphore(Kernel& kernel, u32 index, bool up) {
    const Instruction in = instruction_of(kernel, 0);
    in.thread.idle_reads = 0;
    (up ? post : take)(in.units.semaphores[index % in.units.semaphores.size()]);
}

inline void post_mail(Kernel& kernel, u32 to, u32 word) {
    send_mail(instruction_of(kernel, 0), to, word);
    if (kernel.core->races != nullptr) {
        kernel.core->races->mail(kernel, true);
    }
}

inline u32 take_mail(Kernel& kernel, u32 from) {
    const u32 word = receive_mail(instruction_of(kernel, 0), from);
    if (kernel.core->races != nullptr) {
        kernel.core->races->mail(kernel, false);
    }
    return word;
}

inline bool has_mail(Kernel& kernel, u32 from) {
    const bool has = !mail_from(instruction_of(kernel, 0), from).words.empty();
    if (!has) {
        poll(kernel);
    }
    return has;
}

inline constexpr Calls calls{
    .failed_assert = Entry<failed_assert>::locating,
    .dropped_call = Entry<dropped_call>::locating,
    .not_covered = Entry<not_covered>::locating,
    .poll = Entry<wait_a_little, Errand::invalidates>::locating,
    .invalidate = [](Kernel& kernel) { kernel.spin.invalidate(); },
    .touch = Entry<touch>::quickly,
    .use_buffer = Entry<use_buffer>::locating,
    .peek = Entry<peek>::locating,
    .transfer = Entry<transfer>::locating,
    .barrier = Entry<barrier>::locating,
    .miscounted = Entry<miscounted>::locating,
    .wait_for_word = Entry<watch_word>::locating,
    .set_word = Entry<set_own_word>::locating,
    .site = Entry<site_of>::quickly,
    .undone_state = Entry<undone_state>::locating,
    .id_left_set = Entry<id_left_set>::call,
    .issue = Entry<issue>::quickly,
    .load = Entry<load>::quickly,
    .store = Entry<store>::quickly,
    .seed = Entry<seed>::quickly,
    .read_semaphore = Entry<semaphore_value>::quickly,
    .change_semaphore = Entry<change_semaphore>::quickly,
    .send_mail = Entry<post_mail>::locating,
    .receive_mail = Entry<take_mail>::locating,
    .has_mail = Entry<has_mail>::locating,
    .move_bytes = std::memmove,
    .fill_bytes = std::memset,
};

}  // namespace sluice::detail::emu::stock
