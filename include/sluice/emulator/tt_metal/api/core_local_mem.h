// A typed pointer into this core's L1.
#pragma once

#ifndef COMPILE_FOR_TRISC
#include "api/tensor/noc_traits.h"
#endif

template <class T>
class CoreLocalMem {
public:
    // NOLINTBEGIN(google-explicit-constructor): as in tt-metal
    CoreLocalMem(uintptr_t address) : pointer_(reinterpret_cast<T*>(address)) {}
    CoreLocalMem(T* pointer) : pointer_(pointer) {}
    // NOLINTEND(google-explicit-constructor)

    T* get_unsafe_ptr() const { return pointer_; }
    uint32_t get_address() const { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer_)); }

    T& operator[](uint32_t index) const { return pointer_[index]; }
    T& operator*() const { return *pointer_; }
    T* operator->() const { return pointer_; }
    explicit operator bool() const { return pointer_ != nullptr; }

    CoreLocalMem operator+(ptrdiff_t count) const { return pointer_ + count; }
    CoreLocalMem operator-(ptrdiff_t count) const { return pointer_ - count; }
    ptrdiff_t operator-(CoreLocalMem other) const { return pointer_ - other.pointer_; }
    CoreLocalMem& operator+=(ptrdiff_t count) { return *this = *this + count; }
    CoreLocalMem& operator-=(ptrdiff_t count) { return *this = *this - count; }
    CoreLocalMem& operator++() { return *this += 1; }
    CoreLocalMem& operator--() { return *this -= 1; }
    CoreLocalMem operator++(int) { return pointer_++; }
    CoreLocalMem operator--(int) { return pointer_--; }
    bool operator==(CoreLocalMem other) const { return pointer_ == other.pointer_; }
    bool operator!=(CoreLocalMem other) const { return pointer_ != other.pointer_; }
    bool operator<(CoreLocalMem other) const { return pointer_ < other.pointer_; }

private:
    T* pointer_;
};

#ifndef COMPILE_FOR_TRISC
template <class T>
struct noc_traits_t<CoreLocalMem<T>> : sluice_emu::Local<noc_traits_t<CoreLocalMem<T>>> {
    static uint32_t start(const CoreLocalMem<T>& memory, bool) { return memory.get_address(); }
};
#endif
