// The fields of a plain struct, with their names, as a Boost.Hana tuple.
//
// Hana's own macros would put Boost into headers that kernels include, or have each field listed a second time.
#pragma once

#include <boost/hana/at.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/range.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace sluice::detail {

struct AnyField {
    template <class T>
    operator T&() const&&;  // NOLINT(google-explicit-constructor): it stands in for a field of any type
};

template <class T, class... Fields>
constexpr std::size_t field_count() {
    if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
        return field_count<T, Fields..., AnyField>();
    } else {
        return sizeof...(Fields);
    }
}

/// A tuple of pointers to the fields of `object`.
template <class T>
constexpr auto field_pointers(T& object) {
    constexpr std::size_t count = field_count<std::remove_const_t<T>>();
    static_assert(count <= 32, "sluice: a struct of parameters or arguments has at most 32 fields; nest some");
#define SLUICE_DETAIL_BIND(z, n, unused)                                 \
    if constexpr (count == (n)) {                                        \
        auto& [BOOST_PP_ENUM_PARAMS(n, field)] = object;                 \
        return boost::hana::make_tuple(BOOST_PP_ENUM_PARAMS(n, &field)); \
    }
    BOOST_PP_REPEAT_FROM_TO(1, 33, SLUICE_DETAIL_BIND, ~)
#undef SLUICE_DETAIL_BIND
    if constexpr (count == 0) {
        return boost::hana::make_tuple();
    }
}

/// Room for a `T` that is never made. Only the addresses of its fields are taken.
template <class T>
union Unmade {
    char nothing = 0;
    T object;
    Unmade() {}   // NOLINT(modernize-use-equals-default): a default one would be deleted
    ~Unmade() {}  // NOLINT(modernize-use-equals-default)
};

template <class T>
inline const Unmade<T> unmade{};

/// clang 14 takes a field's address as a template argument only inside a struct.
template <class Field>
struct FieldAddress {
    const Field* address;
};
template <class Field>
FieldAddress(const Field*) -> FieldAddress<Field>;

/// The compiler spells the argument out in the function's name, and the field's name is the last word of it.
template <auto Address>
constexpr auto spelled_field() {
    std::string_view text = __PRETTY_FUNCTION__;
    text = text.substr(0, text.find_last_not_of("])}") + 1);
    return text.substr(text.find_last_of(".:") + 1);
}

/// Calls `visit(name, field)` for each field of `object`, in order.
template <class T, class Visit>
void for_each_field(T& object, Visit&& visit) {
    using Plain = std::remove_const_t<T>;
    const auto pointers = field_pointers(object);
    boost::hana::for_each(boost::hana::range_c<std::size_t, 0, field_count<Plain>()>, [&](auto index) {
        constexpr FieldAddress field{boost::hana::at_c<decltype(index)::value>(field_pointers(unmade<Plain>.object))};
        visit(spelled_field<field>(), *boost::hana::at(pointers, index));
    });
}

}  // namespace sluice::detail
