// Arguments by name. The names themselves are declared ahead of the kernel's text.
#pragma once

namespace experimental {

template <class T>
struct RtaArg {
    uint32_t byte_offset;
};

template <class T>
struct CtaVal {
    T value;
};

template <class T>
T get_arg(RtaArg<T> argument, SLUICE_SITE) {
    return get_arg_val<T>(argument.byte_offset / 4, site);
}

template <class T>
constexpr T get_arg(CtaVal<T> argument) {
    return argument.value;
}

}  // namespace experimental
