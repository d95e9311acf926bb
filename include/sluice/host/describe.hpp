// A struct as text. For an op's arguments the text is exact, so it serves as the cache key as well as for people.
#pragma once

#include <sluice/host/reflect.hpp>
#include <sluice/kernel/movement/tensor_map.hpp>

#include <charconv>
#include <iomanip>
#include <iterator>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

namespace sluice::detail {

inline void describe(std::ostream& out, const TensorMap& map) {
    constexpr const char* homes[] = {"dram", "l1", "shards", "shards of dram"};
    out << '(' << name_of(map.dtype) << ' ' << name_of(map.layout) << (map.has_any_width() ? ", up to " : ", ")
        << map.width << " wide, in " << homes[static_cast<int>(map.home)] << ')';
}

template <class T>
void describe(std::ostream& out, const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        out << (value ? "true" : "false");
    } else if constexpr (std::is_arithmetic_v<T>) {
        char digits[32];  // the shortest text that reads back as the same number
        out << std::string_view(digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr);
    } else if constexpr (requires { name_of(value); }) {
        out << name_of(value);
    } else if constexpr (std::is_enum_v<T>) {
        out << static_cast<long long>(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        out << std::quoted(value);
    } else if constexpr (requires { value.has_value(); }) {
        if (value.has_value()) {
            describe(out, *value);
        } else {
            out << "none";
        }
    } else if constexpr (requires { std::begin(value); }) {
        const char* separator = "";
        out << '[';
        for (const auto& element : value) {
            describe(out << separator, element);
            separator = ", ";
        }
        out << ']';
    } else if constexpr (requires { operator<<(out, value); }) {
        out << '(' << value << ')';
    } else {
        static_assert(
            std::is_aggregate_v<T>,
            "sluice: a field must be a number, an enum, a string, a list, an optional or a plain struct of those");
        const char* separator = "";
        out << '{';
        for_each_field(value, [&](std::string_view name, const auto& field) {
            describe(out << separator << name << " = ", field);
            separator = ", ";
        });
        out << '}';
    }
}

template <class T>
std::string describe(const T& value) {
    std::ostringstream out;
    describe(out, value);
    return out.str();
}

}  // namespace sluice::detail
