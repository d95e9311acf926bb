// DPRINT, with a format such as "{} of {:#x} is {:.3f}\n".
#pragma once

/// The bits of a bfloat16, printed as its value.
struct bf16_t {
    explicit bf16_t(uint16_t bits) : value(bits) {}

    uint16_t value;
};

namespace sluice_emu {

/// Prints `format` up to its next field, and returns that field's opening brace, or the end.
inline const char* print_text(const char* format, Site site) {
    for (; *format != '\0' && (*format != '{' || format[1] == '{'); ++format) {
        SLUICE_CALL(print, format, 1);
        format += (*format == '{' || *format == '}') && format[1] == *format ? 1 : 0;
    }
    return format;
}

/// Prints one field through printf, whose flags, width and precision are spelled the same. Returns what follows it.
template <class T>
const char* print_field(const char* field, T value, const char* length, char type, Site site) {
    char pattern[24] = "%";
    uint32_t size = 1;
    for (bool in_spec = false; *field != '}' && *field != '\0' && size < 16; ++field) {
        if (in_spec && __builtin_strchr("0123456789#+.<", *field) != nullptr) {
            pattern[size++] = *field == '<' ? '-' : *field;
        } else if (in_spec && type != 's' && __builtin_strchr(type == 'g' ? "efgEG" : "xXo", *field) != nullptr) {
            type = *field;
        }
        in_spec = in_spec || *field == ':';
    }
    for (; *length != '\0'; ++length) {
        pattern[size++] = *length;
    }
    pattern[size] = type;
    char text[256];
    __builtin_snprintf(text, sizeof text, pattern, value);
    SLUICE_CALL(print, text, static_cast<uint32_t>(__builtin_strlen(text)));
    return *field == '}' ? field + 1 : field;
}

template <class T>
const char* print_value(const char* field, T value, Site site) {
    if constexpr (std::is_same_v<T, bf16_t>) {
        return print_value(field, cast_bits<float>(uint32_t{value.value} << 16U), site);
    } else if constexpr (std::is_floating_point_v<T>) {
        return print_field(field, static_cast<double>(value), "", 'g', site);
    } else if constexpr (std::is_same_v<T, bool>) {
        return print_value(field, value ? "true" : "false", site);
    } else if constexpr (std::is_same_v<T, char>) {
        return print_field(field, value, "", 'c', site);
    } else if constexpr (std::is_convertible_v<T, const char*>) {
        return print_field(field, value, "", 's', site);
    } else {
        return print_field(field, static_cast<long long>(value), "ll", std::is_signed_v<T> ? 'd' : 'u', site);
    }
}

template <class... Values>
void print(Site site, const char* format, Values... values) {
    ((format = print_value(print_text(format, site), values, site)), ...);
    print_text(format, site);
}

}  // namespace sluice_emu

#define DPRINT(...) ::sluice_emu::print(::sluice_emu::site_of_call(), __VA_ARGS__)
#define DEVICE_PRINT DPRINT

#ifdef COMPILE_FOR_TRISC
#define DPRINT_MATH DPRINT
#else
#define DPRINT_MATH(...)
#endif
#define DPRINT_UNPACK DPRINT_MATH
#define DPRINT_PACK DPRINT_MATH

#ifdef COMPILE_FOR_BRISC
#define DPRINT_DATA0 DPRINT
#else
#define DPRINT_DATA0(...)
#endif

#ifdef COMPILE_FOR_NCRISC
#define DPRINT_DATA1 DPRINT
#else
#define DPRINT_DATA1(...)
#endif
