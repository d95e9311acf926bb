// The instructions of the checker's intermediate representation. A `Step` is one entry of a trace: a call on a buffer
// or a channel, a barrier, or either end of a loop.
#pragma once

#include <sluice/check/content.hpp>
#include <sluice/check/verb.hpp>
#include <sluice/kernel/buffers/declare.hpp>
#include <sluice/kernel/channels/route.hpp>

#include <cstdint>

namespace sluice::detail {

/// A bit for each buffer.
using BufferSet = std::uint64_t;
static_assert(max_buffers <= 8 * sizeof(BufferSet));
constexpr BufferSet only(std::uint32_t buffer) { return BufferSet{1} << buffer; }
constexpr std::uint32_t first_in(BufferSet buffers) { return static_cast<std::uint32_t>(__builtin_ctzll(buffers)); }

/// Whether bytes mean the same in both.
constexpr bool has_same_pages(const Buffer& a, const Buffer& b) {
    return a.page_bytes == b.page_bytes && a.dtype == b.dtype && a.kind == b.kind;
}

/// A loop's trip count, where that is not a constant. An arm of a branch is a loop of no pass or one.
///
/// A recorded trace has its counts as expressions, which can be evaluated for concrete arguments. The proof for all
/// arguments works on traces that specialise.hpp derives from it, whose counts are polynomials.
struct Passes {
    std::uint8_t expression;  ///< In a recorded trace. Zero for a constant.
    std::uint8_t depth;       ///< In a recorded trace, how many loops lie around it.
    std::uint16_t symbol;     ///< In a derived trace. Zero for a constant number of passes that are all alike.
    std::uint8_t index;       ///< Zero if its passes are all alike. In a derived trace, the atom of its index.
    std::uint32_t fewest;     ///< In a derived trace.
    std::uint64_t indices;    ///< A bit for each index that its count, or one inside it, depends on.
    bool holds_symbol;        ///< A loop inside it has a symbol, and moves pages.
};

/// For a step on a channel: which channel it is, and the role that the call takes its core to have there.
struct Signal {
    std::uint8_t channel;  ///< Its first word among the arguments.
    Role role;
};

/// One entry of a trace, with the file and the line of the kernel's call that made it.
struct Step {
    Verb verb;
    std::uint8_t buffer;  ///< `nobody` for a barrier or a loop.
    bool consumer;        ///< It matters to the consumer's end, and not to the producer's.
    std::uint32_t count;  ///< Pages, or the most passes. For an access, one more than its highest page.
    /// For an access, its lowest page. For a loop, where its `end` is, and the other way round. For a push of
    /// compute's, the first step that worked on its tiles. For an offer, its slots. For a delivery, the buffer of its
    /// own core that it fills too, or `nobody`.
    std::uint32_t other;
    BufferSet uses;   ///< The buffers that it matters to. For a loop, those of its body.
    BufferSet flows;  ///< Those on which it reserves, pushes, waits or pops, or whose pages go through a channel.
    const char* file;
    std::uint32_t line;
    Content content;  ///< What a push hands on, or what an access needs.
    Passes passes;
    Signal signal;
};

}  // namespace sluice::detail
