// A `Program`, or any other plain struct, as JSON. This is the one form in which it reaches the Metalium worker and
// Python. The form follows from the fields, so a new field travels with no further code.
//
//     a struct, or a map with string keys    an object, with the names of the fields
//     any other map                          a list of [key, value]
//     an enumerator                          its name, or its number if it has no `name_of`
//     a path                                 the bytes of the absolute path
//     an empty optional or path              null
//     a core, and a set of cores             [x, y], and a list of [first core, last core]
//     a run-time argument                    [value, tensor, per_call]
//
// Unlike the rest of host/, this header needs nlohmann-json.
#pragma once

#include <sluice/host/error.hpp>
#include <sluice/host/program.hpp>
#include <sluice/host/reflect.hpp>

#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace sluice::detail {

template <class T>
concept IsNamedEnum = std::is_enum_v<T> && requires(T value) {
    name_of(value);
};
template <class T>
concept IsScalar = std::is_scalar_v<T> || std::is_same_v<T, std::string>;
template <class T>
concept IsOptional = requires(T value) {
    value.has_value();
};
template <class T>
concept IsList = requires(T value) {
    value.begin();
};
template <class T>
concept IsMap = requires {
    typename T::mapped_type;
};
template <class T>
concept HasStringKeys = std::is_same_v<typename T::key_type, std::string>;

/// The parts of each type that travels as a short list.
template <class T>
constexpr auto listed_fields(T& value) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Plain, Argument>) {
        return std::tie(value.value, value.tensor, value.per_call);
    } else if constexpr (std::is_same_v<Plain, CoreCoord> || std::is_same_v<Plain, CoreRange> ||
                         requires { value.second; }) {
        auto& [first, second] = value;
        return std::tie(first, second);
    }
}

template <class T>
concept IsListed = !std::is_void_v<decltype(listed_fields(std::declval<T&>()))>;

template <class T>
nlohmann::json serialise(const T& value) {
    using Json = nlohmann::json;
    Json json;
    if constexpr (IsNamedEnum<T>) {
        json = std::string(name_of(value));
    } else if constexpr (IsScalar<T>) {
        json = value;
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
        if (!value.empty()) {
            const std::string bytes = std::filesystem::absolute(value);
            json = Json::binary(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
        }
    } else if constexpr (std::is_same_v<T, CoreRangeSet>) {
        json = serialise(value.ranges());
    } else if constexpr (IsOptional<T>) {
        json = value ? serialise(*value) : Json();
    } else if constexpr (IsListed<T>) {
        json = std::apply([](const auto&... part) { return Json::array({serialise(part)...}); }, listed_fields(value));
    } else if constexpr (IsMap<T> && HasStringKeys<T>) {
        json = Json::object();
        for (const auto& [key, element] : value) {
            json[key] = serialise(element);
        }
    } else if constexpr (IsList<T>) {
        json = Json::array();
        for (const auto& element : value) {
            json.push_back(serialise(element));
        }
    } else {
        for_each_field(value,
                       [&](std::string_view name, const auto& field) { json[std::string(name)] = serialise(field); });
    }
    return json;
}

template <class Enum>
Enum enumerator_called(const std::string& name) {
    for (int number = 0; number <= std::numeric_limits<std::uint8_t>::max(); ++number) {
        if (name == name_of(static_cast<Enum>(number))) {
            return static_cast<Enum>(number);
        }
    }
    throw Error(concat("nothing is called ", name));
}

/// The inverse of `serialise`.
template <class T>
T deserialise(const nlohmann::json& json) {
    [[maybe_unused]] const auto read = []<class Part>(const nlohmann::json& from, Part& part) {
        part = deserialise<Part>(from);
    };
    T value{};
    if constexpr (IsNamedEnum<T>) {
        value = enumerator_called<T>(json.get<std::string>());
    } else if constexpr (IsScalar<T>) {
        json.get_to(value);
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
        if (!json.is_null()) {
            value = std::string(json.get_binary().begin(), json.get_binary().end());
        }
    } else if constexpr (std::is_same_v<T, CoreRangeSet>) {
        for (const nlohmann::json& range : json) {
            value.add(deserialise<CoreRange>(range));
        }
    } else if constexpr (IsOptional<T>) {
        if (!json.is_null()) {
            value = deserialise<typename T::value_type>(json);
        }
    } else if constexpr (IsListed<T>) {
        std::size_t next = 0;
        std::apply([&](auto&... part) { (read(json.at(next++), part), ...); }, listed_fields(value));
    } else if constexpr (IsMap<T> && HasStringKeys<T>) {
        for (const auto& entry : json.items()) {
            read(entry.value(), value[entry.key()]);
        }
    } else if constexpr (IsMap<T>) {
        for (const nlohmann::json& entry : json) {
            value.insert(deserialise<std::pair<typename T::key_type, typename T::mapped_type>>(entry));
        }
    } else if constexpr (IsList<T>) {
        if constexpr (requires { value.resize(0); }) {
            value.resize(json.size());
        }
        for (std::size_t i = 0; i < value.size(); ++i) {
            value[i] = deserialise<typename T::value_type>(json.at(i));
        }
    } else {
        if (json.size() != field_count<T>()) {
            throw Error("a struct has other fields than were sent: the two sides are different versions of Sluice");
        }
        for_each_field(value, [&](std::string_view name, auto& field) { read(json.at(std::string(name)), field); });
    }
    return value;
}

}  // namespace sluice::detail
