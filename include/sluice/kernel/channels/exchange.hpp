// Moves pages between cores, in a reader or a writer. Each call is one round of its channel, and blocks until this
// core's part in that round is done. A sender waits for its receivers, since a channel holds no pages itself.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/buffers/pages.hpp>
#include <sluice/kernel/channels/channel.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {
namespace detail {

/// Reserves a slot of `pages` pages in `to` for each sender of a gather, and pushes them once they are filled. `own()`
/// runs meanwhile.
template <class Core, class Value, class To, class Own>
SLUICE_INLINE constexpr void gather_here(Core core, const Channel<Gather, Value>& channel, Role role, To to,
                                         std::uint32_t pages, std::uint32_t slots, const Own& own) {
    core.refuse_if(slots == 0, Problem::too_few_slots, to, 1, 0);
    core.reserve(to, pages * slots);
    core.offer(channel, role, to, pages, slots);
    core.fill(to, 0, pages * slots, [&](std::uint32_t address) SLUICE_INLINE {
        const std::uint32_t bytes = pages * to.page_bytes();
        const std::uint32_t senders = channel.sluice_route().words.spokes + (role == Role::both ? 1 : 0);
        if (senders < slots) {
            port::read_zeros(address + senders * bytes, (slots - senders) * bytes);
        }
    });
    own();
    core.read_barrier();
    core.collect(channel, to);
    core.push(to, pages * slots);
}

/// The proof of the launch checks that the core is the sender just where `sends` holds.
template <class Value, class From, class To>
SLUICE_INLINE constexpr void multicast_if(const Value& sends, const Channel<Multicast, Value>& channel, From from,
                                          To to, std::uint32_t pages, Site site) {
    const auto core = to.movement(site);
    if (moves_any(to, pages)) {
        core.needs_same_pages(from, to);
        core.reserve(to, pages);
        core.branch(
            sends,
            [&]() SLUICE_INLINE {
                core.wait(from, pages);
                core.deliver_with_self(channel, from, to, pages);
                core.pop(from, pages);
            },
            [&]() SLUICE_INLINE {
                core.offer(channel, Role::receiver, to, pages, 1);
                core.collect(channel, to);
            });
        core.push(to, pages);
    }
}

}  // namespace detail

/// On a sender: waits for `pages` pages of `buffer`, sends them, and pops them. Its receivers call `receive`. A core
/// that both sends and receives on a multicast or a gather calls `multicast` or `gather` instead.
template <class Kind, class Value, class Cb>
SLUICE_INLINE constexpr void send(const Channel<Kind, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                  detail::Site site = {}) {
    const auto from = detail::handle(buffer);
    const auto core = from.movement(site);
    if (detail::moves_any(from, pages)) {
        core.wait(from, pages);
        core.deliver(channel, detail::Role::sender, from, pages);
        core.pop(from, pages);
    }
}

/// On a receiver of a multicast or a link: reserves `pages` pages of `buffer`, and pushes them once they have arrived.
/// They land at the same place on all receivers of a multicast, so each must have pushed as much to `buffer` before.
template <class Kind, class Value, class Cb, class = std::enable_if_t<!std::is_same_v<Kind, Gather>>>
SLUICE_INLINE constexpr void receive(const Channel<Kind, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                     detail::Site site = {}) {
    const auto to = detail::handle(buffer);
    const auto core = to.movement(site);
    if (detail::moves_any(to, pages)) {
        core.reserve(to, pages);
        core.offer(channel, detail::Role::receiver, to, pages, 1);
        core.collect(channel, to);
        core.push(to, pages);
    }
}

/// On the receiver of a gather: pushes `slots * pages` pages to `buffer`, with each sender's `pages` in a slot. They
/// stand in the order in which the plan named the senders, and the slots that are left hold zeros.
template <class Value, class Cb>
SLUICE_INLINE constexpr void receive(const Channel<Gather, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                     std::uint32_t slots, detail::Site site = {}) {
    const auto to = detail::handle(buffer);
    if (detail::moves_any(to, pages)) {
        detail::gather_here(to.movement(site), channel, detail::Role::receiver, to, pages, slots, [] {});
    }
}

