// The `static_assert` of the proof: nothing if the kernels keep every rule, and else the report of the first fault.
#pragma once

#include <sluice/check/record.hpp>
#include <sluice/check/report.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::detail {

template <class Kernels, const typename Kernels::Params& Params>
std::integral_constant<Problem, prove<Kernels, Params>().problem> find_problem(int /*preferred*/);
template <class Kernels, const typename Kernels::Params& Params>
std::integral_constant<Problem, Problem::not_constant> find_problem(...);

template <class Kernels, const typename Kernels::Params& Params>
inline constexpr Problem problem_of = decltype(find_problem<Kernels, Params>(0))::value;

template <class... Facts>
struct FactList {
    template <class... More>
    constexpr FactList<Facts..., More...> operator+(FactList<More...> /*more*/) const {
        return {};
    }
};

template <bool Keep, class Fact>
using FactIf = std::conditional_t<Keep, FactList<Fact>, FactList<>>;

constexpr const char* file_name(const char* path) {
    const char* name = path;
    for (; *path != 0; ++path) {
        name = *path == '/' ? path + 1 : name;
    }
    return name;
}

/// The length of the name of `file`, or zero if it is the op's own header and goes without saying.
constexpr std::uint32_t length_if_other(const char* file, const char* header) {
    file = file_name(file);
    header = file_name(header);
    std::uint32_t length = 0;
    bool same = true;
    for (; file[length] != 0; ++length) {
        same = same && file[length] == header[length];
    }
    return same ? 0 : length;
}

template <class Kernels, const typename Kernels::Params& Params>
struct Refusal {
    static constexpr Fault fault = prove<Kernels, Params>();

    template <std::uint32_t I, std::uint32_t... Letters>
    static constexpr auto party(std::integer_sequence<std::uint32_t, Letters...> /*letters*/) {
        constexpr Party it = fault.parties[I];
        using Kernel = std::conditional_t<it.kernel == 0, fact::reader,
                                          std::conditional_t<it.kernel == 1, fact::compute, fact::writer>>;
        constexpr bool blocked = rule_of(fault.problem) == Rule::deadlock;
        return FactIf<it.line != 0, Kernel>{} +
                               FactIf<blocked, std::conditional_t<it.verb == Verb::wait, fact::wait, fact::reserve>>{} +
                               FactIf <
                           it.buffer !=
                       nobody &&
                   (I == 0 || blocked),
               fact::buffer < static_cast<typename Kernels::buffer>(it.buffer) >>
                   {} + FactIf<it.line != 0, fact::line<it.line>>{} +
                       FactIf<sizeof...(Letters) != 0, fact::in_file<file_name(it.file)[Letters]...>>{};
    }

    template <class... Facts>
    static constexpr FactList<fact::at<Facts...>> grouped(FactList<Facts...> /*facts*/) {
        return {};
    }

    template <std::uint32_t I>
    static constexpr auto party() {
        if constexpr (fault.parties[I].kernel == nobody) {
            return FactList<>{};
        } else {
            constexpr std::uint32_t length = length_if_other(fault.parties[I].file, Kernels::sluice_header);
            return grouped(party<I>(std::make_integer_sequence<std::uint32_t, length>{}));
        }
    }

    template <std::uint32_t... I>
    static constexpr auto counts(std::integer_sequence<std::uint32_t, I...> /*symbols*/) {
        return FactList<fact::when<static_cast<typename Kernels::argument>(fault.symbols[I]), fault.counts.of[I]>...>{};
    }

    /// Naming the report, and not calling it, keeps this template out of the compiler's trace.
    template <class... Facts>
    static auto report(FactList<Facts...>) -> Report<fault.problem, fault.first_number, fault.second_number, Facts...>;

    using Type = decltype(report(party<0>() + party<1>() + party<2>() +
                                 counts(std::make_integer_sequence<std::uint32_t, fault.witnesses>{})));
};

struct Accepted {
    static constexpr void refuse() {}
};

/// Makes the compiler show where the proof stopped being a constant expression.
template <class Kernels, const typename Kernels::Params& Params>
constexpr void show_where() {
    if constexpr (is_proved<Kernels> && port::proves) {
        if constexpr (problem_of<Kernels, Params> == Problem::not_constant) {
            [[maybe_unused]] constexpr Fault fault = prove<Kernels, Params>();
        }
    }
}

template <class Kernels, const typename Kernels::Params& Params>
constexpr auto verdict() {
    if constexpr (!is_proved<Kernels> || !port::proves) {
        return Accepted{};
    } else if constexpr (problem_of<Kernels, Params> == Problem::none) {
        return Accepted{};
    } else if constexpr (problem_of<Kernels, Params> == Problem::not_constant) {
        return Report<Problem::not_constant, 0, 0, Kernels>{};
    } else {
        return typename Refusal<Kernels, Params>::Type{};
    }
}

}  // namespace sluice::detail
