// The declared ranges of an op's run-time arguments. The proof relies on them, and the host enforces them.
#pragma once

#include <sluice/kernel/buffers/arguments.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// The values that a run-time argument may have, from `low` to `high`. An op's kernels declare them like this:
///
///     static constexpr Arguments<ValueRange> ranges(const Params& p) {
///         Arguments<ValueRange> range;
///         range.blocks = ValueRange::at_least(2);
///         range.cols = {1, p.widest};
///         return range;
///     }
struct ValueRange {
    std::uint32_t low = 0;
    std::uint32_t high = 0xffffffffU;

    static constexpr ValueRange at_least(std::uint32_t low) { return {low}; }
    static constexpr ValueRange at_most(std::uint32_t high) { return {0, high}; }
};

namespace detail {

template <class Kernels, class = void>
inline constexpr bool has_ranges = false;
template <class Kernels>
inline constexpr bool has_ranges<
    Kernels, std::enable_if_t<std::is_same_v<decltype(Kernels::ranges(std::declval<typename Kernels::Params>())),
                                             typename Kernels::template Arguments<ValueRange>>>> = true;

/// The range of each word of an op's arguments.
template <std::uint32_t Words>
struct WordRanges {
    ValueRange of[Words] = {};
    std::uint32_t size = 0;

    constexpr void operator()(ValueRange range) { of[size++] = range; }
    constexpr void operator()(Number /*number*/) { ++size; }

    /// A channel starts with its two roles, each of which is 0 or 1.
    template <class Channel>
    constexpr void operator()(const Channel& /*channel*/) {
        of[size] = of[size + 1] = {0, 1};
        size += Channel::words;
    }
};

template <class Kernels>
constexpr auto ranges_of([[maybe_unused]] const typename Kernels::Params& params) {
    WordRanges<argument_names<Kernels>.words> words;
    if constexpr (has_ranges<Kernels>) {
        Kernels::ranges(params).sluice_each(words);
    } else {
        typename Kernels::template Arguments<ValueRange>{}.sluice_each(words);
    }
    return words;
}

}  // namespace detail
}  // namespace sluice
