// What `-fsanitize=thread` makes a kernel call before each load and store. The sanitizer's own library is not linked.
// The file that includes this one defines `sluice_touch`, which must not be instrumented either.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SLUICE_UNWATCHED __attribute__((no_sanitize("thread")))
#define SLUICE_HOOK extern "C" __attribute__((visibility("hidden"), used, noinline)) SLUICE_UNWATCHED
#define SLUICE_TOUCH(address, bytes, is_store) \
    sluice_touch(reinterpret_cast<uintptr_t>(address), bytes, is_store, __builtin_return_address(0))

__attribute__((always_inline)) SLUICE_UNWATCHED inline void sluice_touch(uintptr_t address, size_t bytes, bool is_store,
                                                                         const void* instruction);

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#pragma GCC diagnostic ignored "-Wtsan"
#endif

// NOLINTBEGIN(misc-definitions-in-headers, bugprone-macro-parentheses): a kernel is one unit, and `Type` is a type
#define SLUICE_PLAIN_HOOKS(bytes)                                                               \
    SLUICE_HOOK void __tsan_read##bytes(void* at) { SLUICE_TOUCH(at, bytes, false); }           \
    SLUICE_HOOK void __tsan_write##bytes(void* at) { SLUICE_TOUCH(at, bytes, true); }           \
    SLUICE_HOOK void __tsan_unaligned_read##bytes(void* at) { SLUICE_TOUCH(at, bytes, false); } \
    SLUICE_HOOK void __tsan_unaligned_write##bytes(void* at) { SLUICE_TOUCH(at, bytes, true); }

// No other thread of the host touches a core while one of its kernels runs with these hooks, so plain code will do.
#define SLUICE_CHANGE_HOOK(bits, Type, name, result)                                      \
    SLUICE_HOOK Type __tsan_atomic##bits##_##name(volatile void* at, Type operand, int) { \
        SLUICE_TOUCH(at, sizeof(Type), true);                                             \
        const Type old = *static_cast<volatile Type*>(at);                                \
        *static_cast<volatile Type*>(at) = result;                                        \
        return old;                                                                       \
    }

#define SLUICE_ATOMIC_HOOKS(bits, Type)                                                  \
    SLUICE_HOOK Type __tsan_atomic##bits##_load(const volatile void* at, int) {          \
        SLUICE_TOUCH(at, sizeof(Type), false);                                           \
        return *static_cast<const volatile Type*>(at);                                   \
    }                                                                                    \
    SLUICE_HOOK void __tsan_atomic##bits##_store(volatile void* at, Type operand, int) { \
        SLUICE_TOUCH(at, sizeof(Type), true);                                            \
        *static_cast<volatile Type*>(at) = operand;                                      \
    }                                                                                    \
    SLUICE_CHANGE_HOOK(bits, Type, exchange, operand)                                    \
    SLUICE_CHANGE_HOOK(bits, Type, fetch_add, old + operand)                             \
    SLUICE_CHANGE_HOOK(bits, Type, fetch_sub, old - operand)                             \
    SLUICE_CHANGE_HOOK(bits, Type, fetch_or, old | operand)                              \
    SLUICE_CHANGE_HOOK(bits, Type, fetch_and, old& operand)

SLUICE_PLAIN_HOOKS(1)
SLUICE_PLAIN_HOOKS(2)
SLUICE_PLAIN_HOOKS(4)
SLUICE_PLAIN_HOOKS(8)
SLUICE_PLAIN_HOOKS(16)
SLUICE_ATOMIC_HOOKS(8, uint8_t)
SLUICE_ATOMIC_HOOKS(32, uint32_t)

SLUICE_HOOK void __tsan_read_range(void* at, long bytes) { SLUICE_TOUCH(at, bytes, false); }
SLUICE_HOOK void __tsan_write_range(void* at, long bytes) { SLUICE_TOUCH(at, bytes, true); }
SLUICE_HOOK void __tsan_init() {}
SLUICE_HOOK void __tsan_func_entry(void*) {}
SLUICE_HOOK void __tsan_func_exit(void*) {}
SLUICE_HOOK void __tsan_vptr_read(void*) {}
SLUICE_HOOK void __tsan_vptr_update(void*, void*) {}
SLUICE_HOOK void __tsan_atomic_thread_fence(int) {}
SLUICE_HOOK void __tsan_atomic_signal_fence(int) {}
// NOLINTEND(misc-definitions-in-headers, bugprone-macro-parentheses)
