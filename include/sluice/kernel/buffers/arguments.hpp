// How an op's kernels name their run-time arguments, once for host, device and checker.
#pragma once

#include <sluice/kernel/buffers/for_each.hpp>
#include <sluice/kernel/functions/number.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

/// Names the run-time arguments. A core's three kernels get the same ones. A plain name is a 32-bit number or a
/// tensor's address. A type in brackets before the name makes it a float, a group, an array or a channel:
///
///     struct Span { SLUICE_ARGUMENTS(first, count); };
///     SLUICE_ARGUMENTS(input, (Number) eps, (Span) rows, (std::uint32_t[3]) sizes, (Multicast) row);
///
/// The plan gives `{.eps = 1e-5, .rows = {0, 8}}`, and a kernel reads `args.eps`, `args.rows.count` and
/// `args.sizes[1]`.
#define SLUICE_ARGUMENTS(...)                                                                         \
    enum class argument : std::uint8_t { SLUICE_DETAIL_EACH(SLUICE_DETAIL_ENUMERATOR, __VA_ARGS__) }; \
    template <class SluiceValue>                                                                      \
    struct Arguments {                                                                                \
        SLUICE_DETAIL_EACH(SLUICE_DETAIL_FIELD, __VA_ARGS__)                                          \
        template <class SluiceSource>                                                                 \
        SLUICE_INLINE static constexpr Arguments sluice_read(SluiceSource& sluice_source) {           \
            return {SLUICE_DETAIL_EACH(SLUICE_DETAIL_READ, __VA_ARGS__)};                             \
        }                                                                                             \
        template <class SluiceVisit>                                                                  \
        constexpr void sluice_each(SluiceVisit& sluice_visit) const {                                 \
            SLUICE_DETAIL_EACH(SLUICE_DETAIL_VISIT, __VA_ARGS__)                                      \
        }                                                                                             \
    }

// `SLUICE_DETAIL_SPLIT (Type) name` becomes three arguments, and `SLUICE_DETAIL_SPLIT name` stays one.
// NOLINTBEGIN(bugprone-macro-parentheses): these make declarations
#define SLUICE_DETAIL_SPLIT(Type) ~, Type,
#define SLUICE_DETAIL_SECOND(a, b, ...) b
#define SLUICE_DETAIL_THIRD(a, b, c, ...) c
#define SLUICE_DETAIL_CALL(macro, ...) macro(__VA_ARGS__)
#define SLUICE_DETAIL_TEXT(name) #name
#define SLUICE_DETAIL_TEXT_OF(name) SLUICE_DETAIL_TEXT(name)
#define SLUICE_DETAIL_TYPE(x) SLUICE_DETAIL_CALL(SLUICE_DETAIL_SECOND, SLUICE_DETAIL_SPLIT x, std::uint32_t, ~)
#define SLUICE_DETAIL_NAME(x) SLUICE_DETAIL_CALL(SLUICE_DETAIL_THIRD, SLUICE_DETAIL_SPLIT x, ~, x, ~)
#define SLUICE_DETAIL_KIND(x) ::sluice::detail::ArgumentKind<SLUICE_DETAIL_TYPE(x), SluiceValue>
#define SLUICE_DETAIL_ENUMERATOR(x) SLUICE_DETAIL_NAME(x),
#define SLUICE_DETAIL_FIELD(x) typename SLUICE_DETAIL_KIND(x)::Type SLUICE_DETAIL_NAME(x);
#define SLUICE_DETAIL_READ(x) \
    SLUICE_DETAIL_KIND(x)::read(sluice_source.at(SLUICE_DETAIL_TEXT_OF(SLUICE_DETAIL_NAME(x)))),
#define SLUICE_DETAIL_VISIT(x) SLUICE_DETAIL_KIND(x)::each(SLUICE_DETAIL_NAME(x), sluice_visit);
// NOLINTEND(bugprone-macro-parentheses)

namespace sluice::detail {

// Arguments travel as a flat list of words. A `Source` hands those out in order: `source.at(name)` and
// `source.at(index)` give the source of a part, and `source.next()` the next word. A kind's `each` goes the other
// way: it calls `visit` on each word, number and channel of an argument, in the same order.

struct WholeArgument {
    template <class Type, class Visit>
    static constexpr void each(const Type& argument, Visit& visit) {
        visit(argument);
    }
};

/// A group. `Value` is what a word is to the reader: a number, the checker's stand-in or the host's `Argument`.
template <class Declared, class Value, class = void>
struct ArgumentKind {
    using Type = typename Declared::template Arguments<Value>;

    template <class Source>
    SLUICE_INLINE static constexpr Type read(Source source) {
        return Type::sluice_read(source);
    }

