// The kinds of channel, and the run-time arguments by which the host tells a core its place on one.
#pragma once

#include <cstdint>

namespace sluice {

/// A kind of channel on which each group of cores has one sender, whose pages go to all the group's receivers.
struct Multicast {};
/// A kind of channel on which a core sends to at most one core, and receives from at most one. It makes chains and
/// rings.
struct Link {};
/// A kind of channel on which each group of cores has one receiver, which gets the pages of all the group's senders
/// side by side.
struct Gather {};

/// How many run-time arguments a channel takes.
inline constexpr std::uint32_t channel_words = 8;

namespace detail {

template <class Kind>
inline constexpr bool is_channel_kind = false;
template <>
inline constexpr bool is_channel_kind<Multicast> = true;
template <>
inline constexpr bool is_channel_kind<Link> = true;
template <>
inline constexpr bool is_channel_kind<Gather> = true;

/// What a call takes its core to be on a channel.
enum class Role : std::uint8_t { none, sender, receiver, both };

/// A rectangle of cores in one word: the NoC coordinates of its corners, and how many cores it has beside this one.
struct Rectangle {
    std::uint32_t word;

    static constexpr Rectangle of(std::uint32_t left, std::uint32_t top, std::uint32_t right, std::uint32_t bottom,
                                  std::uint32_t others) {
        return {left | top << 6U | right << 12U | bottom << 18U | others << 24U};
    }

    constexpr std::uint32_t left() const { return word & 63U; }
    constexpr std::uint32_t top() const { return word >> 6U & 63U; }
    constexpr std::uint32_t right() const { return word >> 12U & 63U; }
    constexpr std::uint32_t bottom() const { return word >> 18U & 63U; }
    constexpr std::uint32_t others() const { return word >> 24U; }
};

/// The words that follow the two that say whether a core sends and whether it receives. A group has a hub, which is a
/// multicast's sender or a gather's receiver, and its other cores are spokes. On a link each sender is a hub.
struct RouteWords {
    std::uint32_t semaphore;  ///< The first of the channel's two.
    Rectangle hub;            ///< For a spoke.
    std::uint32_t spokes;     ///< For a hub: how many there are,
    Rectangle first;          ///< the first rectangle of them,
    std::uint32_t more;       ///< and the place of the others among the run-time arguments, or zero. A zero ends them.
    /// A gather's sender has its slot here. On a multicast it is 1 for the receiver that tells the sender the address,
    /// and for a sender that lies in its `first`.
    std::uint32_t rank;
};
static_assert(sizeof(RouteWords) == (channel_words - 2) * sizeof(std::uint32_t));

}  // namespace detail
}  // namespace sluice