/// On every core of a group whose sender is one of its receivers: pushes the same `pages` pages to `buffer`. The sender
/// makes them in place with `fill(address)`, which is ordinary code as in `produce`.
template <class Value, class Cb, class Fill>
SLUICE_INLINE constexpr auto multicast(const Channel<Multicast, Value>& channel, const Cb& buffer, std::uint32_t pages,
                                       const Fill& fill, detail::Site site = {})
    -> std::enable_if_t<!std::is_integral_v<Fill>> {
    const auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    core.template needs_no_handle<Fill>();
    if constexpr (detail::lacks_parameter<Fill, std::uint32_t>) {
        core.template forbid<detail::Problem::no_parameter>(cb);
    } else if (detail::moves_any(cb, pages)) {
        core.reserve(cb, pages);
        core.branch(
            channel.sends(),
            [&]() SLUICE_INLINE {
                core.fill(cb, 0, pages, fill);
                const auto after = cb.movement(site);  // the body may name lines of its own
                after.read_barrier();
                after.deliver_reserved(channel, cb, pages);
            },
            [&]() SLUICE_INLINE {
                core.offer(channel, detail::Role::receiver, cb, pages, 1);
                core.collect(channel, cb);
            });
        core.push(cb, pages);
    }
}

/// The same for pages that the sender waits for in `source` and pops, such as a result of its compute kernel.
template <class Value, class From, class To, class Pages>
SLUICE_INLINE constexpr auto multicast(const Channel<Multicast, Value>& channel, const From& source, const To& target,
                                       Pages count, detail::Site site = {})
    -> std::enable_if_t<std::is_integral_v<Pages>> {
    detail::multicast_if(channel.sends(), channel, detail::handle(source), detail::handle(target),
                         static_cast<std::uint32_t>(count), site);
}

/// On every core of a group whose receiver is one of its senders: waits for `pages` pages of `source`, and pops them.
/// The receiver pushes those of the whole group to `target`, as `receive` does.
template <class Value, class From, class To>
SLUICE_INLINE constexpr void gather(const Channel<Gather, Value>& channel, const From& source, const To& target,
                                    std::uint32_t pages, std::uint32_t slots, detail::Site site = {}) {
    const auto from = detail::handle(source);
    const auto to = detail::handle(target);
    const auto core = from.movement(site);
    if (detail::moves_any(from, pages)) {
        core.needs_same_pages(from, to);
        core.wait(from, pages);
        core.branch(
            channel.receives(),
            [&]() SLUICE_INLINE {
                detail::gather_here(core, channel, detail::Role::both, to, pages, slots,
                                    [&]() SLUICE_INLINE { core.fill_own_slot(channel, from, to, pages); });
            },
            [&]() SLUICE_INLINE { core.deliver(channel, detail::Role::sender, from, pages); });
        core.pop(from, pages);
    }
}

/// On every core of a group that is the same on both channels, and whose leader receives on the one and sends on the
/// other. It gathers each core's page of `part` into the leader's `gathered`, from which its compute kernel must make
/// one page of `total`, and pushes that to `result` on all. Compute tells the leader by `inward.receives()`.
template <class Value, class Part, class Gathered, class Total, class Result>
SLUICE_INLINE constexpr void all_reduce(const Channel<Gather, Value>& inward, const Channel<Multicast, Value>& outward,
                                        const Part& part, const Gathered& gathered, const Total& total,
                                        const Result& result, std::uint32_t slots, detail::Site site = {}) {
    gather(inward, part, gathered, 1, slots, site);
    detail::multicast_if(inward.receives(), outward, detail::handle(total), detail::handle(result), 1, site);
}

/// On every core of a ring: sends `pages` pages of `source` to the next core and pops them, and pushes those of the
/// core before to `target`. It makes room first, so all cores can call it at once, as they cannot call `send`.
template <class Value, class From, class To>
SLUICE_INLINE constexpr void shift(const Channel<Link, Value>& channel, const From& source, const To& target,
                                   std::uint32_t pages, detail::Site site = {}) {
    const auto from = detail::handle(source);
    const auto to = detail::handle(target);
    const auto core = from.movement(site);
    if (detail::moves_any(from, pages)) {
        core.reserve(to, pages);
        core.offer(channel, detail::Role::receiver, to, pages, 1);
        core.wait(from, pages);
        core.deliver(channel, detail::Role::sender, from, pages);
        core.pop(from, pages);
        core.collect(channel, to);
        core.push(to, pages);
    }
}

}  // namespace sluice
