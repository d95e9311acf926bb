// Shows the runtime a kernel's own loads and stores. The emulator includes it under `races` or a `seed`.
#pragma once

#include <sluice/emulator/races/hooks.h>

#include "sluice_base.h"

inline void sluice_touch(uintptr_t address, size_t bytes, bool is_store, const void* instruction) {
    const sluice_emu::Link& link = sluice_emu::link;
    if (address - link.window < sluice_emu::window_bytes) {
        link.calls->touch(*link.self, address, bytes, is_store, instruction);
    }
}

// The C library's are not instrumented.
// NOLINTBEGIN(misc-definitions-in-headers): a kernel is one unit
asm(".hidden memcpy, memmove, memset");
extern "C" SLUICE_UNWATCHED void* sluice_move(void* to, const void* from, size_t bytes) asm("memmove");
extern "C" SLUICE_UNWATCHED void* sluice_fill(void* to, int value, size_t bytes) asm("memset");

void* sluice_move(void* to, const void* from, size_t bytes) {
    SLUICE_TOUCH(from, bytes, false);
    SLUICE_TOUCH(to, bytes, true);
    for (size_t i = 0; i < bytes; ++i) {
        const size_t at = to < from ? i : bytes - 1 - i;
        static_cast<volatile char*>(to)[at] = static_cast<const char*>(from)[at];
    }
    return to;
}

void* sluice_fill(void* to, int value, size_t bytes) {
    SLUICE_TOUCH(to, bytes, true);
    for (size_t i = 0; i < bytes; ++i) {
        static_cast<volatile char*>(to)[i] = static_cast<char>(value);
    }
    return to;
}

// Newer releases of clang call them by the sanitizer's names.
asm(".set memcpy, memmove\n.set __tsan_memcpy, memmove\n.set __tsan_memmove, memmove\n.set __tsan_memset, memset");
// NOLINTEND(misc-definitions-in-headers)
