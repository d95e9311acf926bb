// The report for a compiler that cannot print a computed text. The rule, the cause and the fix are the fixed text of a
// `static_assert`, and the facts are types that the compiler prints beside it.
#pragma once

#include <sluice/check/verdict.hpp>
#include <sluice/check/wording.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

/// These names are only for compilers to print.
namespace sluice::fact {

// clang-format off
struct reader;
struct compute;
struct writer;
struct reserve;
struct wait;
template <auto Name> struct buffer;
template <auto Name> struct argument;
template <std::uint32_t Number> struct line;
template <char... Name> struct in_file;
template <class... Facts> struct at;
template <auto Argument, std::uint32_t Value> struct when;

#define SLUICE_DETAIL_MESSAGE(name, rule, first, second, third, cause, fix) \
    template <std::int64_t> struct first;                                   \
    template <std::int64_t> struct second;                                  \
    template <std::int64_t> struct third;
#include <sluice/check/messages.inc>
#undef SLUICE_DETAIL_MESSAGE
// clang-format on

template <class... Facts>
inline constexpr bool holds = false;

}  // namespace sluice::fact

namespace sluice::detail {

template <class... Facts>
struct FactList {
    template <class... More>
    constexpr FactList<Facts..., More...> operator+(FactList<More...> /*more*/) const {
        return {};
    }
};

template <bool Keep, class Fact>
inline constexpr std::conditional_t<Keep, FactList<Fact>, FactList<>> fact_if{};

template <template <std::int64_t> class Name, std::int64_t Value>
inline constexpr auto number_fact = fact_if<!std::is_same_v<Name<0>, fact::unused<0>>, Name<Value>>;

template <Problem Which>
struct Message;

#define SLUICE_DETAIL_MESSAGE(name, rule, first, second, third, cause, fix)                                  \
    template <>                                                                                              \
    struct Message<Problem::name> {                                                                          \
        template <std::int64_t A, std::int64_t B, std::int64_t C>                                            \
        static constexpr auto numbers() {                                                                    \
            return number_fact<fact::first, A> + number_fact<fact::second, B> + number_fact<fact::third, C>; \
        }                                                                                                    \
        template <class... Facts>                                                                            \
        struct With {                                                                                        \
            static constexpr void check() {                                                                  \
                static_assert(fact::holds<Facts...>, "sluice [" rule "]: " cause ". Fix: " fix ".");         \
            }                                                                                                \
        };                                                                                                   \
    };
#include <sluice/check/messages.inc>
#undef SLUICE_DETAIL_MESSAGE

constexpr const char* file_name(const char* path) {
    const char* name = path;
    for (; *path != 0; ++path) {
        name = *path == '/' ? path + 1 : name;
    }
    return name;
}

template <class Kernels, const typename Kernels::Params& Params>
struct Facts {
    static constexpr Fault fault = fault_of<Kernels, Params>;

    template <std::uint32_t I, std::uint32_t... Letters>
    static constexpr auto place(std::integer_sequence<std::uint32_t, Letters...> /*letters*/) {
        constexpr Party it = fault.parties[I];
        constexpr bool blocked = same_text(wording_of(fault.problem).rule, "deadlock");
        constexpr bool placed = it.line != 0;
        constexpr bool named = it.buffer != nobody && (I == 0 || blocked);
        using Kernel = std::conditional_t<it.kernel == 0, fact::reader,
                                          std::conditional_t<it.kernel == 1, fact::compute, fact::writer>>;
        using Call = std::conditional_t<by_consumer(it.verb), fact::wait, fact::reserve>;
        using Name = fact::buffer<static_cast<typename Kernels::buffer>(it.buffer)>;
        using Line = fact::line<it.line>;
        using File = fact::in_file<file_name(it.file)[Letters]...>;
        constexpr bool elsewhere = sizeof...(Letters) != 0;
        return fact_if<placed, Kernel> + fact_if<blocked, Call> + fact_if<named, Name> + fact_if<placed, Line> +
               fact_if<elsewhere, File>;
    }

    template <class... All>
    static constexpr FactList<fact::at<All...>> grouped(FactList<All...> /*facts*/) {
        return {};
    }

    /// The op's own header goes without saying.
    template <std::uint32_t I>
    static constexpr auto party() {
        if constexpr (fault.parties[I].kernel == nobody) {
            return FactList<>{};
        } else {
            constexpr const char* file = file_name(fault.parties[I].file);
            constexpr bool own = same_text(file, file_name(Kernels::sluice_header));
            return grouped(place<I>(std::make_integer_sequence < std::uint32_t, own ? 0 : begins(file, file) > {}));
        }
    }

    /// An argument, or the buffer that a count of the data goes through.
    template <std::uint32_t I>
    static constexpr auto variable() {
        if constexpr (fault.variables[I].is_data) {
            return static_cast<typename Kernels::buffer>(fault.variables[I].place);
        } else {
            return static_cast<typename Kernels::argument>(argument_names<Kernels>.entry_of[fault.variables[I].place]);
        }
    }

    template <std::uint32_t... I>
    static constexpr auto arguments(std::integer_sequence<std::uint32_t, I...> /*witnesses*/) {
        using Name = typename Kernels::argument;
        constexpr const ArgumentNames& names = argument_names<Kernels>;
        using Decider = fact::argument<static_cast<Name>(names.entry_of[fault.argument % max_argument_words])>;
        return fact_if<fault.argument != nobody, Decider> + FactList<fact::when<variable<I>(), fault.values[I]>...>{};
    }

    /// Naming the report, and not making one, keeps this template out of the compiler's trace.
    template <class... All>
    static typename Message<fault.problem>::template With<All...> report(FactList<All...>);

    using Report = decltype(report(
        party<0>() + party<1>() + party<2>() +
        Message<fault.problem>::template numbers<fault.numbers[0], fault.numbers[1], fault.numbers[2]>() +
        arguments(std::make_integer_sequence<std::uint32_t, fault.witnesses>{})));
};

template <class Kernels, const typename Kernels::Params& Params>
using Refused = typename Facts<Kernels, Params>::Report;

}  // namespace sluice::detail
