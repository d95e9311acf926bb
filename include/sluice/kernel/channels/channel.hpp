// A channel as a kernel holds it: a run-time argument that says what this core does on it.
#pragma once

#include <sluice/kernel/buffers/arguments.hpp>
#include <sluice/kernel/channels/handshake.hpp>
#include <sluice/kernel/channels/route.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {

/// This core's end of a `Multicast`, a `Link` or a `Gather`, which carry pages between the buffers of different cores.
/// An op's kernels declare one among their arguments, and pass `args.row` to the calls in exchange.hpp.
/// Example: SLUICE_ARGUMENTS(input, (Multicast) row);
template <class Kind, class Value = std::uint32_t>
class Channel {
public:
    /// How many run-time arguments it takes.
    static constexpr std::uint32_t words = channel_words;

    /// For a plain kernel: opens the channel that `add_channels` put at run-time argument `first` and those after it.
    /// Example: const auto row = Channel<Multicast>::at(4);
    SLUICE_INLINE static Channel at(std::uint32_t first) {
        const auto word = [first](std::uint32_t i) SLUICE_INLINE { return detail::port::run_time_argument(first + i); };
        std::uint32_t taken = 0;
        return sluice_read(detail::Words<decltype(word)>{word, taken});
    }

    /// One if this core is a sender, and else zero. It is a run-time value, for `when`.
    /// Example: when(cb, args.row.sends(), [=] { send(args.row, cb.own, 1); });
    SLUICE_INLINE constexpr Value sends() const { return sends_; }
    /// One if this core is a receiver, and else zero.
    SLUICE_INLINE constexpr Value receives() const { return receives_; }

    template <class Source>
    SLUICE_INLINE static constexpr Channel sluice_read(Source source) {
        const auto word = [&]() SLUICE_INLINE { return detail::unseen(source.at("route").next()); };
        source.begin_channel();
        return {source.at("sends").next(), source.at("receives").next(),
                detail::open_route<Kind>({word(), {word()}, word(), {word()}, word(), word()})};
    }

    /// A copy, so that it is loaded before a wait and not after.
    SLUICE_INLINE detail::Route sluice_route() const { return detail::routes[route_]; }

private:
    SLUICE_INLINE constexpr Channel(const Value& sends, const Value& receives, std::uint32_t route)
        : sends_(sends), receives_(receives), route_(route) {}

    Value sends_;
    Value receives_;
    std::uint32_t route_;
};

struct ValueRange;

namespace detail {

/// What a channel's field of `Arguments<Value>` holds. The host has a choice of its own.
template <class Kind, class Value>
struct ChannelField {
    using Type = Channel<Kind, Value>;
};

template <class Kind>
struct ChannelField<Kind, ValueRange> {
    struct Type {
        static constexpr std::uint32_t words = channel_words;
    };
};

template <class Kind, class Value>
struct ArgumentKind<Kind, Value, std::enable_if_t<is_channel_kind<Kind>>> : WholeArgument {
    using Type = typename ChannelField<Kind, Value>::Type;

    template <class Source>
    SLUICE_INLINE static constexpr Type read(Source source) {
        return Type::sluice_read(source);
    }
};

}  // namespace detail
}  // namespace sluice