    template <class Visit>
    static constexpr void each(const Type& group, Visit& visit) {
        group.sluice_each(visit);
    }
};

template <class Value>
struct ArgumentKind<std::uint32_t, Value> : WholeArgument {
    using Type = Value;

    template <class Source>
    SLUICE_INLINE static constexpr Type read(Source source) {
        return source.next();
    }
};

template <class Value>
struct ArgumentKind<Number, Value> : WholeArgument {
    using Type = Number;

    template <class Source>
    SLUICE_INLINE static constexpr Type read(Source source) {
        return Number::from_bits(source.next());
    }
};

template <class Element, std::size_t Size>
struct ArgumentArray {
    Element elements[Size];

    SLUICE_INLINE constexpr Element& operator[](std::size_t index) { return elements[index]; }
    SLUICE_INLINE constexpr const Element& operator[](std::size_t index) const { return elements[index]; }
    constexpr const Element* begin() const { return elements; }
    constexpr const Element* end() const { return elements + Size; }
};

template <class Declared, std::size_t Size, class Value>
struct ArgumentKind<Declared[Size], Value> {
    using Element = ArgumentKind<Declared, Value>;
    using Type = ArgumentArray<typename Element::Type, Size>;

    template <class Source>
    SLUICE_INLINE static constexpr Type read(Source source) {
        return read(source, std::make_integer_sequence<std::uint32_t, Size>{});
    }

    template <class Source, std::uint32_t... Index>
    SLUICE_INLINE static constexpr Type read(Source& source, std::integer_sequence<std::uint32_t, Index...> /*all*/) {
        return {{Element::read(source.at(Index))...}};
    }

    template <class Visit>
    static constexpr void each(const Type& array, Visit& visit) {
        for (const auto& element : array) {
            Element::each(element, visit);
        }
    }
};

/// A source whose word `i` is `make(i)`.
template <class Make>
struct Words {
    const Make& make;
    std::uint32_t& taken;

    template <class Part>
    SLUICE_INLINE constexpr Words at(Part /*part*/) const {
        return *this;
    }
    SLUICE_INLINE constexpr auto next() const { return make(taken++); }
    SLUICE_INLINE constexpr void begin_channel() const {}
};

template <class Kernels, class Make>
SLUICE_INLINE constexpr auto read_arguments(const Make& make) {
    std::uint32_t taken = 0;
    return ArgumentKind<Kernels, decltype(make(0))>::read(Words<Make>{make, taken});
}

/// The checker keeps a word's place in a byte.
inline constexpr std::uint32_t max_argument_words = 254;

/// For messages: each word's full name, such as `rows.count`, and which entry of `SLUICE_ARGUMENTS` it belongs to.
struct ArgumentNames {
    char text[4096] = {};  ///< The names, each followed by a comma. What does not fit is left out.
    std::uint32_t length = 0;
    std::uint8_t entry_of[max_argument_words] = {};
    std::uint32_t words = 0;
    std::uint32_t entries = 0;
    std::uint32_t channels = 0;

    constexpr void put(char letter) {
        if (length + 1 < sizeof text) {
            text[length++] = letter;
        }
    }
};

/// A source that writes down the name of each word that is read.
struct NameTaker {
    ArgumentNames& names;
    const NameTaker* whole = nullptr;
    const char* name = nullptr;  ///< Null for an element of an array.
    std::uint32_t index = 0;

    constexpr NameTaker at(const char* part) const {
        names.entries += whole == nullptr ? 1 : 0;
        return {names, this, part};
    }
    constexpr NameTaker at(std::uint32_t element) const { return {names, this, nullptr, element}; }

    constexpr void begin_channel() const { ++names.channels; }

    constexpr std::uint32_t next() const {
        spell();
        names.put(',');
        names.entry_of[names.words++ % max_argument_words] = static_cast<std::uint8_t>(names.entries - 1);
        return 0;
    }

    constexpr void spell() const {
        if (whole->whole != nullptr) {
            whole->spell();
            names.put(name != nullptr ? '.' : '[');
        }
        for (const char* letter = name; letter != nullptr && *letter != 0; ++letter) {
            names.put(*letter);
        }
        for (std::uint32_t place = 100; name == nullptr && place != 0; place /= 10) {
            if (index >= place || place == 1) {
                names.put(static_cast<char>('0' + index / place % 10));
            }
        }
        if (name == nullptr) {
            names.put(']');
        }
    }
};

template <class Kernels>
constexpr ArgumentNames name_arguments() {
    ArgumentNames names;
    ArgumentKind<Kernels, std::uint32_t>::read(NameTaker{names});
    return names;
}

template <class Kernels>
inline constexpr ArgumentNames argument_names = name_arguments<Kernels>();

}  // namespace sluice::detail
