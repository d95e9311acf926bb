// What a kernel does to the semaphores of its own core.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/noc/landing.hpp>
#include <sluice/emulator/noc/regions.hpp>

namespace sluice::detail::emu {

inline u32 semaphore(Kernel& kernel, u32 index) {
    const std::size_t count = kernel.core->launch->plan.program.semaphores.size();
    if (index >= count) {
        fault(kernel, Rule::out_of_bounds, "there is no semaphore ", index, ": the program has ", count);
    }
    return kernel.link.window + semaphores_offset + index * semaphore_bytes;
}

inline bool word_is_there(const Kernel& kernel) {
    return is_wanted(kernel, __atomic_load_n(kernel.word, __ATOMIC_ACQUIRE));
}

/// It is past the window for anything but an aligned word of the core's L1.
inline u64 offset_of_word(const Kernel& kernel, const volatile u32* word) {
    return number_of(word) % sizeof(u32) == 0 ? number_of(word) - kernel.link.window : window_bytes;
}

inline void wait_for_word(Kernel& kernel, const volatile u32* word, u32 value, bool at_least) {
    const u64 offset = offset_of_word(kernel, word);
    if (offset >= window_bytes) {
        fault(kernel, Rule::out_of_bounds, Hex{number_of(word)},
              " is no word of this core's L1; get_semaphore gives one");
    }
    kernel.word = const_cast<const u32*>(word);
    kernel.wanted = value;
    kernel.at_least = at_least;
    if (kernel.core->races != nullptr) {
        kernel.core->races->wait(kernel, offset);
    } else if (!word_is_there(kernel)) {
        block(kernel, Status::watching);
    }
    WordNotes& notes = kernel.core->ledger->words[kernel.word];
    notes.expected = value;
    --notes.unused_sets;
    trust_writes(*kernel.core);
}

inline void set_word(Kernel& kernel, volatile u32* word, u32 value) {
    const u64 offset = offset_of_word(kernel, word);
    if (offset >= window_bytes) {
        *word = value;  // it may be a variable of the kernel's
        return;
    }
    if (kernel.core->races != nullptr) {
        kernel.core->races->set(kernel, offset, value);
    }
    WordNotes& notes = kernel.core->ledger->words[kernel.core->l1 + offset];
    const u32 old = word_at(kernel.core->l1 + offset).exchange(value);
    // What a poll has used up is not known.
    if (!std::exchange(kernel.has_polled, false) && old != value && old != notes.expected) {
        notes.erased = {kernel.site, old};
    }
    notes.expected = value;
}

}  // namespace sluice::detail::emu
