// A kernel's compile-time arguments.
#pragma once

namespace sluice_emu {

template <uint32_t... Values>
struct Numbers {
    static constexpr uint32_t values[] = {Values..., 0};

    static constexpr size_t size() { return sizeof...(Values); }
    constexpr uint32_t operator[](size_t index) const { return values[index]; }
    constexpr const uint32_t* data() const { return values; }
};

}  // namespace sluice_emu

inline constexpr sluice_emu::Numbers<KERNEL_COMPILE_TIME_ARGS> kernel_compile_time_args{};

template <uint32_t Index>
constexpr uint32_t get_ct_arg() {
    static_assert(Index < kernel_compile_time_args.size(), "the kernel has no compile-time argument of this index");
    return kernel_compile_time_args[Index];
}

#define get_compile_time_arg_val(index) get_ct_arg<index>()
