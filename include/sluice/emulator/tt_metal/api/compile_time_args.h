// A kernel's compile-time arguments.
#pragma once

namespace sluice_emu {

struct Numbers {
    const uint32_t* values;
    size_t count;

    constexpr size_t size() const { return count; }
    constexpr uint32_t operator[](size_t index) const { return values[index]; }
    constexpr const uint32_t* data() const { return values; }
};

}  // namespace sluice_emu

extern const sluice_emu::Numbers kernel_compile_time_args;

template <uint32_t Index>
constexpr uint32_t get_ct_arg() {
    static_assert(Index < kernel_compile_time_args.size(), "the kernel has no compile-time argument of this index");
    return kernel_compile_time_args[Index];
}

#define get_compile_time_arg_val(index) get_ct_arg<index>()

// A kernel's defines give the names, as in `{"cb_in", 0}, {"cb_out", 16}`.
#ifdef KERNEL_COMPILE_TIME_ARG_MAP
#include <string_view>

namespace sluice_emu {

struct Named {
    std::string_view name;
    uint32_t value;
};
inline constexpr Named named_arguments[] = {KERNEL_COMPILE_TIME_ARG_MAP};

uint32_t no_compile_time_argument_has_this_name();

}  // namespace sluice_emu

constexpr uint32_t get_named_compile_time_arg_val(std::string_view name) {
    for (const sluice_emu::Named& argument : sluice_emu::named_arguments) {
        if (argument.name == name) {
            return argument.value;
        }
    }
    return sluice_emu::no_compile_time_argument_has_this_name();
}
#endif
