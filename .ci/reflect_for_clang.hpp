// tt-metal's headers need std::source_location. clang 14 has none, so clang-tidy gets this first.
#pragma once
#pragma clang system_header

#if !__has_builtin(__builtin_source_location)
#include <string_view>
#include <utility>

namespace std {
struct source_location {
    const char* name;
    static constexpr source_location in(const char* function) { return {function}; }
    constexpr const char* function_name() const { return name; }
};
}  // namespace std

#define current() in(__PRETTY_FUNCTION__)
#include <reflect>
#include <tt_stl/type_name.hpp>
#undef current
#endif
