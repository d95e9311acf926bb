// Each core's run-time arguments as the flat list of words that its kernels read.
#pragma once

#include <sluice/host/channels/wiring.hpp>
#include <sluice/host/program.hpp>
#include <sluice/kernel/buffers/arguments.hpp>
#include <sluice/kernel/buffers/ranges.hpp>

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace sluice::detail {

template <>
struct ArgumentKind<Number, Argument> : WholeArgument {
    using Type = NumberArgument;
};

/// The name of a word, from the list in `ArgumentNames`.
inline std::string word_name(const char* names, std::size_t word) {
    std::istringstream list(names);
    std::string name;
    for (std::size_t i = 0; i <= word; ++i) {
        std::getline(list, name, ',');
    }
    return name;
}

/// Visits a core's arguments. A channel's words are zeros until its `Wiring` writes them.
struct WordTaker {
    const char* names;
    std::vector<Wiring>& channels;
    std::vector<Argument> words{};
    std::size_t channels_seen = 0;
    bool counts_per_call = false;  ///< A word that each call sets is an integer, and so could be a count.

    void operator()(const Argument& word) {
        words.push_back(word);
        counts_per_call = counts_per_call || word.per_call;
    }
    void operator()(const NumberArgument& number) { words.emplace_back(bits_of(number)).per_call = number.per_call; }

    template <class Kind>
    void operator()(const Groups<Kind>& groups) {
        if (channels_seen == channels.size()) {
            const std::string name = word_name(names, words.size());
            channels.emplace_back(concat('`', name.substr(0, name.rfind('.')), '`'), words.size());
        }
        channels[channels_seen++].add(list_of(groups));
        words.resize(words.size() + channel_words);
    }
};

/// The proof relies on the declared ranges.
inline void check_ranges(CoreCoord core, const std::vector<Argument>& words, const ValueRange* ranges,
                         const char* names) {
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto [low, high] = ranges[i];
        const char* open = words[i].tensor ? "an address" : (words[i].per_call ? "set at each call" : nullptr);
        if (open != nullptr ? low != 0 || high != ValueRange{}.high : words[i].value < low || words[i].value > high) {
            throw InvalidArgument(concat("the argument `", word_name(names, i), "` of core ", core, " is ",
                                         open != nullptr ? open : std::to_string(words[i].value),
                                         ", and its kernels declare the range from ", low, " to ", high));
        }
    }
}

}  // namespace sluice::detail
