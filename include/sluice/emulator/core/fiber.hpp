// A stack that a kernel runs on.
#pragma once

#include <sluice/emulator/system.hpp>

#include <boost/context/detail/fcontext.hpp>

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers' own names, null unless one is linked
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** bottom, std::size_t* size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, std::size_t size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace sluice::detail::emu {

/// It sits on Boost's bare context switch because a stopped kernel must be dropped where it stands: Boost's `fiber`
/// would unwind it, and kernels have no exceptions.
class Fiber {
public:
    Fiber() : stack_(guard_bytes + stack_bytes) { mprotect(stack_.data(), guard_bytes, PROT_NONE); }
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;
    ~Fiber() { forget(); }

    /// Makes the next `resume` call `body(argument)`, which must never return.
    void start(void (*body)(void*), void* argument) {
        forget();
        body_ = body;
        argument_ = argument;
        inside_ = boost::context::detail::make_fcontext(stack_.data() + stack_.size(), stack_bytes, enter);
        if (__tsan_create_fiber != nullptr) {
            tsan_inside_ = __tsan_create_fiber(0);
        }
    }

    void resume() {
        void* fake_stack = nullptr;
        if (__sanitizer_start_switch_fiber != nullptr) {
            __sanitizer_start_switch_fiber(&fake_stack, stack_.data() + guard_bytes, stack_bytes);
        }
        if (__tsan_switch_to_fiber != nullptr) {
            tsan_outside_ = __tsan_get_current_fiber();
            __tsan_switch_to_fiber(tsan_inside_, 0);
        }
        inside_ = boost::context::detail::jump_fcontext(inside_, this).fctx;
        if (__sanitizer_finish_switch_fiber != nullptr) {
            __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
        }
    }

    /// Returns to whoever called `resume`.
    void suspend(bool for_ever = false) {
        void* fake_stack = nullptr;
        if (__sanitizer_start_switch_fiber != nullptr) {
            __sanitizer_start_switch_fiber(for_ever ? nullptr : &fake_stack, outside_bottom_, outside_size_);
        }
        if (__tsan_switch_to_fiber != nullptr) {
            __tsan_switch_to_fiber(tsan_outside_, 0);
        }
        arrive(boost::context::detail::jump_fcontext(outside_, nullptr).fctx, fake_stack);
    }

    bool overflowed_at(std::uintptr_t address) const {
        return address - reinterpret_cast<std::uintptr_t>(stack_.data()) < guard_bytes;
    }

private:
    static constexpr std::size_t guard_bytes = std::size_t{64} << 10U;
    static constexpr std::size_t stack_bytes = std::size_t{256} << 10U;

    static void enter(boost::context::detail::transfer_t from) {
        auto& self = *static_cast<Fiber*>(from.data);
        self.arrive(from.fctx, nullptr);
        self.body_(self.argument_);
    }

    void arrive(boost::context::detail::fcontext_t from, void* fake_stack) {
        outside_ = from;
        if (__sanitizer_finish_switch_fiber != nullptr) {
            __sanitizer_finish_switch_fiber(fake_stack, &outside_bottom_, &outside_size_);
        }
    }

    void forget() {
        if (__asan_unpoison_memory_region != nullptr) {
            __asan_unpoison_memory_region(stack_.data() + guard_bytes, stack_bytes);
        }
        if (tsan_inside_ != nullptr) {
            __tsan_destroy_fiber(tsan_inside_);
            tsan_inside_ = nullptr;
        }
    }

    Mapping stack_;
    boost::context::detail::fcontext_t inside_ = nullptr;
    boost::context::detail::fcontext_t outside_ = nullptr;
    void (*body_)(void*) = nullptr;
    void* argument_ = nullptr;
    const void* outside_bottom_ = nullptr;
    std::size_t outside_size_ = 0;
    void* tsan_inside_ = nullptr;
    void* tsan_outside_ = nullptr;
};

}  // namespace sluice::detail::emu
