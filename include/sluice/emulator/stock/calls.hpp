// The runtime's entry points for kernels that are built on tt-metal's own headers.
#pragma once

#include <sluice/emulator/coprocessor/issue.hpp>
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
    const u32 reached = route.multicast ? for_each_reached(kernel, far, route, [](u32) {}) : 1;
    route.destinations = static_cast<std::uint16_t>(reached);
    // One word for another core is most likely a semaphore's value, which its sender may change at once.
    if (kind == Transfer::write && bytes == sizeof(u32) && (far | near) % sizeof(u32) == 0 && (far ^ near) % 16 == 0 &&
        (route.multicast || node_of(kernel, far) < Memory::first_bank)) {
        const std::byte* word = kernel.core->l1 + near % window_bytes;
        check_source(kernel, word, bytes, false);
        kind = Transfer::set;
        near = word_in(word);
    }
    if (kind != Transfer::write && !route.multicast) {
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
inline void watch_word(Kernel& kernel, const volatile u32* word, u32 value, bool at_least) {
    const auto address = reinterpret_cast<std::uintptr_t>(word);
    let_writes_land(kernel);
    wait_for_word(kernel, address < window_bytes ? reinterpret_cast<u32*>(kernel.core->l1 + address) : word, value,
                  at_least);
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

inline void post_mail(Kernel& kernel, u32 to, u32 word) { send_mail(instruction_of(kernel, 0), to, word); }
inline u32 take_mail(Kernel& kernel, u32 from) { return receive_mail(instruction_of(kernel, 0), from); }

inline bool has_mail(Kernel& kernel, u32 from) {
    const bool has = !mail_from(instruction_of(kernel, 0), from).words.empty();
    if (!has) {
        poll(kernel);
    }
    return has;
}

/// As `Entry`. Instructions are too frequent to look for their line before a report needs it.
template <auto Function, bool Located>
struct Call;

template <class Result, class... Parameters, Result (*Function)(Kernel&, Parameters...), bool Located>
struct Call<Function, Located> {
    static Result call(Kernel& kernel, Parameters... parameters) {
        kernel.frame = __builtin_frame_address(0);
        try {
            if constexpr (Located) {
                locate(kernel);
            }
            return Function(kernel, parameters...);
        } catch (...) {
            kernel.core->launch->fail(kernel.core->index, std::current_exception());
        }
        leave(kernel);
    }
};

inline constexpr Calls calls{Call<failed_assert, true>::call,
                             Call<dropped_call, true>::call,
                             Call<not_covered, true>::call,
                             Call<wait_a_little, true>::call,
                             Call<use_buffer, true>::call,
                             Call<peek, true>::call,
                             Call<transfer, true>::call,
                             Call<barrier, true>::call,
                             Call<miscounted, true>::call,
                             Call<watch_word, true>::call,
                             Call<issue, false>::call,
                             Call<load, false>::call,
                             Call<store, false>::call,
                             Call<seed, false>::call,
                             Call<semaphore_value, false>::call,
                             Call<change_semaphore, false>::call,
                             Call<post_mail, false>::call,
                             Call<take_mail, false>::call,
                             Call<has_mail, true>::call,
                             std::memmove,
                             std::memset};

}  // namespace sluice::detail::emu::stock
