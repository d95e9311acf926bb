// Formats a `Fault` as an error message, from the texts in messages.inc. It is `constexpr`, so the proof at compile
// time and the proof of a launch use the same words.
#pragma once

#include <sluice/check/trace.hpp>
#include <sluice/kernel/buffers/outline.hpp>
#include <sluice/kernel/processor.hpp>

#include <cstdint>

namespace sluice::detail {

/// One problem's entry in messages.inc.
struct Wording {
    const char* rule;
    const char* numbers[3];
    const char* cause;
    const char* fix;
};

constexpr Wording wording_of(Problem problem) {
    switch (problem) {
#define SLUICE_DETAIL_MESSAGE(name, rule, first, second, third, cause, fix) \
    case Problem::name:                                                     \
        return {rule, {#first, #second, #third}, cause, fix};
#include <sluice/check/messages.inc>
#undef SLUICE_DETAIL_MESSAGE
        default: return {"none", {"unused", "unused", "unused"}, "", ""};
    }
}

/// The length of `start` if `text` begins with it, and else zero.
constexpr std::uint32_t begins(const char* text, const char* start) {
    std::uint32_t length = 0;
    for (; start[length] != 0; ++length) {
        if (text[length] != start[length]) {
            return 0;
        }
    }
    return length;
}

/// A string of fixed capacity, which C++17 can build in a constant expression.
struct Text {
    static constexpr std::uint32_t capacity = 2047;

    char letters[capacity + 1] = {};
    std::uint32_t length = 0;

    constexpr const char* data() const { return letters; }
    constexpr std::uint32_t size() const { return length; }

    constexpr Text& operator<<(char letter) {
        if (length < capacity) {
            letters[length++] = letter;
        }
        return *this;
    }

    constexpr Text& operator<<(const char* words) {
        while (*words != 0) {
            *this << *words++;
        }
        return *this;
    }

    constexpr Text& number(std::uint64_t value) {
        return (value < 10 ? *this : number(value / 10)) << static_cast<char>('0' + value % 10);
    }

    /// Appends one name from a list with commas between them.
    constexpr Text& name(const char* names, std::uint32_t index) {
        for (std::uint32_t commas = 0; *names != 0; ++names) {
            if (*names == ',') {
                ++commas;
            } else if (commas == index && *names != ' ') {
                *this << *names;
            }
        }
        return *this;
    }
};

/// Builds the message for one fault. `buffers` and `arguments` list the op's names, separated by commas.
class Teller {
public:
    constexpr Teller(const Fault& fault, const char* buffers, const char* arguments)
        : fault_(fault), wording_(wording_of(fault.problem)), buffers_(buffers), arguments_(arguments) {}

    /// `gap` goes between the sentences.
    constexpr Text tell(const char* gap) {
        text_ << "sluice [" << wording_.rule << "]: ";
        if (fault_.parties[0].line != 0) {
            place(fault_.parties[0]) << ": ";
        }
        cause();
        numbers();
        text_ << '.' << gap;
        for (std::uint32_t i = 1; i < max_parties && fault_.parties[i].kernel != nobody; ++i) {
            other(fault_.parties[i]) << '.' << gap;
        }
        return text_ << "Fix: " << wording_.fix << '.';
    }

private:
    constexpr Text& place(const Party& party) { return (text_ << party.file << ':').number(party.line); }
    constexpr Text& buffer(const Party& party) { return (text_ << '`').name(buffers_, party.buffer) << '`'; }

    constexpr Text& kernel(const Party& party) {
        text_ << name_of(static_cast<Processor>(party.kernel));
        return party.x == nobody ? text_ : ((text_ << " on core (").number(party.x) << ',').number(party.y) << ')';
    }

    /// Its first word has the name `row.sends`.
    constexpr Text& channel(const Party& party) {
        (text_ << '`').name(arguments_, party.channel);
        while (text_.length != 0 && text_.letters[text_.length] != '.') {
            text_.letters[text_.length--] = 0;
        }
        return text_ << '`';
    }

    constexpr Text& deed(Verb verb) {
        if (same_text(wording_.rule, "deadlock") && is_signal(verb)) {
            return text_ << (verb == Verb::deliver ? "waits for a receiver on" : "waits for a sender on");
        }
        if (same_text(wording_.rule, "deadlock")) {
            return text_ << (by_consumer(verb) ? "waits for pages of" : "waits for room in");
        }
        return text_ << deed_of(verb);
    }

    constexpr void cause() {
        const Party& party = fault_.parties[0];
        for (const char* rest = wording_.cause; *rest != 0;) {
            std::uint32_t taken = 0;
            if ((taken = begins(rest, "this kernel")) != 0) {
                kernel(party);
            } else if ((taken = begins(rest, "this buffer")) != 0) {
                buffer(party);
            } else if ((taken = begins(rest, "this channel")) != 0) {
                channel(party);
            } else if ((taken = begins(rest, "is blocked on")) != 0) {
                deed(party.verb);
            } else if (fault_.argument != nobody && (taken = begins(rest, "a run-time value")) != 0) {
                (text_ << "the run-time argument `").name(arguments_, fault_.argument) << '`';
            } else {
                text_ << *rest++;
            }
            rest += taken;
        }
    }

    constexpr void numbers() {
        std::uint32_t told = 0;
        for (; told < 3 && !same_text(wording_.numbers[told], "unused"); ++told) {
            text_ << (told == 0 ? " (" : ", ");
            for (const char* letter = wording_.numbers[told]; *letter != 0; ++letter) {
                text_ << (*letter == '_' ? ' ' : *letter);
            }
            (text_ << ' ').number(static_cast<std::uint64_t>(fault_.numbers[told]));
        }
        for (std::uint32_t i = 0; i < fault_.witnesses; ++i) {
            text_ << (i != 0 ? " and " : (told == 0 ? " (when " : ", when "));
            const Variable& variable = fault_.variables[i];
            (text_ << (variable.is_data ? "the count in " : ""))
                .name(variable.is_data ? buffers_ : arguments_, variable.place);
            (text_ << " = ").number(fault_.values[i]);
        }
        text_ << (told + fault_.witnesses != 0 ? ")" : "");
    }

    constexpr Text& other(const Party& party) {
        const bool same_file = same_text(party.file, fault_.parties[0].file);
        (same_file ? (text_ << "On line ").number(party.line) : (text_ << "At ", place(party))) << ", ";
        kernel(party) << ' ';
        deed(party.verb) << ' ';
        return is_signal(party.verb) ? channel(party) : buffer(party);
    }

    Fault fault_;
    Wording wording_;
    const char* buffers_;
    const char* arguments_;
    Text text_ = {};
};

}  // namespace sluice::detail
