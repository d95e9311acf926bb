// `Refused<Kernels, Params>`: a class whose `check()` is the compile error for the kernels' fault.
//
// A C++17 `static_assert` takes only a literal. GCC 14 takes a computed text as an extension, and GCC 12 prints one
// from an attribute. Other compilers get the same words with the names and numbers beside them.
#pragma once

#include <sluice/check/verdict.hpp>
#include <sluice/check/wording.hpp>

#include <cstdint>
#include <utility>

#if defined(__clang__) || __GNUC__ < 12
#include <sluice/check/facts.hpp>
#else

namespace sluice::detail {

template <class Kernels, const typename Kernels::Params& Params>
inline constexpr Text message_of = Teller(fault_of<Kernels, Params>, Kernels::sluice_buffer_names,
                                          argument_names<Kernels>.text)
                                       .tell(__GNUC__ < 14 ? " " : "\n    ");

#if __GNUC__ >= 14

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wc++26-extensions"
template <class Kernels, const typename Kernels::Params& Params>
struct Refused {
    static constexpr void check() { static_assert(never<Kernels>, message_of<Kernels, Params>); }
};
#pragma GCC diagnostic pop

#else

template <const Text& Message, class = std::make_integer_sequence<std::uint32_t, Message.size()> >
struct Spelling;
template <const Text& Message, std::uint32_t... I>
struct Spelling<Message, std::integer_sequence<std::uint32_t, I...> > {
    static constexpr char letters[sizeof...(I) + 1] = {Message.letters[I]..., 0};
};

template <class Kernels, const typename Kernels::Params& Params>
struct Refused {
    static constexpr void check() {
        using Message = Spelling<message_of<Kernels, Params> >;
        constexpr bool kernel __attribute__((unavailable(Message::letters))) = never<Kernels>;
        static_assert(kernel, "sluice: docs/rules.md shows each rule, with a refused kernel and its fix");
    }
};

#endif

}  // namespace sluice::detail

#endif
