// What a kernel does to the semaphores of its own core.
#pragma once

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

/// The offset of `word` in L1.
inline u64 check_word(Kernel& kernel, const volatile u32* word) {
    const auto address = reinterpret_cast<std::uintptr_t>(word);
    if (address - kernel.link.window >= window_bytes || address % sizeof(u32) != 0) {
        fault(kernel, Rule::out_of_bounds, Hex{address}, " is no word of this core's L1; get_semaphore gives one");
    }
    return address - kernel.link.window;
}

inline void wait_for_word(Kernel& kernel, const volatile u32* word, u32 value, bool at_least) {
    const u64 offset = check_word(kernel, word);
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
    const u64 offset = check_word(kernel, word);
    if (kernel.core->races != nullptr) {
        kernel.core->races->set(kernel, offset, value);
    }
    WordNotes& notes = kernel.core->ledger->words[kernel.core->l1 + offset];
    const u32 old = word_at(kernel.core->l1 + offset).exchange(value);
    if (old != value && old != notes.expected) {
        notes.erased = {kernel.site, old};
    }
    notes.expected = value;
}

}  // namespace sluice::detail::emu
